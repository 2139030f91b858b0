from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from benchmarks.simulated_graphs import adjacency_from_marks, simulate
from benchmarks.simulated_tables import Sites
from comnivore.causal.discover import discover
from comnivore.causal.fusion.knowledge import Knowledge
from comnivore.errors import InputError
from comnivore.voters.registry import GRAPH_VOTERS
from comnivore.voters.vote import Vote
from comnivore.voters.voting import collect_votes

VERDICTS = {
    "genes": "undecided",
    "diet": "cause",
    "height": "unrelated",
    "risk": "cause",
    "fever": "stable effect",
    "rash": "stable effect",
}


def verdicts(table, label="ill", **options):
    return discover(table, label=label, **options).verdicts["verdict"].to_dict()


def graph(result):
    return pd.DataFrame(result.adjacency, result.names, result.names)


def noise(rows, width=1, seed=1):
    return np.random.default_rng(seed).normal(size=(rows, width)).squeeze()


@pytest.mark.parametrize("fusion", ["g", "v", "majority", "reciprocal"])
def test_every_feature_gets_its_verdict(clinic, fusion):
    result = discover(clinic, label="ill", fusion=fusion)
    assert result.verdicts["verdict"].to_dict() == VERDICTS
    assert result.verdicts["probability"].between(0.5, 1).all()
    assert "through fever" in result.verdicts.loc["rash", "reason"]
    assert result.feature_votes.loc["pc", ["diet", "fever"]].tolist() == ["cause", "effect"]


def test_names_values_and_arrays_are_the_same_to_it(clinic):
    before = clinic.copy()
    apart = clinic.drop(columns="ill").set_axis(clinic.index[::-1])
    assert verdicts(apart, clinic["ill"].to_numpy()) == VERDICTS
    assert verdicts(apart, clinic["ill"]) == VERDICTS
    assert verdicts(clinic, clinic["ill"]) == VERDICTS
    assert list(verdicts(clinic.to_numpy(), 4).values()) == list(VERDICTS.values())
    pd.testing.assert_frame_equal(clinic, before)


@pytest.mark.parametrize("voter", ["pc", "ges"])
def test_one_voter_s_graph_is_returned_unchanged(voter):
    table = simulate(12, 500, degree=3).frame
    (vote,) = collect_votes(table, [voter])
    assert np.array_equal(discover(table, voters=voter).adjacency, adjacency_from_marks(vote.marks))


@pytest.mark.parametrize("seed", range(4))
def test_units_and_column_order_do_not_matter(seed):
    table = simulate(10, 300, degree=3, linear=False, seed=seed).frame
    changed = (table * np.logspace(-6, 6, 10) + 3).iloc[:, ::-1]
    assert graph(discover(changed)).iloc[::-1, ::-1].equals(graph(discover(table)))


def test_a_constant_column_has_no_edges_and_is_named(clinic):
    result = discover(clinic.assign(ward=7), label="ill")
    assert result.verdicts["verdict"].to_dict() == VERDICTS | {"ward": "unrelated"}
    assert not result.link_probability[-1].any()
    assert "ward" in result.notes[0]


def test_a_duplicate_column_shares_its_twin_s_verdict(clinic):
    assert verdicts(clinic.assign(food=2 * clinic["diet"])) == VERDICTS | {"food": "cause"}


def test_an_exact_sum_is_linked_to_its_terms_and_disturbs_nothing_else(clinic):
    legs = noise(1500)
    edges = graph(discover(clinic.assign(legs=legs, total=clinic["height"] + legs)))
    assert (edges + edges.T).loc["total", ["height", "legs"]].all()
    assert edges.loc[clinic.columns, clinic.columns].equals(graph(discover(clinic)))


def test_missing_cells_leave_the_verdicts_as_they_are(clinic):
    assert verdicts(clinic.mask(noise(*clinic.shape) > 1.5)) == VERDICTS


@pytest.mark.parametrize(
    "spoil",
    [
        lambda diet: diet.map(Decimal),
        lambda diet: diet.astype(str).mask(diet.index == 0, "?"),
        lambda diet: diet.astype(object).mask(diet.index == 0, pd.NA),
        lambda diet: diet.mask(diet.index == 0, 99_999),
        lambda diet: np.exp(3 * diet),
    ],
    ids=["decimals", "text", "objects", "an outlier", "a long tail"],
)
def test_a_cause_is_found_however_its_numbers_are_held(clinic, spoil):
    assert verdicts(clinic.assign(diet=spoil(clinic["diet"]))) == VERDICTS


def test_arrow_tables_and_sparse_matrices_are_tables(clinic):
    assert verdicts(pa.table(clinic)) == VERDICTS
    assert list(verdicts(sparse.csr_array(clinic), 4).values()) == list(VERDICTS.values())


