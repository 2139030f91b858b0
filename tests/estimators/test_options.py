"""Every option has an effect, is refused, or is said to have none."""

import numpy as np
import pandas as pd
import pytest

from comnivore import ComnivoreClassifier, Knowledge, compare
from comnivore.cli.main import main
from comnivore.errors import NoEffectWarning
from tests.cli.conftest import run_command

pytestmark = pytest.mark.filterwarnings("error::comnivore.errors.NoEffectWarning")

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(200, 3)), columns=["a", "b", "c"])
Y = TABLE["a"] + TABLE["b"] + RNG.normal(0, 0.3, 200) > 0
SITE = np.arange(200) % 2
DATA = {
    "table": (TABLE, {}),
    "texts": (
        [f"{'good' if y else 'bad'} film {row % 9}" for row, y in enumerate(Y)],
        {"encoder": "tfidf"},
    ),
    "images": (RNG.random((200, 4, 4, 3)), {"encoder": "pixels"}),
}


@pytest.mark.parametrize(
    ("data", "options", "known", "message"),
    [
        ("table", {"knowledge": {"True": "yes"}}, {}, "knowledge has no effect on a table"),
        ("texts", {"knowledge": Knowledge()}, {}, "knowledge has no effect on texts"),
        ("images", {"knowledge": "wikipedia"}, {}, "knowledge has no effect on images"),
        ("texts", {"captioner": "blip"}, {}, "captioner"),
        ("texts", {"method": "erm", "voters": "pc"}, {}, "voters"),
        ("texts", {"method": "erm", "nodes": "pca"}, {}, "nodes"),
        ("images", {"precision": "fp32"}, {}, "precision"),
        (
            "texts",
            {"method": "erm", "avoid": "film"},
            {},
            r"avoid \('film'\) has no effect with the method erm",
        ),
        ("images", {"method": "xrm", "keep": "colour"}, {}, "keep"),
        ("table", {"method": "erm", "nuisance_source": len}, {}, "nuisance_source"),
        ("table", {"method": "erm", "voters": "pc"}, {}, "voters"),
        ("table", {"method": "xrm"}, {"environments": SITE}, "env"),
        ("table", {"method": "comnivore-v", "voters": "pc"}, {"nuisance": SITE}, "nuisance"),
        ("table", {"method": "comnivore-v", "voters": "pc"}, {"validation": (TABLE, Y)}, "val"),
    ],
)
def test_an_option_with_no_effect_is_warned_of_and_noted(data, options, known, message):
    X, needed = DATA[data]
    with pytest.warns(NoEffectWarning, match=message) as warned:
        model = ComnivoreClassifier(**needed, **options).fit(X, Y, **known)
    (warning,) = warned
    assert str(warning.message) in str(model.summary_)


@pytest.mark.parametrize("method", ["auto", "erm", "comnivore-g", "comnivore-v", "groupdro", "xrm"])
def test_no_method_reads_a_column_that_is_avoided(method):
    known = {"environments": SITE} if method == "groupdro" else {}
    model = ComnivoreClassifier(method, avoid="A").fit(TABLE, Y, **known)
    assert 0.55 < model.score(TABLE.drop(columns="a"), Y) < 0.85


def test_knowledge_of_a_tables_graph_reaches_the_graph():
    known = Knowledge(required=[("c", "label")])
    for method in ("auto", "comnivore-v"):
        graph = ComnivoreClassifier(method, knowledge=known).fit(TABLE, Y).summary_.discovery
        assert graph.verdicts["verdict"]["c"] == "cause"


@pytest.mark.parametrize(("option", "outcome"), [("avoid", "treated"), ("keep", "kept")])
def test_color_is_colour(option, outcome):
    images = (
        RNG.random((200, 4, 4, 3)) * np.eye(3)[(Y ^ (np.arange(200) % 9 == 0)) + 0][:, None, None]
    )
    us, uk = (
        ComnivoreClassifier(encoder="pixels", **{option: word}).fit(images, Y)
        for word in ("Color", "colour")
    )
    assert us.shortcuts_.set_index("name")["outcome"]["colour"] == outcome
    np.testing.assert_array_equal(us.predict_proba(images), uk.predict_proba(images))


def test_a_comparison_warns_only_of_what_no_method_could_use():
    texts, options = DATA["texts"]
    how = {"test": (texts, Y), "methods": ["auto", "erm"], "seeds": 1, **options}
    assert "words: film" in compare(texts, Y, avoid="film", **how)["labels"][0]
    with pytest.warns(NoEffectWarning, match="captioner"):
        compare(texts, Y, captioner="blip", **how)


@pytest.mark.parametrize("option", ["--label", "--env", "--out", "--method", "--image", "--seed"])
def test_an_option_of_one_value_is_refused_a_second(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["fit", "data.csv", "--out", "model", option, "1", option, "2"])
    assert "only once" in capsys.readouterr().err


def test_the_command_line_says_it_once(tmp_path):
    TABLE.assign(label=Y).to_csv(tmp_path / "rows.csv", index=False)
    result = run_command(
        "fit", tmp_path / "rows.csv", "--precision", "fp32", "--out", tmp_path / "model"
    )
    assert (result.out + result.err).count("precision has no effect") == 1
