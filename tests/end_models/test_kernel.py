import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from comnivore.end_models.kernel import find_landmarks


@given(st.integers(0, 1000), st.integers(1, 60), st.integers(1, 30))
def test_each_landmark_averages_five_rows_of_its_own_even_with_duplicates(seed, size, count):
    rows = np.random.default_rng(seed).normal(size=(size, 80)).astype(np.float32)
    landmarks = find_landmarks(np.vstack([rows, rows]), count, seed)
    members = abs(landmarks @ np.linalg.pinv(rows)) > 1e-4
    assert len(landmarks) == min(count, size // 5)
    assert (members.sum(axis=1) >= 5).all()
    assert (members.sum(axis=0) <= 1).all()