@pytest.mark.parametrize(
    "site",
    [np.zeros(1500, int), np.arange(1500) % 250, np.minimum(np.arange(1500) // 15, 6)],
    ids=["one", "many tiny ones", "one large and six tiny"],
)
def test_small_environments_neither_empty_the_graph_nor_confound_it(clinic, site):
    shifted = clinic + 3 * noise(250, 7)[site]
    assert graph(discover(shifted, environments=site)).equals(graph(discover(clinic)))


def test_screening_keeps_a_relation_too_faint_for_any_one_environment():
    values = noise(1200, 60)
    values[:, 1] += 0.2 * values[:, 0]
    assert discover(values, label=0, environments=np.arange(1200) % 100).adjacency[0, 1]


def test_all_means_every_voter_that_can_be_asked(clinic):
    result = discover(clinic[["risk", "ill"]], label="ill", environments=[0] * 1500, voters="all")
    assert tuple(result.reliability.index) == GRAPH_VOTERS
    assert not result.abstentions


def test_a_user_s_voter_may_answer_with_any_graph_on_some_columns(clinic):
    result = discover(clinic, voters=[lambda _: nx.DiGraph([("diet", "genes")])])
    assert list(result.to_networkx().edges) == [("diet", "genes")]


def test_class_codes_have_no_order():
    codes = np.arange(900) % 3
    table = pd.DataFrame({"middle": (codes == 1) + noise(900)})
    assert discover(table, label=codes).adjacency.any()


def test_what_follows_a_nuisance_is_a_shortcut_unless_it_is_a_cause(clinic):
    extra = noise(1500, 4).T
    clinic["scanner"] = clinic["ill"] + 2 * extra[0]
    clinic["glare"] = clinic["scanner"] + 2 * extra[1]
    clinic["income"] = clinic["diet"] + extra[2]
    expected = VERDICTS | {"glare": "shortcut"}
    given = clinic[["scanner", "income"]]
    assert verdicts(clinic, nuisance=["scanner", "income"]) == expected
    assert verdicts(clinic.drop(columns=given.columns), nuisance=given.to_numpy()) == expected
    clinic["blur"] = clinic["glare"] + 3 * extra[3]
    reasons = discover(clinic, label="ill", nuisance="scanner").verdicts["reason"]
    assert reasons["glare"].endswith("it follows scanner.")
    assert reasons["blur"].endswith("it follows scanner through glare.")


def test_effects_that_move_are_shortcuts_and_causes_that_shift_are_causes():
    train = Sites(shift=1.0, noise=1).draw(0)[0].drop(columns="noise_0")
    found = verdicts(train, "label", environments="site")
    parts = {"cause": "cause", "stable": "stable effect", "unstable": "shortcut"}
    assert found == {name: parts[name.split("_")[0]] for name in train.columns[:-2]}


def test_knowledge_directs_edges_and_overrules_the_votes(clinic):
    moves = Vote("audit", moves=clinic.columns.isin(["fever", "rash"]).astype(float))
    knowledge = Knowledge(required=[("genes", "risk")], trusted=["fever"], distrusted=["height"])
    found = verdicts(clinic, voters=["pc", "ges", moves], knowledge=knowledge)
    assert found == VERDICTS | {"genes": "cause", "height": "shortcut", "rash": "shortcut"}


def test_a_user_s_voter_is_weighed_like_any_other(clinic):
    def anything_goes(frame):
        return np.triu(np.ones((frame.shape[1],) * 2), k=1)

    result = discover(clinic, label="ill", voters=["pc", "ges", "iamb", anything_goes])
    assert result.verdicts["verdict"].to_dict() == VERDICTS
    assert result.reliability["specificity"].idxmin() == "anything_goes"


def test_a_wide_table_is_screened_and_keeps_its_shape(clinic):
    wide = clinic.join(pd.DataFrame(noise(1500, 300)))
    result = discover(wide, label="ill")
    assert result.names == tuple(map(str, wide.columns))
    assert result.verdicts["verdict"].to_dict() == VERDICTS | dict.fromkeys(
        map(str, range(300)), "unrelated"
    )
    assert graph(result).loc["diet", "ill"] == 1


@pytest.mark.filterwarnings("error")
def test_a_label_joins_a_fragmented_table_with_a_repeated_index():
    values = noise(200, 120)
    table = pd.concat([pd.Series(values[:, j], index=[0] * 200) for j in range(120)], axis=1)
    assert discover(table, label=values[:, 5] + noise(200, seed=2)).adjacency[5, -1]


def test_screening_keeps_a_relation_that_reverses_between_environments():
    values = noise(2000, 60)
    site = np.arange(2000) % 2
    values[:, 1] += (2 * site - 1) * values[:, 0]
    assert verdicts(values, 0, environments=site)["1"] == "shortcut"


def test_related_columns_that_find_no_room_are_undecided():
    values = noise(500, 41)
    values[:, 1:] += values[:, :1]
    assert "unrelated" not in verdicts(values, 0, voters=["ges"]).values()


def test_near_twins_that_hide_each_other_s_edge_are_not_called_unrelated():
    values = noise(1000, 4) * [1, 1, 0.01, 0.01]
    values[:, 1] += values[:, 0]
    values[:, 2:] += values[:, 1:2]
    assert "unrelated" not in verdicts(values[:, [0, 2, 3]], 0, voters=["pc"]).values()


def test_an_abstention_is_reported_and_the_run_goes_on():
    result = discover(simulate(30, 200).frame, voters=["pc", "exact"])
    assert list(result.abstentions) == ["exact"]
    assert result.adjacency.any()


def test_without_any_vote_nothing_is_claimed(clinic):
    assert set(verdicts(clinic.head(5)).values()) == {"undecided"}
    with pytest.raises(InputError, match="No voter could give a graph"):
        discover(clinic.head(5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "il"}, "no column 'il'"),
        ({"label": [0, 1]}, "1500 rows"),
        ({"label": "ill", "nuisance": "ill"}, "two roles"),
        ({"nuisance": ["diet", "die"]}, "no column 'die'"),
        ({"fusion": "mean"}, "'mean'"),
        ({"voters": []}, "empty"),
        ({"voters": [Vote("mine", moves=np.ones(2))]}, "'mine'"),
        ({"knowledge": {"required": []}}, "Knowledge"),
    ],
)
def test_bad_arguments_are_named(clinic, options, message):
    with pytest.raises(InputError, match=message):
        discover(clinic, **options)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.ones(5), "2-D"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "two columns"),
        (pd.DataFrame({"tags": [["a"], ["b"]]}), "'tags' must hold one value a cell"),
        (np.ones((2, 501)), "Name a label"),
    ],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        discover(table)
