import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from comnivore.encoders.text import MINILM
from comnivore.errors import InputError
from comnivore.features.candidate_sets import encode
from comnivore.kinds.text.candidate_sets import find_encoders, text_sets
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.kinds.text.tfidf import fit_tfidf
from tests.helpers import (
    rows_of,
    saved_and_loaded,
)

TEXTS = ["good good film", "good film here", "not good film", "not here", "not here 4155550101"]
TEXTS = ["so good film not", "here a good film not", *TEXTS]


@pytest.fixture(scope="module")
def minilm():
    pytest.importorskip("onnxruntime")
    return SentenceEncoder.find(MINILM)


def test_tfidf_of_long_texts_agrees_with_scikit_learn():
    texts = [f"{text} " * 30 for text in TEXTS]
    ours = fit_tfidf(texts)
    theirs = TfidfVectorizer(ngram_range=(1, 2), min_df=5, sublinear_tf=True)
    expected = theirs.fit_transform(texts)[:, [theirs.vocabulary_[term] for term in ours.terms]]
    np.testing.assert_allclose(ours.encode(texts).toarray(), expected.toarray(), atol=1e-6)


def test_tfidf_of_short_texts_knows_a_new_word_by_its_pieces():
    rows = fit_tfidf(TEXTS).encode(["films", "film", "good"])
    same, other = (rows @ rows.T).toarray()[0, 1:]
    assert same > 0.5 > other


def test_tfidf_keeps_nothing_of_one_text_however_often_it_is_copied():
    terms = fit_tfidf(TEXTS + TEXTS[-1:] * 5).terms
    assert "good film" in terms
    assert not any(map(str.isdigit, "".join(terms)))


def test_texts_without_known_words_are_zeros():
    assert fit_tfidf(TEXTS).encode(["", "zebra"]).nnz == 0


def test_int8_agrees_with_transformers(minilm):
    exact = SentenceEncoder.find(MINILM, "fp32")
    assert np.sum(minilm.encode(TEXTS) * exact.encode(TEXTS), axis=1).min() > 0.97


@pytest.mark.parametrize("stop", [". ", " "])
def test_the_end_of_a_long_text_counts(minilm, stop):
    opening = f"we sat down and waited{stop}" * 120
    cats, cars = minilm.encode(
        [opening + f"{end}{stop}" * 60 for end in ("kittens purr", "engines roar")]
    )
    topics = minilm.embed(["cats", "cars"])
    assert (cats - cars) @ (topics[0] - topics[1]) > 0.03


def test_saved_sets_give_each_text_the_same_row(minilm, tmp_path):
    sets = text_sets(rows_of(TEXTS).parts, find_encoders(), ["mask:film"])
    assert [each.name for each in sets] == ["mask:film (tfidf)", f"mask:film ({MINILM})"]
    sparse, dense = encode(rows_of(["", *TEXTS]), sets).values()
    loaded = saved_and_loaded(tmp_path / "model", sets)
    sparse_alone, dense_alone = encode(rows_of(TEXTS[-1:]), loaded).values()
    np.testing.assert_array_equal(sparse_alone.toarray()[0], sparse.toarray()[-1])
    np.testing.assert_array_equal(dense_alone[0], dense[-1])


def encoded(texts, encoder):
    return encode(rows := rows_of(texts), text_sets(rows.parts, find_encoders([encoder])))


def test_the_users_own_encoder():
    assert encoded(["abc"], len)["original (len)"].tolist() == [[3]]


@pytest.mark.parametrize(
    ("texts", "encoder", "message"),
    [
        (TEXTS, "pixels", "reads images"),
        (["a", "b"], "tfidf", "nothing to count"),
        (TEXTS, str.split, "split"),
    ],
)
def test_mistakes_are_named(texts, encoder, message):
    with pytest.raises(InputError, match=message):
        encoded(texts, encoder)
