import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from comnivore.candidates.texts.encoder import MINILM, SentenceEncoder
from comnivore.candidates.texts.featurizer import fit_text_features
from comnivore.candidates.texts.tfidf import fit_tfidf
from comnivore.errors import InputError
from comnivore.storage.folder import load_model, save_model

TEXTS = ["good good film", "good film here", "not good film", "not here", "not here 4155550101"]


@pytest.fixture(scope="module")
def minilm():
    pytest.importorskip("onnxruntime")
    return SentenceEncoder.find(MINILM)


def test_tfidf_of_long_texts_agrees_with_scikit_learn():
    texts = [f"{text} " * 30 for text in TEXTS]
    ours = fit_tfidf(texts)
    theirs = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True)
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


def test_a_saved_featurizer_gives_each_text_the_same_row(minilm, tmp_path):
    features = fit_text_features(TEXTS, views=["mask:film"])
    assert features.names == ["mask:film (tfidf)", f"mask:film ({MINILM})"]
    save_model(tmp_path / "model", features)
    sparse, dense = features.transform(["", *TEXTS]).values()
    sparse_alone, dense_alone = load_model(tmp_path / "model").transform([TEXTS[-1]]).values()
    np.testing.assert_array_equal(sparse_alone.toarray()[0], sparse.toarray()[-1])
    np.testing.assert_array_equal(dense_alone[0], dense[-1])


def test_the_users_own_encoder():
    assert fit_text_features(TEXTS, [len]).transform(["abc"])["original (len)"].tolist() == [[3]]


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
        fit_text_features(texts, [encoder]).transform(texts)
