"""Directions of an embedding along which the rows may split in two."""

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.features.nodes import NodeKind, Nodes, fit_nodes
from comnivore.features.scaling import principal_axes
from comnivore.features.statistics import explained_variance, sample_rows, without_group_means
from comnivore.shortcuts.sides import split_in_two

_NODES = 24
_MOST_ROWS = 5_000
_MOST_ROWS_FOR_MOVES = 20_000
# A cut in two explains this much of the variance; of a bell curve's it explains 0.64.
_TWO_SIDED = 0.72
_MOST_TWO_SIDED = 6
_LOPSIDED = 3
_LOPSIDED_AXES = 128
_ROWS_PER_AXIS = 20
_POWER_STEPS = 15
_MOVING = 2


def within_class_nodes(features: Floats, y: Ints, kind: NodeKind) -> Nodes:
    """Nodes of what varies within the classes.

    Two shortcuts go together in the data, because each goes with the label. Within a class they
    are independent, of each other and of the subject, so there each gets a node of its own.
    """
    rows = sample_rows(len(y), _MOST_ROWS, seed=0)
    return fit_nodes(without_group_means(features[rows], y[rows]), kind, _NODES)


def two_sided_directions(features: Floats, y: Ints, nodes: Nodes) -> Floats:
    """As columns of weights, directions that split the rows in two, the most tied to `y` first."""
    rows = sample_rows(len(y), _MOST_ROWS, seed=0)
    sample, y = features[rows], y[rows]
    directions = np.c_[nodes.projection, _lopsided_directions(sample, y)]
    values = sample @ directions
    order = np.argsort(-explained_variance(values, y))
    two_sided = [each for each in order if is_two_sided(values[:, each])]
    return np.asarray(directions[:, two_sided[:_MOST_TWO_SIDED]])


def is_two_sided(values: Floats) -> bool:
    return bool(explained_variance(values[:, None], split_in_two(values))[0] >= _TWO_SIDED)


def low_and_high(values: Floats) -> pd.Categorical:
    return pd.Categorical.from_codes(split_in_two(values).astype(int), ["low", "high"])


def _lopsided_directions(features: Floats, y: Ints) -> Floats:
    """Directions along which a few rows of each class stray far towards the other classes.

    A small mark varies too little to be among the nodes, but its counter-examples give each class
    such a tail. The tensor power method climbs that third moment, from the gap between classes.
    """
    within = without_group_means(features, y)
    variances, axes = principal_axes(within, min(_LOPSIDED_AXES, len(y) // _ROWS_PER_AXIS))
    whitening = axes / np.sqrt(variances)
    spread, gaps = within @ whitening, (features - within - features.mean(axis=0)) @ whitening
    found = np.zeros((len(variances), 0), spread.dtype)
    for _ in range(min(_LOPSIDED, len(variances))):
        rest = np.eye(len(found), dtype=found.dtype) - found @ found.T
        direction = principal_axes(gaps @ rest, 1)[1][:, 0]
        for _ in range(_POWER_STEPS):
            pull = -rest @ (spread.T @ (np.sign(gaps @ direction) * (spread @ direction) ** 2))
            direction = pull / (np.linalg.norm(pull) + 1e-12)
        found = np.c_[found, direction]
    return np.asarray(whitening @ found)


def moving_directions(features: Floats, y: Ints, environments: Ints) -> Floats:
    """The directions along which the gap between classes differs most between environments."""
    rows = sample_rows(len(y), _MOST_ROWS_FOR_MOVES, seed=0)
    sample, y, environments = features[rows], y[rows], environments[rows].astype(np.intp)
    axes = fit_nodes(sample, "pca", 2 * _NODES)
    values = axes.transform(sample)
    within = without_group_means(values, environments * (y.max() + 1) + y)
    spreads, rotation = np.linalg.eigh(within.T @ within / len(within))
    whitening = rotation / np.sqrt(np.maximum(spreads, 0) + 1e-3)
    # Of the cells' means, take out what the class alone and the environment alone explain.
    moves = (values - within) @ whitening
    for groups in 3 * (y, environments):
        moves = without_group_means(moves, groups)
    leading = np.linalg.eigh(moves.T @ moves)[1][:, ::-1][:, :_MOVING]
    return np.asarray(axes.projection @ whitening @ leading)
