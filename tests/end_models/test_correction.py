import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from comnivore.end_models.correction import fit_correction

seeds = st.integers(0, 1000)


def leaning_scores(seed, rows=4000):
    """A number's score that half follows a nuisance, beside a noisy prediction of the nuisance."""
    rng = np.random.default_rng(seed)
    target = rng.normal(size=(rows, 1))
    nuisance = rng.normal(rng.uniform(0.5, 2) * target)
    held_out = rng.normal(np.hstack([0.3 * target + 0.4 * nuisance, 0.8 * nuisance]), 0.1)
    return held_out, target, nuisance, rng.uniform(0.5, 2, rows)


@given(seeds)
def test_corrected_scores_follow_the_target_and_not_the_nuisance(seed):
    held_out, target, nuisance, weights = leaning_scores(seed)
    scores = fit_correction(held_out, target, nuisance, weights).scores(held_out)
    on_target, on_nuisance, bias = np.linalg.lstsq(np.c_[target, nuisance, 0 * target + 1], scores)[
        0
    ]
    assert abs(on_nuisance) < 0.02
    assert abs(bias) < 0.03
    assert 0.8 < on_target < 1


@given(seeds)
def test_correcting_the_coefficients_is_correcting_the_scores(seed):
    held_out, *rest = leaning_scores(seed, 200)
    correction, rng = fit_correction(held_out, *rest), np.random.default_rng(seed)
    features, coefficients = np.c_[rng.normal(size=(20, 4)), np.ones(20)], rng.normal(size=(5, 2))
    expected = correction.scores(features @ coefficients)
    np.testing.assert_allclose(
        features @ correction.coefficients(coefficients), expected, atol=1e-4
    )


@given(seeds)
def test_a_nuisance_that_the_label_fixes_or_nothing_predicts_changes_no_ranking(seed):
    held_out, target, nuisance, weights = leaning_scores(seed)
    unknown = np.c_[held_out[:, 0] - 0.4 * nuisance[:, 0], np.zeros(len(target))]
    for scores, values in ((held_out, 2 * target), (unknown, nuisance)):
        corrected = fit_correction(scores, target, values, weights).scores(scores)
        assert np.corrcoef(corrected[:, 0], scores[:, 0])[0, 1] > 0.9999
