"""A fit's findings with nothing left of any row, and no value that few units share."""

from dataclasses import replace

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.arrays import Floats
from comnivore.evaluation.scores import Evaluation
from comnivore.report.estimate import Labels
from comnivore.report.profiles import Profile
from comnivore.training.findings import Findings


def shareable_findings(findings: Findings) -> Findings:
    """Notes go too, since one may quote any cell."""
    return replace(
        findings,
        shortcuts=tuple(replace(each, levels=None) for each in findings.shortcuts),
        held_out=_as_one_row(findings.held_out),
        ordinary_held_out=_as_one_row(findings.ordinary_held_out),
        groups=None,
        weights=None,
        units=None,
        notes=(),
    )


def shareable_profile(profile: Profile, labels: Labels) -> Profile:
    """Only its counts stay. The ends of a band of numbers are the values of single rows."""
    counts, sides = profile.counts, profile.shortcut.levels
    if sides is not None:
        counts = counts.rename(columns=_stand_ins(sides, labels, "rare value"))
    if not labels.classes:
        counts = counts.set_axis([f"band {place + 1}" for place in range(len(counts))])
    return Profile(replace(profile.shortcut, levels=None), counts, (), pd.DataFrame())


def shareable_scores(
    scores: Evaluation | None, groups: pd.Categorical | None, labels: Labels
) -> Evaluation | None:
    """The same figures, with no name for a group of few units."""
    if scores is None or groups is None:
        return scores
    stand_ins = _stand_ins(groups, labels, "small group")
    names = [stand_ins.get(name, name) for name in scores.groups["name"]]
    return replace(scores, groups=scores.groups.assign(name=names))


def _stand_ins(values: pd.Categorical, labels: Labels, noun: str) -> dict[str, str]:
    units = pd.Series(labels.units).groupby(values, observed=False).nunique()
    rare = units.index[units < limits.FEWEST_UNITS]
    return {str(name): f"({noun} {number})" for number, name in enumerate(rare, 1)}


def _as_one_row(predictions: Floats | None) -> Floats | None:
    """Their sum of squares still tells whether two models are the same one."""
    return None if predictions is None else np.nansum(predictions**2, axis=0, keepdims=True)
