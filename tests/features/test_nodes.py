import numpy as np
import pytest
from scipy import sparse

from comnivore.errors import InputError
from comnivore.features.nodes import fit_nodes

kinds = pytest.mark.parametrize("kind", ["agglomeration", "pca", "ica"])


def blocks(rows=400, repeats=4, noise=0.0):
    """Three independent sources, each seen in `repeats` features with units of their own."""
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(rows, 3))
    features = np.repeat(sources, repeats, axis=1) + noise * rng.normal(size=(rows, 3 * repeats))
    return sources, features * rng.uniform(0.5, 5, 3 * repeats) + 2


@kinds
def test_the_way_back_restores_the_features(kind):
    _, features = blocks()
    nodes = fit_nodes(features, kind, 3)
    assert np.allclose(nodes.transform(features) @ nodes.patterns + nodes.mean, features, atol=1e-3)


@pytest.mark.parametrize("kind", ["agglomeration", "ica"])
def test_each_source_becomes_one_node(kind):
    sources, features = blocks(noise=0.1)
    values = fit_nodes(features, kind, 3).transform(features)
    assert (np.abs(np.corrcoef(sources.T, values.T)[:3, 3:]).max(axis=1) > 0.97).all()


def test_very_many_features_are_clustered_too():
    _, features = blocks(rows=60, repeats=800, noise=0.3)
    clusters = fit_nodes(features, "agglomeration", 3).clusters.reshape(3, -1)
    assert sorted(np.unique(block).item() for block in clusters) == [0, 1, 2]


def test_a_cluster_s_reader_takes_its_own_features():
    _, features = blocks(noise=0.1)
    nodes = fit_nodes(features, "agglomeration", 3)
    assert np.allclose(features @ nodes.reader(nodes.clusters[[5]]), features[:, 4:8])


@kinds
def test_sparse_features_give_the_same_nodes(kind):
    features = blocks(noise=0.1)[1].clip(min=2) - 2
    thin = sparse.csr_array(features)
    expected = fit_nodes(features, kind, 3).transform(features)
    assert np.allclose(fit_nodes(thin, kind, 3).transform(thin), expected, atol=1e-4)


@kinds
def test_constant_features_make_no_nodes(kind):
    features = np.column_stack([blocks(repeats=1)[1], np.full(400, 0.1)])
    assert len(fit_nodes(features, kind, 10)) == 3
    assert fit_nodes(features[:, 3:], kind, 10).transform(features[:, 3:]).shape == (400, 0)


def test_an_unknown_kind_is_named():
    with pytest.raises(InputError, match="'umap'"):
        fit_nodes(np.eye(3), "umap", 2)
