import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from comnivore.end_models.kernel import find_landmarks, likeness


@given(st.integers(0, 1000))
def test_no_landmark_is_a_training_row_even_with_duplicates(seed):
    rows = np.random.default_rng(seed).normal(size=(60, 16)).astype(np.float32)
    landmarks = find_landmarks(np.vstack([rows, rows]), 30, seed)
    assert len(landmarks)
    assert likeness(rows, landmarks).max() < 0.99
