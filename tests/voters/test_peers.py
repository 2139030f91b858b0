"""At equal settings, the voters must agree with another library's."""

import pytest

from benchmarks.peer_voters import MATCHES
from benchmarks.simulated_graphs import simulate
from comnivore.voters.voting import collect_votes


def both(name, frame):
    return collect_votes(frame, [MATCHES[name].voter])[0].marks, MATCHES[name].peer(frame)


@pytest.mark.parametrize("name", ["ges", "exact"])
@pytest.mark.parametrize("seed", range(5))
def test_searches_by_score_find_the_same_class(name, seed):
    ours, theirs = both(name, simulate(9, 500, degree=3, seed=seed).frame)

    assert (ours == theirs).all()


@pytest.mark.parametrize("seed", range(5))
def test_pc_finds_the_same_edges(seed):
    ours, theirs = both("pc", simulate(12, 500, degree=3, seed=seed).frame)

    assert ((ours != 0) == (theirs != 0)).all()
