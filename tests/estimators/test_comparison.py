import numpy as np
import pandas as pd
import pytest

from comnivore import InputError, compare


def birds(agreement, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(600) % 2
    place = np.where(rng.random(600) < agreement, y, 1 - y)
    X = rng.normal(size=(600, 2)) + np.column_stack([2.5 * y, 5 * place])
    return X, y, pd.Series(place, name="place")


X, Y, PLACE = birds(0.95, 0)
TEST = birds(0.5, 1)


def test_groups_reach_only_the_methods_that_need_them():
    table = compare(X, Y, test=TEST, groups=PLACE, methods=["auto", "groupdro", "erm"], seeds=2)
    auto, groupdro, erm = table.itertuples()
    assert (auto.labels, groupdro.labels) == ("training: label", "training: label, place")
    assert groupdro.worst_group > erm.worst_group + 0.1
    assert erm.training_mix > erm.average + 0.1
    assert groupdro.worst_group_sd >= 0

    unaware = compare(X, Y, test=TEST, methods="auto", seeds=2)
    assert unaware["average"].item() == auto.average
    assert np.isnan(unaware["training_mix"].item())


def test_dfr_gets_the_validation_groups():
    X_val, y_val, place_val = birds(0.5, 2)
    given = {"validation": (X_val, y_val), "validation_groups": place_val}
    (dfr,) = compare(X, Y, test=TEST, methods="dfr", seeds=1, **given).itertuples()
    assert dfr.labels == "validation: label, place"
    assert dfr.worst_group > 0.8


def test_a_method_that_cannot_run_is_refused_if_named_and_else_skipped():
    with pytest.raises(InputError, match="'irm' needs groups"):
        compare(X, Y, test=TEST, methods=["erm", "irm"])
    table = compare(X[:100], Y[:100], test=TEST, seeds=1).set_index("method")
    assert table.index[table["average"].isna()].tolist() == ["irm", "rex", "groupdro", "dfr"]
    assert "validation set" in table.loc["dfr", "note"]
