import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comnivore.end_models.task import Task
from comnivore.shortcuts.directions import two_sided_directions, within_class_nodes
from comnivore.shortcuts.splits import find_splits
from tests.helpers import training_set

seeds = st.integers(0, 1000)


def splits_of(points, y):
    task = Task.of(training_set(points, y), seed=0)
    directions = two_sided_directions(points, y, within_class_nodes(points, y, "pca"))
    return find_splits(points, task, np.arange(len(y)), directions)


def nearest(splits, truth):
    return max(splits, key=lambda each: abs(np.corrcoef(each.sides, truth)[0, 1]))


@settings(max_examples=5)
@given(seeds, st.floats(5, 9))
def test_the_sides_and_their_distance_are_recovered_beside_a_weak_label(seed, distance):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=1500)
    side = y == (rng.random(1500) < 0.9)
    points = rng.normal(size=(1500, 20)) + np.c_[distance * side, 0.5 * y, np.zeros((1500, 18))]
    split = nearest(splits_of(points @ np.linalg.qr(rng.normal(size=(20, 20)))[0], y), side)
    assert abs(np.corrcoef(split.sides, side)[0, 1]) > 0.97
    assert split.separation == pytest.approx(distance, rel=0.1)
    assert np.median(abs(split.positions[side != y])) == pytest.approx(1, abs=0.2)


@settings(max_examples=5)
@given(seeds)
def test_a_mark_outside_the_leading_components_is_found_by_its_counter_examples(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 3000)
    marked = y == (rng.random(3000) < 0.95)
    points = rng.normal(size=(3000, 100)).astype(np.float32)
    points[:, -1] = 0.05 * points[:, -1] + marked
    points[:, 1] += 2 * y
    assert abs(np.corrcoef(nearest(splits_of(points, y), marked).sides, marked)[0, 1]) > 0.98


@settings(max_examples=5)
@given(seeds)
def test_one_bell_curve_a_class_has_no_split_with_a_gap(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=1500)
    points = rng.normal(size=(1500, 20)) + np.c_[y, np.zeros((1500, 19))]
    assert max((each.separation for each in splits_of(points, y)), default=0) < 4
