"""Each decision on a suspect, as the user reads it."""

from collections.abc import Iterator, Sequence

import numpy as np

from comnivore.arrays import Floats
from comnivore.end_models.task import Task
from comnivore.pages.figures import counted, figure, listed
from comnivore.shortcuts.judging import AGAINST, Decision, Vote, are_in_favour
from comnivore.shortcuts.nuisance import Concern, Outcome, Shortcut
from comnivore.shortcuts.suspects import Suspect
from comnivore.training.trainer import Trained

_WORTH_A_MENTION = 0.4
_ROWS_TO_QUOTE = 10
_OUTCOMES: dict[str, Outcome] = {
    "named": "treated",
    "voted": "treated",
    "unopposed": "unconfirmed",
    "kept": "kept",
}
_VOTES: dict[Vote, str] = {
    "usual suspect": "is a usual suspect",
    "held-out rows": "misleads on held-out rows",
    "environments": "goes with the label differently in each environment",
}
_LEFT_ALONE = {
    "blurred": "Left alone, since its sides run into each other, as a true cause's often do.",
    "label": (
        "Left alone, since nothing tells the rows against it from the others on their side. "
        "They may be mislabelled."
    ),
    "outvoted": "Left alone, since it may well be part of what the label means.",
    "not relied on": "Left alone, since ordinary training does about as well against it.",
    "untested": (
        "Untested, since too few rows go against it. The model may well rely on it: add such rows."
    ),
    "kept": "Left alone, as you asked.",
}


def tell_decisions(
    decisions: Sequence[Decision], task: Task, ordinary: Floats, chosen: Trained, cost: str
) -> Iterator[Shortcut]:
    """Those that were acted on, and the suspects that the user may wonder about."""
    # Ordinary training is then right on nearly every row, which clears no other suspect.
    unopposed = any(each.ground == "unopposed" for each in decisions)
    for each in decisions:
        nuisance, concern = each.suspect.nuisance, _concern(each)
        unclear = unopposed and each.ground == "not relied on"
        if each.acted_on or concern or (_is_notable(each, task) and not unclear):
            yield Shortcut(
                name=nuisance.name,
                source=nuisance.source,
                outcome=_OUTCOMES.get(each.ground, "left alone"),
                strength=each.suspect.strength(task.y),
                reason=_reason(each, chosen, cost),
                levels=each.suspect.levels,
                words=nuisance.words,
                named=nuisance.named,
                concern=concern,
                failure=_failure(each.suspect, task, ordinary) if each.fails else "",
            )


def _concern(decision: Decision) -> Concern:
    """Rows that look like another class, by its name, are no sign of a shortcut."""
    suspect = decision.suspect
    if decision.ground == "untested":
        return "untested" if suspect.nuisance.named or "usual suspect" in decision.votes else ""
    is_likely = are_in_favour(decision.votes) or (
        decision.crosses and AGAINST not in decision.votes
    )
    is_doubted = decision.ground in ("blurred", "label", "outvoted") and decision.fails
    return "fails" if is_doubted and suspect.is_coherent and is_likely else ""


def _is_notable(decision: Decision, task: Task) -> bool:
    """A split that is no shortcut is just one of the things that the model reads."""
    nuisance = decision.suspect.nuisance
    if (
        decision.ground == "kept"
        or nuisance.named
        or nuisance.source in ("view", "phrase", "custom")
    ):
        return True
    return nuisance.source != "split" and decision.suspect.strength(task.y) >= _WORTH_A_MENTION


def _failure(suspect: Suspect, task: Task, ordinary: Floats) -> str:
    """Of the class whose rows against the suspect fare worst, or of all such rows."""
    if task.numbers is not None:
        errors = (ordinary - task.numbers) ** 2
        against, along = (np.sqrt(errors[r].mean()) for r in (suspect.against, ~suspect.against))
        return (
            f"Ordinary training has an error of {figure(against, 'rmse')} on the "
            f"{counted(suspect.against.sum(), 'row')} against it, and of {figure(along, 'rmse')} "
            "on the rest."
        )
    correct = ordinary.argmax(axis=1) == task.y
    cells = {f" labelled {name!r}": task.y == code for code, name in enumerate(task.classes)}
    cells = {k: rows for k, rows in cells.items() if suspect.against[rows].sum() >= _ROWS_TO_QUOTE}
    cells = cells or {"": np.ones(len(task), bool)}
    which = min(cells, key=lambda name: correct[cells[name] & suspect.against].mean())
    against, along = (correct[cells[which] & side] for side in (suspect.against, ~suspect.against))
    others = f", and on {along.mean():.0%} of the others" if len(along) else ""
    return (
        f"Of {'the' if which else 'all'} rows{which}, ordinary training is right on "
        f"{against.mean():.0%} of the {len(against):,} that go against it{others}."
    )


def _reason(decision: Decision, chosen: Trained, cost: str) -> str:
    if not decision.acted_on:
        return _LEFT_ALONE[decision.ground]
    why = "The label can be told without it, so"
    if decision.suspect.nuisance.named:
        why = "As you asked,"
    elif decision.ground == "voted":
        votes = listed([_VOTES[vote] for vote in decision.votes if vote != AGAINST])
        why = f"It {votes}, and the label can be told without it. So"
    return f"{why} {_remedy(decision.suspect, chosen)}. {cost}"


def _remedy(suspect: Suspect, chosen: Trained) -> str:
    steps = ["sees a view without it"] * (not chosen.design.sees(suspect.nuisance.absent_from))
    steps += ["gives rare groups more weight"] * chosen.design.balanced
    steps += ["has it taken out of its scores"] * chosen.design.corrected
    return f"the model {listed(steps or ['is chosen for its rare groups'])}"
