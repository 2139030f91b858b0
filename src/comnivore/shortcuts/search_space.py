"""The few dimensions in which hidden splits are sought: what some candidate sets have in common."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from comnivore.arrays import Floats
from comnivore.end_models.ridge import in_blocks
from comnivore.end_models.trials import RidgeTrials
from comnivore.features.candidate_sets import Features
from comnivore.features.scaling import principal_axes

_WIDTH = 128


def search_space(
    features: Mapping[str, Features], names: Sequence[str], trials: RidgeTrials
) -> Floats:
    """For every row, the principal components of these sets, in which each has an equal say."""
    blocks, reduced = in_blocks(np.arange(features[names[0]].shape[0])), []
    for name in names:
        axes, scaling = _axes(trials.scaled[name]), trials.scalings[name]
        values = np.concatenate([scaling(features[name][rows]) @ axes for rows in blocks])
        values -= values[trials.rows].mean(axis=0)
        reduced.append(values / (np.sqrt(values[trials.rows].var(axis=0).sum()) or 1))
    joined = np.hstack(reduced)
    return np.asarray(joined @ _axes(joined[trials.rows]))


def _axes(scaled: Features) -> Floats:
    if not sparse.issparse(scaled):
        return principal_axes(scaled, _WIDTH)[1]
    # Each further axis of word counts costs a pass over them, and holds next to nothing.
    width = min(_WIDTH // 2, *scaled.shape)
    return np.asarray(randomized_svd(scaled, width, n_iter=4, random_state=0)[2].T)
