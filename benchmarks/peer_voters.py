"""Each voter beside the fastest other library that has it, both at that library's settings."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from comnivore.voters.blankets import IAMB, GrowShrink, InterIAMB
from comnivore.voters.exact import ExactSearch
from comnivore.voters.fci import FCI
from comnivore.voters.ges import GES
from comnivore.voters.graph import equivalence_class, marks_from_adjacency
from comnivore.voters.notears import Notears
from comnivore.voters.notears_mlp import NotearsMLP
from comnivore.voters.pc import PC
from comnivore.voters.registry import GraphVoter

_TEST = {"alpha": 0.05, "min_effect": 0}
_BIC = {"score_func": "local_score_BIC"}


@dataclass(frozen=True)
class Match:
    voter: GraphVoter
    library: str
    peer: Callable
    """From a data frame to end marks."""


def _andrey(name, **settings):
    def run(frame):
        import andrey

        with warnings.catch_warnings(action="ignore", category=andrey.AndreyWarning):
            graph = getattr(andrey, name)(frame.to_numpy(), **settings).structure
        marks = graph.to_numpy().T
        return equivalence_class(marks == 2) if graph.kind == "dag" else marks

    return "andrey-core", run


def _bnlearn(name):
    def run(frame):
        import pybnlearn

        with warnings.catch_warnings(action="ignore"):
            arcs = getattr(pybnlearn, name)(frame, test="zf").arcs
        adjacency = np.zeros((frame.shape[1],) * 2)
        for tail, head in arcs:
            adjacency[frame.columns.get_loc(tail), frame.columns.get_loc(head)] = 1
        return marks_from_adjacency(adjacency)

    return "bnlearn-port", run


def _castle(name, as_marks):
    def run(frame):
        from castle import algorithms

        model = getattr(algorithms, name)()
        # Units would give this peer the causal order of simulated data; no voter sees them.
        model.learn(((frame - frame.mean()) / frame.std(ddof=0)).to_numpy(copy=True))
        return as_marks(np.asarray(model.causal_matrix))

    return "gCastle", run


MATCHES = {
    match.voter.name: match
    for match in [
        Match(PC(**_TEST), *_andrey("pc")),
        Match(FCI(**_TEST), *_andrey("fci")),
        Match(GES(min_effect=0), *_andrey("ges", max_parents=64, **_BIC)),
        Match(GrowShrink(**_TEST), *_bnlearn("gs")),
        Match(IAMB(**_TEST), *_bnlearn("iamb")),
        Match(InterIAMB(**_TEST), *_bnlearn("inter_iamb")),
        Match(ExactSearch(min_effect=0), *_andrey("exact_search", **_BIC)),
        Match(Notears(l1=0.1, threshold=0.3), *_castle("Notears", equivalence_class)),
        Match(
            NotearsMLP(l1=0.01, l2=0.01, threshold=0.3),
            *_castle("NotearsNonlinear", marks_from_adjacency),
        ),
    ]
}
