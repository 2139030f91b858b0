import numpy as np
import pandas as pd
import pytest

from comnivore.report.estimate import Labels, estimate


def estimate_of(correct, groups=None, units=None):
    rows = np.arange(len(correct))
    labels = Labels("label", rows * 0, ("a", "b"), rows if units is None else units, rows + 1)
    held_out = np.column_stack([correct, 1 - correct]).astype(float)
    return estimate(labels, held_out, None if groups is None else pd.Categorical(groups))


@pytest.mark.parametrize(
    ("accuracies", "sizes"),
    [([0.85] * 16, [60] * 16), ([0.99, 0.98, 0.9, 0.88], [3000, 1000, 180, 56])],
    ids=["many contenders", "one small group"],
)
def test_the_interval_covers_the_worst_true_accuracy(accuracies, sizes):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    draws = rng.random((150, len(groups))) < np.array(accuracies)[groups]
    scores = [estimate_of(correct, groups).worst_group for correct in draws]
    assert np.mean([score.low <= min(accuracies) <= score.high for score in scores]) >= 0.93
    smallest_group_allows = 2 * 1.96 * np.sqrt(min(accuracies) * (1 - min(accuracies)) / min(sizes))
    assert np.mean([score.high - score.low for score in scores]) < 1.5 * smallest_group_allows


def test_copies_of_a_row_do_not_narrow_the_interval():
    correct, groups = np.arange(80) % 5 > 0, np.arange(80) % 2
    once = estimate_of(correct, groups)
    copied = estimate_of(*(np.repeat(values, 10) for values in (correct, groups, np.arange(80))))
    for a, b in ((once.overall, copied.overall), (once.worst_group, copied.worst_group)):
        assert (b.low, b.high) == pytest.approx((a.low, a.high))


def test_rows_that_were_not_held_out_are_left_out():
    overall = estimate_of(np.array([1, 0, 1, 1, np.nan]), groups=[0, 0, 1, 1, 2]).overall
    assert (overall.rows, overall.value) == (4, 0.75)
