"""The estimates that the rule for dropping rests on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from comnivore.voters.invariance.as_cause import fit_as_cause
from comnivore.voters.invariance.as_effect import fit_as_effect
from comnivore.voters.invariance.estimates import Estimates
from comnivore.voters.invariance.regression import regress
from comnivore.voters.invariance.sample import Environments, Sample, whitener
from comnivore.voters.invariance.ties import find_ties

seeds = st.integers(0, 2**32 - 1)
SITE = np.repeat([0, 1, 2], 2000)


def one_column(x, y, site=SITE, units=None):
    """A sample of one standardised column, and its tie."""
    classes = 2 if y.dtype.kind == "i" else 0
    units = np.arange(len(y)) if units is None else units
    cells = stats.zscore(x)[:, None]
    sample = Sample(
        cells, frozenset(), y if classes else stats.zscore(y), classes, Environments(site), units
    )
    (tie,) = find_ties(sample)
    return sample, tie


def as_effect(x, y, **options):
    return fit_as_effect(*one_column(x, y, **options), [])


def test_p_values_are_uniform_when_nothing_moves():
    rng, site = np.random.default_rng(0), np.repeat([0, 1, 2], 150)
    p_values = []
    for _ in range(200):
        y = rng.integers(2, size=len(site))
        p_values.append(as_effect(rng.normal(2 * y), y, site=site).slope.p_value)
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_the_spread_leaves_out_what_noise_accounts_for():
    rng = np.random.default_rng(0)
    noisy = Estimates(rng.normal(0, 2, 5000) + rng.normal(size=5000), np.ones(5000))
    assert noisy.spread == pytest.approx(2, rel=0.05)


@given(seeds, st.floats(0.01, 100))
def test_a_move_lies_between_0_and_1_and_has_no_unit(seed, unit):
    rng = np.random.default_rng(seed)
    values, variances = rng.normal(1, 1, 4), rng.uniform(0.01, 0.2, 4)
    first, second = Estimates(values, variances), Estimates(-unit * values, unit**2 * variances)
    assert 0 <= first.move <= 1
    assert (second.move, second.p_value) == pytest.approx((first.move, first.p_value))


@given(seeds)
def test_an_effect_s_slopes_are_recovered(seed):
    rng = np.random.default_rng(seed)
    y, slopes = rng.integers(2, size=len(SITE)), rng.uniform(1, 3, 3)
    x = rng.normal(slopes[SITE] * y + rng.normal(size=3)[SITE])
    np.testing.assert_allclose(as_effect(x, y).slope.values * x.std(), slopes, atol=0.2)


@given(seeds)
def test_the_coupling_is_the_log_odds_ratio_however_a_cause_shifts_and_stretches(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(rng.uniform(-0.5, 0.5, 3)[SITE], np.array([0.7, 1, 1.5])[SITE])
    y = (rng.random(len(x)) < expit(x)).astype(int)
    np.testing.assert_allclose(as_effect(x, y).coupling.values / x.std(), 1, atol=0.3)


@given(seeds)
def test_the_coupling_holds_when_the_base_rate_moves(seed):
    rng = np.random.default_rng(seed)
    y = (rng.random(len(SITE)) < rng.uniform(0.15, 0.85, 3)[SITE]).astype(int)
    fit = as_effect(rng.normal(2 * y), y)
    assert max(fit.coupling.move, fit.shift) < 0.07


def test_copies_within_a_unit_add_no_evidence():
    rng, site = np.random.default_rng(0), np.repeat([0, 1, 2], 300)
    y = rng.integers(2, size=len(site))
    x, copies = rng.normal(2 * y), np.repeat(np.arange(len(y)), 10)
    alone = as_effect(x, y, site=site).slope
    copied = as_effect(x[copies], y[copies], site=site[copies], units=copies).slope
    np.testing.assert_allclose(copied.variances, alone.variances, rtol=0.25)


@pytest.mark.parametrize(("curved", "share"), [(True, 0), (False, 1)])
def test_one_law_explains_the_slopes_of_a_curved_cause_but_not_of_a_moving_one(curved, share):
    rng = np.random.default_rng(0)
    x = rng.normal(SITE)
    sample, tie = one_column(x, rng.normal(x**2 / 2 if curved else SITE * x))
    fit = fit_as_cause(sample, tie, [], np.ones(len(x), bool), np.ones(3))
    assert fit.share == pytest.approx(share, abs=0.1)


@given(seeds)
def test_logistic_regression_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    terms = rng.normal(size=(300, 3))
    y = (rng.random(300) < expit(terms @ [1, -2, 0])).astype(float)
    theirs = LogisticRegression(fit_intercept=False).fit(terms, y).coef_[0]
    np.testing.assert_allclose(regress(terms, y, True, 1.0).coefficients, theirs, atol=0.03)


@given(seeds)
def test_whitening_drops_collinear_terms(seed):
    rng = np.random.default_rng(seed)
    terms = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 5))
    terms -= terms.mean(axis=0)
    white = terms @ whitener(terms)
    np.testing.assert_allclose(white.T @ white / 200, np.eye(3), atol=1e-6)
