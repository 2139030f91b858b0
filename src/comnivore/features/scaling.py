"""A candidate set centred, scaled to a total variance of 1, and cut to a workable width."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from comnivore.arrays import Floats

_MOST_ROWS = 8_000
# In standard deviations.
_USUAL_RANGE = 10


@dataclass(frozen=True)
class Scaling:
    """An affine map that is fitted without labels."""

    mean: Floats
    """Shape (d,)."""
    factors: Floats
    """Shape (d, r) onto the principal axes, or (d,) where the columns are only scaled."""

    @property
    def matrix(self) -> Any:
        return self.factors if self.factors.ndim == 2 else sparse.diags_array(self.factors)

    def __call__(self, features: Any) -> Any:
        if sparse.issparse(features):
            return features @ self.matrix
        centred = np.asarray(features - self.mean, np.float32)
        if self.factors.ndim == 2:
            return centred @ self.factors
        return np.multiply(centred, self.factors, out=centred)


def fit_scaling(features: Any, width: int, mixed_units: bool = False) -> Scaling:
    """Keep at most `width` principal axes of dense features; sparse ones are only scaled."""
    rows, columns = features.shape
    if sparse.issparse(features):
        scale = _root(features.data @ features.data / rows)
        return Scaling(np.zeros(columns, np.float32), np.full(columns, 1 / scale, np.float32))
    sample = np.asarray(features[_spread(rows, _MOST_ROWS)], np.float32)
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = (sample - mean).std(axis=0)
    # Loud columns are turned down, but quiet ones, such as rarely lit pixels, are not turned up.
    floor = np.median(spread[spread > 0]) if spread.any() else 1
    if mixed_units:
        # A column that is small throughout, unlike one that is seldom large, has a short range.
        floor = np.where(
            spread > 0, np.minimum(floor, np.ptp(sample, axis=0) / _USUAL_RANGE), floor
        )
    scale = np.maximum(spread, floor)
    if columns <= width:
        return Scaling(mean, 1 / scale / _root(((spread / scale) ** 2).sum()))
    variances, axes = principal_axes((sample - mean) / scale, width)
    return Scaling(mean, axes / scale[:, None] / _root(variances.sum()))


def principal_axes(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest variances, at most `count` and at least one, and their axes as columns."""
    rows, columns = centred.shape
    if rows >= columns:
        squares, axes = _leading(centred.T @ centred, count)
    else:
        squares, mixtures = _leading(centred @ centred.T, count)
        axes = centred.T @ (mixtures / np.sqrt(squares))
    return squares / rows, axes


def unit_length(vectors: Floats) -> Floats:
    """Each vector divided by its length. Zeros stay zeros."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-12)[..., None])


def _leading(gram: Floats, count: int) -> tuple[Floats, Floats]:
    values, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
    kept = max(min((values > 1e-5 * values[-1]).sum(), count), 1)
    return np.maximum(values[::-1][:kept], 1e-12), np.ascontiguousarray(vectors[:, ::-1][:, :kept])


def _spread(rows: int, most: int) -> Any:
    """Evenly spaced rows, since files are often sorted by class."""
    return np.linspace(0, rows - 1, min(rows, most)).astype(np.intp)


def _root(variance: float) -> float:
    return float(np.sqrt(variance)) or 1.0
