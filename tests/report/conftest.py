from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from comnivore.causal.fusion.reliability import Reliability
from comnivore.causal.result import Discovery, Verdict
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.model import Model
from comnivore.features.candidate_sets import CandidateSet
from comnivore.report.summary import summarise
from comnivore.settings import Settings
from comnivore.shortcuts.nuisance import Shortcut
from comnivore.training.findings import Findings
from tests.helpers import (
    unchecked_rows,
)


def make_inputs(kind, y, side, names):
    rng = np.random.default_rng(0)
    if kind == "images":
        colours = np.array([[60, 140, 60], [50, 90, 200]], dtype=np.uint8)
        return [np.tile(colours[s % 2], (40, 60, 1)) for s in side]
    if kind == "texts":
        return [f"{'Long opening. ' * 30}{names.word if s else 'Plain'} ending" for s in side]
    if kind == "table":
        return pd.DataFrame({names.shortcut: side + rng.normal(0, 0.3, len(y)), "other": y})
    return np.zeros((len(y), 3), dtype=np.float32)


def probabilities(guess, count, sure=0.8):
    return np.where(np.arange(count) == guess[:, None], sure, (1 - sure) / (count - 1))


def make_fit(kind="embeddings", *, classes=("landbird", "waterbird"), rows=400, name=None):
    """A shortcut that gives away 19 labels in 20. Ordinary training follows it; ours does not.

    `name` replaces every name that a user's data could supply.
    """
    names = SimpleNamespace(
        shortcut=name or "background", word=name or "ocean", label=name or "bird"
    )
    sides = [f"{name or 'place'} {k}" for k in range(len(classes))]
    y = np.arange(rows) % len(classes)
    against = np.arange(rows) // len(classes) % 20 == 1
    side = (y + against) % len(classes)
    site = pd.Categorical.from_codes(np.arange(rows) * 2 // rows, sides[:2])
    training = TrainingSet(
        rows=unchecked_rows(kind.removesuffix("s"), make_inputs(kind, y, side, names)),
        y=y,
        classes=tuple(classes),
        label=names.label,
        environments=pd.Series(site, name=name or "site") if kind == "table" else None,
        nuisances=pd.DataFrame(index=range(rows)),
        units=np.arange(rows),
    )
    shortcut = Shortcut(
        name=names.shortcut,
        source="feature" if kind == "table" else "view",
        outcome="treated",
        strength=0.9,
        reason=f"Rows that go against {names.shortcut} were given more weight.",
        levels=pd.Categorical.from_codes(side, sides),
        words=(names.word,),
    )
    findings = Findings(
        shortcuts=(shortcut,),
        held_out=probabilities(y, len(classes)),
        ordinary_held_out=probabilities(side, len(classes)),
        groups=pd.Categorical([f"{classes[a]}, {sides[b]}" for a, b in zip(y, side, strict=True)]),
        weights=np.where(against, 10, 10 / 19),
        tried=pd.DataFrame(
            {
                "candidate": ["change nothing", f"balance {names.shortcut}"],
                "overall": [0.95, 1.0],
                "worst_group": [0.0, 1.0],
                "chosen": [False, True],
            }
        ),
        why_chosen=f"It did best without {names.shortcut}.",
    )
    return training, findings


def make_summary(training, findings, *, settings=None, sets=None, **changes):
    model = Model.of(sets or [CandidateSet("embeddings", ("embedding",), None)], end_model=None)
    timings = {"encoding": 75.0, "discovery": 0.25}
    return summarise(training, settings or Settings(), model, replace(findings, **changes), timings)


@pytest.fixture(scope="session")
def fit():
    return make_fit


@pytest.fixture(scope="session")
def summary_of():
    return make_summary


@pytest.fixture(scope="session")
def discovery_of():
    def build(names, edges, label=None):
        """`edges` are pairs of indices. The first feature is a shortcut, the rest are causes."""
        adjacency = np.zeros((len(names), len(names)), dtype=int)
        for source, target in edges:
            adjacency[source, target] = 1
        features = [name for name in names if label not in (None, name)]
        voters = [f"{names[0]} voter {k}" for k in range(12)]
        return Discovery(
            names=tuple(names),
            adjacency=adjacency,
            edge_probability=adjacency * 0.9,
            link_probability=np.maximum(adjacency, adjacency.T) * 0.9,
            label=label,
            features=tuple(
                Verdict(name, "cause" if k else "shortcut", 0.9, f"It acts on {label}.")
                for k, name in enumerate(features)
            ),
            voters=tuple(Reliability(voter, 0.8, 0.99, np.nan, 1 / 12) for voter in voters),
            claims={voter: dict.fromkeys(features, "cause") for voter in voters},
            abstentions={"exact": f"{names[0]} is constant."},
            notes=(f"{names[0]} was set aside.",),
        )

    return build
