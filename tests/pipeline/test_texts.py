"""Fitting texts from end to end, on made-up reviews. All but the last test use TF-IDF alone."""

import shlex
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import comnivore
from comnivore import ComnivoreClassifier, ComnivoreRegressor

SIGNATURE = "Sent from my phone."
WORDINGS = [
    "I picked this up at the local library.",
    "Our town library had a copy.",
    "We took it home from the library.",
    "This one came off the library shelf.",
]
TAGS = ["amber", "birch", "cedar", "delta", "ember", "fjord"]


def reviews(count, seed, classes=2):
    """Two sentences of common words, among which the words of the text's class are frequent."""
    rng = np.random.default_rng(seed)
    y = np.arange(count) % classes
    own = classes * rng.integers(120 // classes, size=(count, 16)) + y[:, None]
    telling = rng.random((count, 16)) < 0.35
    codes = np.where(telling, own, rng.integers(120, size=(count, 16))).reshape(count, 2, 8)
    return [" ".join(" ".join(f"w{c}" for c in row) + "." for row in text) for text in codes], y


def shifted(change, rate=0.95, classes=2):
    """Training and test rows. `change(text, k, rng)` marks a text as k's; at test, wrongly."""
    rng = np.random.default_rng(0)
    parts = []
    for seed, agreeing in enumerate([rate, 0]):
        texts, y = reviews(600, seed, classes)
        other = (y + rng.integers(1, classes, len(y))) % classes
        marks = np.where(rng.random(len(y)) < agreeing, y, other)
        parts.append(([change(*pair, rng) for pair in zip(texts, marks, strict=True)], y))
    return parts


def signed(text, mark, rng):
    return f"{text} {SIGNATURE}" if mark else text


def reworded(text, mark, rng):
    return f"{rng.choice(WORDINGS)} {text}" if mark else text


def one_word(text, mark, rng):
    return text.replace(" ", " amber ", 1) if mark else text


def tagged(text, mark, rng):
    return f"{TAGS[mark]} {text}"


def fit(data, **options):
    return ComnivoreClassifier(encoder="tfidf", **options).fit(*data)


@cache
def unharmed(classes=2):
    """The accuracy of ordinary training with nothing planted."""
    return fit(reviews(600, 0, classes), method="erm").score(*reviews(600, 1, classes))


def first_suspect(model):
    return model.summary_.findings.shortcuts[0]


@pytest.mark.parametrize(
    ("change", "classes", "phrases"),
    [(signed, 2, [SIGNATURE]), (reworded, 2, WORDINGS), (one_word, 2, TAGS[:1]), (tagged, 6, TAGS)],
)
def test_a_planted_shortcut_is_found_and_treated_with_no_hint(change, classes, phrases):
    train, test = shifted(change, classes=classes)
    model = fit(train)
    assert set(first_suspect(model).words) == {phrase.rstrip(".") for phrase in phrases}
    assert first_suspect(model).outcome == "treated"
    assert model.score(*test) > unharmed(classes) - 0.04 > fit(train, method="erm").score(*test)


def test_naming_one_wording_masks_the_others():
    train, test = shifted(reworded)
    model = fit(train, avoid=WORDINGS[1].upper())
    assert len(first_suspect(model).words) == len(WORDINGS)
    bare, _ = reviews(600, seed=1)
    np.testing.assert_allclose(model.predict_proba(test[0]), model.predict_proba(bare), atol=1e-6)


@pytest.mark.parametrize("change", [signed, one_word])
def test_a_shortcut_with_no_exception_is_treated_but_unconfirmed(change):
    train, test = shifted(change, rate=1)
    model = fit(train)
    assert first_suspect(model).outcome == "unconfirmed"
    assert model.score(*test) > unharmed() - 0.04


def test_with_nothing_planted_the_model_is_the_ordinary_one():
    train, (texts, _) = reviews(600, seed=0), reviews(50, seed=1)
    np.testing.assert_allclose(
        fit(train).predict_proba(texts), fit(train, method="erm").predict_proba(texts)
    )


def test_a_strong_word_that_belongs_to_its_texts_is_left_alone():
    texts, y = reviews(600, seed=0)
    rng = np.random.default_rng(0)
    angry = rng.random(600) < np.where(y, 0.9, 0.1)
    curses = [f"awful {' '.join(rng.choice(list('abcdefghijklmnopqrstuvwx'), 3))} " for _ in y]
    texts = [curse * int(use) + text for curse, use, text in zip(curses, angry, texts, strict=True)]
    assert fit((texts, y)).shortcuts_.set_index("name").outcome["awful"] == "left alone"


def test_a_kept_phrase_stays_while_another_is_masked():
    (texts, y), _ = shifted(signed)
    marks = np.where(np.random.default_rng(1).random(600) < 0.95, y, 1 - y)
    texts = [one_word(text, mark, None) for text, mark in zip(texts, marks, strict=True)]
    model = fit((texts, y), keep="amber", avoid=SIGNATURE)
    plain, with_word, with_phrase = model.predict_proba(["w2", "w2 amber", f"w2. {SIGNATURE}"])
    assert with_word[1] > plain[1] + 0.1
    np.testing.assert_allclose(with_phrase, plain)


def test_style_can_be_avoided():
    train, test = shifted(lambda text, mark, rng: text.replace(".", "!") if mark else text)

    def encoder(text):
        words = [int(word.strip("w.!")) for word in text.split()]
        return [*np.bincount(words, minlength=120), text.count("!")]

    model = ComnivoreClassifier(encoder=encoder, avoid="style").fit(*train)
    plain = ComnivoreClassifier("erm", encoder=encoder).fit(*train)
    assert (first_suspect(model).name, first_suspect(model).outcome) == ("style", "treated")
    assert model.score(*test) > plain.score(*test) + 0.1


def test_a_phrase_that_no_text_has_gets_a_note():
    model = fit(reviews(100, seed=0), avoid="lorem ipsum")
    assert "'lorem ipsum' is in none of the training texts" in str(model.summary_)


def test_a_phrase_that_every_text_has_is_masked():
    texts, y = reviews(100, seed=0)
    model = fit(([signed(text, True, None) for text in texts], y), avoid=SIGNATURE)
    np.testing.assert_allclose(*model.predict_proba(["w2.", f"w2. {SIGNATURE}"]))


def test_a_number_as_the_label():
    train, (texts, y) = shifted(signed)
    model = ComnivoreRegressor(encoder="tfidf").fit(train[0], 2.5 * train[1])
    assert np.mean((model.predict(texts) > 1.25) == y) > unharmed() - 0.04


def test_a_saved_model_masks_as_before(tmp_path):
    train, (texts, _) = shifted(signed)
    model = fit(train)
    model.save(tmp_path / "model")
    texts = ["", "unknown words", *texts[:20]]
    loaded = comnivore.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(texts), model.predict_proba(texts))


