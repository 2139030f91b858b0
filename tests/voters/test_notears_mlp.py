import numpy as np
import pandas as pd

from comnivore.voters.vote import Mark
from comnivore.voters.voting import collect_votes


def test_it_finds_and_directs_an_edge_that_correlation_misses():
    cause, noise, apart = np.random.default_rng(0).uniform(-1, 1, size=(3, 1000))
    frame = pd.DataFrame({"cause": cause, "effect": cause**2 + 0.2 * noise, "apart": apart})

    linear, network = collect_votes(frame, ["notears", "notears-mlp"])

    assert not linear.marks.any()
    assert network.marks[0, 1] == Mark.ARROW
    assert np.count_nonzero(network.marks) == 2
