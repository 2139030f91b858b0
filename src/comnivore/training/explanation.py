"""What a fit decided and chose, in words and figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.causal.result import Discovery
from comnivore.data.training_set import TrainingSet
from comnivore.end_models.task import Task
from comnivore.evaluation.ranking import overall_and_worst, tried_table
from comnivore.settings import Settings
from comnivore.shortcuts.groups import name_groups
from comnivore.shortcuts.judging import Decision
from comnivore.shortcuts.measurements import Measurements
from comnivore.shortcuts.suspects import Suspect
from comnivore.training.estimate_checks import beats_guessing, notes_on_holding_out
from comnivore.training.findings import Findings
from comnivore.training.reasons import tell_decisions
from comnivore.training.ridge_search import closest_settings
from comnivore.training.trainer import Selection

_RIDGES_SHOWN = 11


def explain_ordinary(training: TrainingSet, measured: Measurements, chosen: Selection) -> Findings:
    """The findings of a fit that looked for no shortcut."""
    goal = chosen.goal
    groups = name_groups(goal.task, goal.balanced) if goal.balanced else training.groups
    return Findings(
        held_out=chosen.best.held_out,
        groups=groups,
        groups_given=all(
            s.nuisance.source in ("column", "other column", "environment") for s in goal.balanced
        ),
        weights=goal.weights,
        tried=tried_table(_tried(chosen, _codes(goal.task, groups))),
        why_chosen=_why_chosen(training, chosen),
        sets=measured.sets,
        leaks=measured.leaks,
        beats_guessing=beats_guessing(goal.task, chosen.best.held_out),
        units=training.units,
        notes=(*training.notes, *measured.notes, *notes_on_holding_out(training, chosen)),
    )


def explain(
    training: TrainingSet,
    settings: Settings,
    measured: Measurements,
    suspects: Sequence[Suspect],
    decisions: Sequence[Decision],
    ordinary: Selection,
    final: Selection,
    graph: Discovery | None,
) -> Findings:
    """The findings of the default method."""
    findings, task = explain_ordinary(training, measured, final), final.goal.task
    before, cost = ordinary.best.held_out, _cost(task, ordinary.best.held_out, final.best.held_out)
    tried, why = findings.tried, findings.why_chosen
    if final.goal.shortcuts or measured.ruled_out:
        scores = overall_and_worst(task.labels, before, _codes(task, findings.groups))
        tried.loc[len(tried)] = "change nothing", *scores, False
    if measured.ruled_out:
        why += f" No model could use what was dropped, however well it scores here. {cost}"
    shortcuts = [*tell_decisions(decisions, task, before, final.best, cost), *measured.settled]
    known = [name for name in settings.keep if training.rows.any_column(name) is None]
    unknown = [name for name in known if not any(s.nuisance.answers_to(name) for s in suspects)]
    notes = [
        f"Nothing called {name!r} was suspected, so keeping it changes nothing." for name in unknown
    ]
    return replace(
        findings,
        shortcuts=tuple(
            sorted(
                shortcuts,
                key=lambda each: (
                    not each.acted_on,
                    not each.failure,
                    not each.concern,
                    -each.strength,
                ),
            )
        ),
        ordinary_held_out=before,
        why_chosen=why,
        discovery=graph,
        notes=(*findings.notes, *notes),
    )


def _cost(task: Task, ordinary: Floats, ours: Floats) -> str:
    """What the remedies cost on rows like the training rows."""
    before, after = (overall_and_worst(task.labels, each, task.y)[0] for each in (ordinary, ours))
    if task.numbers is not None:
        return f"On rows like these, the error went from {before:.3g} to {after:.3g}."
    if before - after < 0.0005:
        return "That cost no accuracy on rows like these."
    return f"That cost {100 * (before - after):.1f} points of accuracy on rows like these."


def _codes(task: Task, groups: pd.Categorical | None) -> Ints:
    """Of the groups, or else of the classes."""
    return np.asarray(groups.codes) if groups is not None else task.y * (task.numbers is None)


def _tried(chosen: Selection, groups: Ints) -> Iterator[tuple[str, float, float, bool]]:
    """The models on all rows, and then the best ridge of each other design, on the sample."""
    for _, each in chosen.models.ranked:
        scores = overall_and_worst(chosen.goal.task.labels, each.held_out, groups)
        yield each.description, *scores, each is chosen.best
    sample, shown = chosen.sample_goal, {chosen.ridges.best.design}
    for _, trial in chosen.ridges.ranked:
        if trial.design not in shown and len(shown) <= _RIDGES_SHOWN:
            shown.add(trial.design)
            predictions = sample.predictions(trial.scores)
            scores = overall_and_worst(sample.task.labels, predictions, groups[chosen.trials.rows])
            yield trial.design.describe(trial.ridge), *scores, False


def _why_chosen(training: TrainingSet, chosen: Selection) -> str:
    goal, design, several = chosen.goal, chosen.best.design, len(chosen.models.ranked) > 1
    across = (chosen.sample_goal.task.folds != goal.task.folds[chosen.trials.rows]).any()
    rows = "environments" if across and not several else "rows"
    rows += "" if training.validation is None else " and the validation rows"
    aim = (
        "with every group counting equally and the worst one extra" if goal.balanced else "overall"
    )
    reason = f"It had the least squared error on held-out {rows}, {aim}."
    if goal.unopposed and not any(design.sees(s.nuisance.absent_from) for s in goal.unopposed):
        reason += " Only models that cannot see the likely shortcut took part."
    if not several and len(closest_settings(chosen.ridges)[0].ridges) > 1:
        reason += " The model is the mean of its best few settings."
    return reason