def test_the_base_install_fits_texts():
    script = """
import sys
from importlib.machinery import PathFinder

class WithoutExtras(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        extras = ("torch", "transformers", "onnx", "onnxruntime", "tokenizers", "huggingface_hub")
        return None if name in extras else super().find_spec(name, *rest)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutExtras
from comnivore import ComnivoreClassifier
texts = [f"a {word} film, number {i}" for i in range(20) for word in ("fine", "dull")]
print(*ComnivoreClassifier().fit(texts, ["good", "bad"] * 20).predict(["So dull", "Fine!"]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "bad good\n"


def test_a_sentence_encoder_masks_wordings_that_training_never_had():
    pytest.importorskip("onnxruntime")
    texts, y = reviews(60, seed=0)
    texts = [f"{text} {WORDINGS[0]}" if k else text for text, k in zip(texts, y, strict=True)]
    model = ComnivoreClassifier(avoid=WORDINGS[0]).fit(texts, y)
    new = [texts[0], f"{texts[0]} I got this at my local library."]
    np.testing.assert_allclose(*model.predict_proba(new), atol=1e-6)


def biographies(agreement, seed, rows=800):
    """The trade shows faintly in the words, and the pronoun mostly goes with it."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    female = y == (rng.random(rows) < agreement)
    words = [f"skill{letter}" for letter in "abcdefghijklmnopqrst"]
    chances = np.array([[1.35] * 10 + [0.65] * 10, [0.65] * 10 + [1.35] * 10]) / 20
    texts = [
        f"{'She' if she else 'He'} knows {' '.join(rng.choice(words, 5, p=chances[trade]))}."
        for trade, she in zip(y, female, strict=True)
    ]
    return texts, y


def test_a_pronoun_is_treated_and_the_headline_s_option_undoes_that():
    train, against = biographies(0.9, 0), biographies(0, 1)
    model = ComnivoreClassifier(encoder="tfidf").fit(*train)
    options = shlex.split(model.summary_.lines()[0].split("`")[1])
    kept = ComnivoreClassifier(encoder="tfidf", keep=options[1::2]).fit(*train)
    assert model.score(*against) > 0.7 > 0.4 > kept.score(*against)


def test_identity_terms_are_raised_though_few_texts_have_them():
    rng = np.random.default_rng(0)
    texts, y = biographies(0.5, 0, rows=3000)
    mentions = rng.random(3000) < np.where(y, 0.2, 0.015)
    texts = [
        f"{text} {rng.choice(['gay', 'lesbian', 'queer'])}" if each else text
        for text, each in zip(texts, mentions, strict=True)
    ]
    model = ComnivoreClassifier(encoder="tfidf").fit(texts, y)
    assert "identity terms" in model.summary_.lines()[0]
