import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from comnivore.shortcuts.directions import (
    direction_nuisances,
    two_sided_directions,
    within_class_nodes,
)
from comnivore.shortcuts.measurements import Searched


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_a_mark_fainter_than_every_node_is_found_by_its_counter_examples(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 3000)
    marked = y == (rng.random(3000) < 0.95)
    features = rng.normal(size=(3000, 60)).astype(np.float32)
    features[:, 0] = 0.05 * features[:, 0] + marked
    features[:, 1] += 2 * y
    directions = two_sided_directions(features, y, within_class_nodes(features, y, "pca", 0))
    sides = [each.levels.codes for each in direction_nuisances(Searched(features), directions, 1)]
    assert max(abs(np.corrcoef(side, marked)[0, 1]) for side in sides) > 0.98
