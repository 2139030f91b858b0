import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_graphs import simulate
from comnivore.errors import InputError
from comnivore.voters.statistics import gather_statistics


def test_blocks_add_up_to_each_environments_moments():
    simulation = simulate(4, 9000, environments=2)
    frame = simulation.frame * [1, 1e-200, 1e200, 1] + [0, 0, 0, 1e6]
    standard = (simulation.frame - simulation.frame.mean()) / simulation.frame.std(ddof=0)

    statistics = gather_statistics(frame, simulation.environments)

    np.testing.assert_allclose(statistics.pooled.covariance, standard.corr(), atol=1e-8)
    for name, rows in standard.groupby(simulation.environments):
        part = statistics.environments[str(name)]
        np.testing.assert_allclose(part.mean, rows.mean(), atol=1e-8)
        np.testing.assert_allclose(part.covariance, rows.cov(ddof=0), atol=1e-8)


def test_each_kind_of_column_gets_its_coding():
    frame = pd.DataFrame(
        {
            "number": pd.array([*range(59), None], dtype="Int64"),
            "boxed": pd.Series([*np.linspace(0, 1, 59), None], dtype=object),
            "date": pd.date_range("2020-01-01", periods=60, tz="UTC"),
            "flag": [True, False] * 30,
            "colour": ["red", "green", "blue", None] * 15,
            "many": [f"level {row % 20}" for row in range(60)],
            "id": [f"row {row}" for row in range(60)],
        }
    )

    pooled = gather_statistics(frame).pooled

    assert pooled.categorical.tolist() == [False] * 3 + [True] * 4
    assert np.diff(pooled.starts).tolist() == [1, 1, 1, 1, 2, 15, 1]
    assert pooled.varies.tolist() == [True] * 21 + [False]
    assert pooled.shared_rows[3].tolist() == [59, 59, 60, 60, 45, 60, 60]


def test_cells_missing_because_of_another_column_do_not_bias_the_correlation():
    cause, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    frame = pd.DataFrame({"cause": cause, "effect": np.where(cause < 0.3, cause + noise, np.nan)})

    covariance = gather_statistics(frame).pooled.covariance

    assert frame.corr().iloc[0, 1] < 0.6
    assert covariance[0, 1] / np.sqrt(covariance.diagonal().prod()) == pytest.approx(
        0.707, abs=0.02
    )


def test_a_sample_is_bounded_and_repeats():
    pooled = gather_statistics(simulate(3, 500).frame).pooled

    assert pooled.sample(100).shape == (100, 3)
    assert (pooled.sample(100) == pooled.sample(100)).all()


def test_environments_must_match_the_rows():
    with pytest.raises(InputError, match="2 environments for 30 rows"):
        gather_statistics(simulate(3, 30).frame, ["a", "b"])
