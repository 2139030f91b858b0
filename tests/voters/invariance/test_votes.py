import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from comnivore.voters.vote import Mark
from comnivore.voters.voting import collect_votes

SITE = pd.Series(np.repeat([0, 1, 2], 1000), name="site")


def table(classify=False, shift=1.0, own_shift=0.0):
    rng, site = np.random.default_rng(0), SITE.to_numpy()
    cause = rng.normal(shift * (site - 1))
    drive = 2 * cause + own_shift * site**2
    label = (rng.random(len(site)) < expit(drive)).astype(int) if classify else rng.normal(drive)
    effect, noise = rng.normal((1 + site) * label), rng.normal(size=len(site))
    return pd.DataFrame({"cause": cause, "effect": effect, "noise": noise, "label": label})


def vote(voter, frame):
    (only,) = collect_votes(frame, [voter], environments=SITE, label="label", seed=0)
    return only


@pytest.mark.parametrize("classify", [True, False])
def test_icp_finds_a_cause_that_environments_disturb_and_no_effect(classify):
    marks = vote("icp", table(classify)).marks
    assert np.argwhere(marks == Mark.ARROW).tolist() == [[0, 3]]


def test_icp_abstains_when_no_cause_is_disturbed():
    assert "disturb no cause" in vote("icp", table(shift=0)).abstention


def test_icp_abstains_when_environments_act_on_the_label():
    assert "no set of features" in vote("icp", table(own_shift=1)).abstention


@pytest.mark.parametrize("classify", [True, False])
def test_the_mechanism_test_speaks_of_the_features_that_go_with_the_label(classify):
    np.testing.assert_array_equal(vote("mechanism", table(classify)).moves, [0, 1, np.nan, np.nan])
