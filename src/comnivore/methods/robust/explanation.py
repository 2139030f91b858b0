"""The default method's rulings and choices, in words, and the graph that explains them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from comnivore.arrays import Floats, Ints
from comnivore.discovery.discover import discover
from comnivore.discovery.result import Discovery
from comnivore.evaluation.groups import group_means
from comnivore.methods.findings import Outcome, Shortcut
from comnivore.methods.robust.choice import Choice, Goal
from comnivore.methods.robust.hearing import Case
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.task import Task
from comnivore.methods.robust.trials import Trial
from comnivore.methods.settings import Settings
from comnivore.nodes.reduction import Nodes
from comnivore.nuisances.directions import explained_variance

_TRIALS_SHOWN = 12
_NODES_SHOWN = 8
_NUISANCES_SHOWN = 3
_MOST_LEVELS = 10
_WORTH_A_MENTION = 0.4


def describe_cases(cases: Sequence[Case], y: Ints, chosen: Trial, cost: str) -> list[Shortcut]:
    """The shortcuts that were acted on, and then the suspects that the user may wonder about."""
    acted = [case for case in cases if case.acted_on]
    others = [case for case in cases if not case.acted_on and _is_notable(case, y)]
    if any(case.ruling == "unopposed" for case in acted):
        # Ordinary training is then right on nearly every row, which clears no other suspect.
        others = [case for case in others if case.ruling != "not relied on"]
    return [
        Shortcut(
            name=case.suspect.nuisance.name,
            source=case.suspect.nuisance.source,
            outcome=_outcome(case),
            strength=case.suspect.strength(y),
            reason=_reason(case, chosen, cost),
            levels=case.suspect.levels,
            words=case.suspect.nuisance.words,
        )
        for case in acted + others
    ]


def unmatched(keep: Sequence[str], suspects: Sequence[Suspect]) -> list[str]:
    """A note for each name to keep that no suspect answers to, since it may be misspelt."""
    return [
        f"Nothing called {name!r} was suspected, so keeping it changes nothing."
        for name in keep
        if not any(suspect.nuisance.answers_to(name) for suspect in suspects)
    ]


def describe_cost(task: Task, ours: Floats, ordinary: Floats) -> str:
    """What the remedies cost on rows like the training rows."""
    if task.numbers is not None:
        after, before = (np.sqrt(np.nanmean((p - task.numbers) ** 2)) for p in (ours, ordinary))
        return f"On rows like these, the error went from {before:.3g} to {after:.3g}."
    scored = ~np.isnan(ordinary[:, 0])
    after, before = (100 * (p.argmax(axis=1) == task.y)[scored].mean() for p in (ours, ordinary))
    if before - after < 0.05:
        return "That cost no accuracy on rows like these."
    return f"That cost {before - after:.1f} points of accuracy on rows like these."


def list_trials(goal: Goal, choice: Choice, ordinary: Trial) -> pd.DataFrame:
    """The chosen trial, the best of each other design, and what ordinary training would do."""
    best_of_design = {trial.design: trial for _, trial in reversed(choice.ranked)}
    others = [t for _, t in choice.ranked if t is best_of_design[t.design] and t is not choice.best]
    rows = [
        (_spell(trial), *_scores(goal, trial), trial is choice.best)
        for trial in [choice.best, *others][:_TRIALS_SHOWN]
    ]
    if goal.shortcuts:
        plain = Goal(goal.task).predictions(ordinary.scores)
        rows.append(("change nothing", *_score_predictions(goal, plain), False))
    return pd.DataFrame(rows, columns=["candidate", "overall", "worst_group", "chosen"])


def why_chosen(goal: Goal, choice: Choice, across_environments: bool) -> str:
    rows = "environments" if across_environments else "rows"
    aim = (
        "with every group counting equally and the worst one extra" if goal.balanced else "overall"
    )
    reason = f"It had the least squared error on held-out {rows}, {aim}."
    if any(map(choice.best.design.sees, goal.unopposed)):
        reason += " Leaning on the likely shortcut counted as error too."
    elif goal.unopposed:
        reason += " Only candidates that cannot see the likely shortcut took part."
    if len(choice.averaged) > 1:
        reason += f" The model is the mean of its {len(choice.averaged)} best settings."
    return reason


def explain_by_graph(
    features: Floats, nodes: Nodes, task: Task, suspects: Sequence[Suspect], settings: Settings
) -> Discovery | None:
    """How the nodes most tied to the label relate to it and to the leading suspects."""
    if not len(nodes):
        return None
    values = nodes.transform(features)
    leading = np.argsort(-explained_variance(values, task.y))[:_NODES_SHOWN]
    table = pd.DataFrame({f"node {i}": values[:, node] for i, node in enumerate(leading, 1)})
    shown = [each for each in suspects if len(each.levels.categories) <= _MOST_LEVELS]
    nuisances = {each.nuisance.name: each.levels for each in shown[:_NUISANCES_SHOWN]}
    label = (
        pd.Categorical.from_codes(task.y, task.classes) if task.numbers is None else task.numbers
    )
    return discover(
        table,
        label=pd.Series(label, name="the label"),
        nuisance=pd.DataFrame(nuisances) if nuisances else None,
        voters=settings.voters or None,
        seed=settings.seed,
    )


def _is_notable(case: Case, y: Ints) -> bool:
    """A direction that is no shortcut is just one of the things that the model reads."""
    source = case.suspect.nuisance.source
    if (
        case.ruling == "kept"
        or case.suspect.nuisance.named
        or source in ("view", "phrase", "custom")
    ):
        return True
    return source != "direction" and case.suspect.strength(y) >= _WORTH_A_MENTION


def _outcome(case: Case) -> Outcome:
    outcomes: dict[str, Outcome] = {"unopposed": "unconfirmed", "kept": "kept"}
    return outcomes.get(case.ruling, "treated" if case.acted_on else "left alone")


def _reason(case: Case, chosen: Trial, cost: str) -> str:
    fails = f"Ordinary training is right on only {case.ordinary:.0%} of the rows that go against it"
    remedy = _remedy(case.suspect, chosen)
    ruling = case.ruling
    if ruling == "unopposed":
        ruling = "named" if case.suspect.nuisance.named else "needless"
    return {
        "named": f"As you asked, {remedy}. {cost}",
        "mended": f"{fails}, so {remedy}.",
        "moves": f"Its tie to the label differs between environments, so {remedy}. {cost}",
        "needless": f"The label can be told without it, so {remedy}. {cost}",
        "essential": (
            "Left alone, since it seems to be part of what the label means: the rows that go "
            "against it stay hard even for a model that is kept from it."
        ),
        "not relied on": "Left alone, since ordinary training does about as well against it.",
        "untested": (
            "Left alone, since nothing in the data tells it from the label. The model may well "
            "rely on it: add rows that go against it."
        ),
        "kept": "Left alone, as you asked.",
    }[ruling]


def _remedy(suspect: Suspect, chosen: Trial) -> str:
    steps = []
    if not chosen.design.sees(suspect):
        steps.append("sees a view without it")
    if chosen.design.balanced:
        steps.append("gives rare groups more weight")
    if chosen.penalty:
        steps.append("is penalised for following it")
    return "the model " + " and ".join(filter(None, [", ".join(steps[:-1]), *steps[-1:]]))


def _spell(trial: Trial) -> str:
    design = trial.design
    parts = [" with ".join(design.sets), "kernel" if design.kernel else "linear"]
    parts += ["groups balanced"] * design.balanced
    parts += [f"penalty {trial.penalty:g}"] * bool(trial.penalty)
    return ", ".join([*parts, f"ridge {trial.ridge:g}"])


def _scores(goal: Goal, trial: Trial) -> tuple[float, float]:
    return _score_predictions(goal, goal.predictions(trial.scores))


def _score_predictions(goal: Goal, predictions: Floats) -> tuple[float, float]:
    """Overall and on the worst group: accuracy, or for a number the RMSE."""
    task = goal.task
    groups = goal.groups if goal.shortcuts else task.y
    if task.numbers is None:
        correct = predictions.argmax(axis=1) == task.y
        return float(correct.mean()), float(group_means(correct, groups).min())
    squares = (predictions - task.targets)[:, 0] ** 2 * task.numbers.var()
    return float(np.sqrt(squares.mean())), float(np.sqrt(group_means(squares, groups).max()))
