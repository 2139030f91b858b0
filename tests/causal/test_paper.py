import numpy as np
import pytest
from sklearn.datasets import load_digits

from benchmarks.simulated_tables import Sites
from comnivore import ComnivoreClassifier, InputError, load
from comnivore.estimators.methods import fit_method
from comnivore.settings import Settings
from tests.helpers import rows_of, training_set

QUICK = ("pc", "ges", "iamb")


def fit(features, y, method="comnivore-v", voters=QUICK, environments=None, **settings):
    training = training_set(features, y, task="classify", environments=environments)
    return fit_method(training, Settings(method=method, voters=voters, **settings))


def embeddings(sign, seed, repeats):
    """Blocks of features: three causes, an effect whose sign is `sign`, and noise."""
    rng = np.random.default_rng(seed)
    sources = rng.laplace(size=(1000, 5))
    y = (sources[:, :3].sum(axis=1) + rng.normal(size=1000) > 0).astype(int)
    sources[:, 3] += 4 * sign * y
    return np.repeat(sources, repeats, axis=1) + 0.2 * rng.normal(size=(1000, 5 * repeats)), y


@pytest.mark.parametrize("method", ["comnivore-g", "comnivore-v"])
def test_a_table_s_model_reads_only_the_causes(method):
    train, new_site = Sites(stable=0, noise=1, rows=700, slopes=(2.0, 0.8)).draw(0)
    features = train.drop(columns=["label", "site"])
    model, findings = fit(features, train["label"], method, (), train["site"])
    predicted = model.predict(rows_of(new_site.filter(like="cause"))).argmax(axis=1)
    assert np.mean(predicted == new_site["label"]) > 0.7
    assert len(findings.discovery.voters) == 9


@pytest.mark.parametrize("repeats", [1, 30])
def test_embeddings_survive_a_reversed_effect_and_a_save(repeats, tmp_path):
    ComnivoreClassifier("comnivore-v", voters=QUICK).fit(*embeddings(1, 0, repeats)).save(tmp_path)
    features, y = embeddings(-1, 1, repeats)
    predicted = load(tmp_path).predict_proba(features)
    assert np.mean(predicted.argmax(axis=1) == y) > 0.8


@pytest.mark.parametrize("nodes", ["pca", "ica"])
def test_a_model_on_components_reads_the_original_features(nodes):
    model, _ = fit(*embeddings(0, 0, repeats=30), nodes=nodes)
    features, y = embeddings(0, 1, repeats=30)
    assert np.mean(model.predict(rows_of(features)).argmax(axis=1) == y) > 0.8


def test_with_no_cause_everything_is_kept():
    features, y = embeddings(1, 0, repeats=1)
    model, findings = fit(features[:, 3:], y)
    assert "every feature was kept" in findings.notes[0]
    assert np.mean(model.predict(rows_of(features[:, 3:])).argmax(axis=1) == y) > 0.85


def test_images_go_through_each_candidate_set():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    images = rng.integers(0, 80, (60, 8, 8, 3), dtype=np.uint8)
    images[y == 1, :4] += 170
    model, _ = fit(list(images), y, encoders=("pixels",), views=("original", "bw"))
    assert np.array_equal(model.predict(rows_of(list(images))).argmax(axis=1), y)


def test_irms_hidden_layer_is_a_candidate_set_for_the_papers_methods_only():
    images, y = load_digits(n_class=2, return_X_y=True)
    images, sites = images.reshape(-1, 8, 8) / 16, np.arange(len(y)) // 180
    options = {"encoder": "pixels", "view": ["original", "irm"]}
    model = ComnivoreClassifier("comnivore-v", **options).fit(images, y, environments=sites)
    assert model.score(images, y) > 0.95
    with pytest.raises(InputError, match="only for the methods comnivore-g and comnivore-v"):
        ComnivoreClassifier(**options).fit(images, y, environments=sites)
