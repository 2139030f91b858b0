import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import contingency

from comnivore.kinds.text.phrases.search import association, find_phrases
from comnivore.kinds.text.style import style_nuisances


@given(st.integers(0, 1000), st.integers(2, 5))
def test_association_is_cramers_v(seed, classes):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=200)
    rows = rng.random(200) < 0.2 + 0.1 * y
    expected = contingency.association(contingency.crosstab(rows, y).count)
    assert association(rows, y) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("texts", [[""] * 20, ["..."] * 20, ["all the same"] * 20])
def test_texts_that_say_nothing_have_no_phrases(texts):
    assert find_phrases(texts, np.arange(20) % 2) == []


def test_length_and_style_are_measured_apart():
    length, style = style_nuisances(["calm", "LOUD", "calm and long"])
    assert length.values[0] == length.values[1] < length.values[2]
    assert style.values.any(axis=1).tolist() == [False, True, False]
