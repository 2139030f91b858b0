"""Many features reduced to a few nodes, with the way back to the features."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from comnivore.arrays import Floats, Ints
from comnivore.errors import InputError

NodeKind = Literal["agglomeration", "pca", "ica"]

_MOST_ROWS = 5_000
_MOST_CELLS = 20_000_000
# Ward's linkage holds a distance for every pair of the features that it clusters.
_MOST_LINKED = 2_048
_SKETCH_WIDTH = 256


@dataclass(frozen=True)
class Nodes:
    """A linear map from features to nodes, and back."""

    mean: Floats
    """Shape (d,)."""
    projection: Floats
    """Shape (d, k): the nodes are `(features - mean) @ projection`."""
    patterns: Floats
    """Shape (k, d): what one unit of each node adds to the features."""
    clusters: Ints | None = None
    """Shape (d,), for agglomeration: each feature's node, or -1 for a constant feature."""

    def __len__(self) -> int:
        return len(self.patterns)

    def transform(self, features: Any) -> Floats:
        """The nodes' values, of shape (n, k), for dense or sparse features."""
        return np.asarray(features @ self.projection - self.mean @ self.projection)

    def reader(self, kept: Ints) -> Any:
        """A matrix of shape (d, r), which takes from the features what the `kept` nodes hold.

        For agglomeration that is the clusters' own features, and otherwise the nodes' values.
        """
        if self.clusters is None:
            return self.projection[:, kept]
        every = sparse.eye_array(len(self.clusters), dtype=np.float32, format="csc")
        return every[:, np.flatnonzero(np.isin(self.clusters, kept))]


def fit_nodes(features: Any, kind: NodeKind, count: int, seed: int = 0) -> Nodes:
    """At most `count` nodes, fitted on a sample of rows; fewer if the features vary less.

    >>> rng = np.random.default_rng(0)
    >>> features = np.repeat(rng.normal(size=(100, 2)), 3, axis=1)
    >>> clusters = fit_nodes(features, "agglomeration", 2).clusters
    >>> len(set(clusters[:3])), len(set(clusters))
    (1, 2)
    """
    fitters = {"agglomeration": _agglomerate, "pca": _principal, "ica": _independent}
    if kind not in fitters:
        raise InputError(f"Unknown kind of nodes {kind!r}; choose from {', '.join(fitters)}.")
    sample = _sample(features, seed)
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    varies = np.ptp(sample, axis=0) > 0
    if not varies.any():
        return Nodes(mean, np.zeros((len(mean), 0)), np.zeros((0, len(mean))))
    return fitters[kind](np.where(varies, sample - mean, 0), mean, count, seed)


def _sample(features: Any, seed: int) -> Floats:
    rows, width = features.shape
    most = min(_MOST_ROWS, max(_MOST_CELLS // width, 100))
    if rows > most:
        features = features[np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))]
    return np.asarray(features.toarray() if sparse.issparse(features) else features, np.float32)


def _agglomerate(centred: Floats, mean: Floats, count: int, seed: int) -> Nodes:
    """Each node is the mean of a cluster of standardised features."""
    scale = centred.std(axis=0)
    varying = np.flatnonzero(scale > 0)
    clusters = np.full(len(mean), -1)
    clusters[varying] = _cluster((centred[:, varying] / scale[varying]).T, count, seed)
    members = clusters == np.arange(clusters.max() + 1)[:, None]
    shares = members / members.sum(axis=1, keepdims=True) / np.where(scale > 0, scale, 1)
    return Nodes(mean, shares.T.astype(np.float32), members * scale, clusters)


def _cluster(columns: Floats, count: int, seed: int) -> Ints:
    """Ward's clusters of the rows of `columns`; past a limit the rest join the nearest one."""
    from scipy.cluster.hierarchy import fcluster, ward
    from sklearn.metrics import pairwise_distances_argmin
    from sklearn.utils.extmath import randomized_svd

    if len(columns) <= count:
        return np.arange(len(columns))
    if min(columns.shape) > _SKETCH_WIDTH:
        axes, lengths, _ = randomized_svd(columns, _SKETCH_WIDTH, n_iter=2, random_state=seed)
        columns = axes * lengths
    linked = np.linspace(0, len(columns) - 1, min(len(columns), _MOST_LINKED)).astype(int)
    found = fcluster(ward(columns[linked]), count, "maxclust") - 1
    centres = [columns[linked[found == node]].mean(axis=0) for node in range(found.max() + 1)]
    clusters: Ints = pairwise_distances_argmin(columns, np.array(centres))
    clusters[linked] = found
    return clusters


def _principal(centred: Floats, mean: Floats, count: int, seed: int) -> Nodes:
    """Principal components, each with unit variance."""
    from sklearn.utils.extmath import randomized_svd

    _, lengths, axes = randomized_svd(centred, min(count, *centred.shape), random_state=seed)
    real = lengths > 1e-4 * lengths[0]
    spread = lengths[real] / len(centred) ** 0.5
    return Nodes(mean, axes[real].T / spread, axes[real] * spread[:, None])


def _independent(centred: Floats, mean: Floats, count: int, seed: int) -> Nodes:
    """The rotation of the principal components that makes them least Gaussian."""
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    principal = _principal(centred, mean, count, seed)
    with warnings.catch_warnings():
        # Gaussian directions never settle, and any rotation of them serves as well as another.
        warnings.simplefilter("ignore", ConvergenceWarning)
        ica = FastICA(whiten=False, random_state=seed).fit(centred @ principal.projection)
    rotation = ica.components_
    return Nodes(mean, principal.projection @ rotation.T, rotation @ principal.patterns)
