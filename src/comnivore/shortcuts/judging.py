"""Which suspects are shortcuts. They are taken one at a time, so that none counts twice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from comnivore.arrays import Floats, Ints
from comnivore.end_models.trials import RidgeTrials, Trial
from comnivore.errors import InputError
from comnivore.shortcuts.nuisance import Nuisance
from comnivore.shortcuts.rules import Decision, Rules
from comnivore.shortcuts.suspects import Suspect


def judge_suspects(
    suspects: Sequence[Suspect],
    held_out: Floats,
    trials: RidgeTrials,
    probe: Trial | None = None,
    environments: Ints | None = None,
    keep: Sequence[str] = (),
) -> list[Decision]:
    """A decision on each suspect, but for those that are another estimate of an earlier one.

    `held_out` has any model's probabilities, or values, for `trials.rows`, on which it was not
    trained. What can be done without a suspect is measured by ridge regressions like `probe`.
    """
    sites = None if environments is None else environments[trials.rows]
    rules, y = Rules(held_out, trials, probe, sites), trials.task.y
    sampled = [each.take(trials.rows) for each in suspects]

    def precedence(suspect: Suspect) -> tuple[float, ...]:
        """The user's word first, then their measures and what a view removes, then the worst."""
        nuisance, (along, against) = suspect.nuisance, suspect.comparison(y)
        settled = nuisance.named or _is_kept(nuisance, keep)
        favoured = bool(nuisance.absent_from) or nuisance.source == "custom"
        return not settled, not favoured, float((against - along) @ rules.ordinary)

    decisions: dict[int, Decision] = {}
    for place, suspect in sorted(enumerate(sampled), key=lambda each: precedence(each[1])):
        kept = [decision.suspect for decision in decisions.values() if decision.ground == "kept"]
        if _is_kept(suspect.nuisance, keep):
            decisions[place] = Decision(suspect, "kept")
        elif not _repeats(suspect, kept, y):
            decisions[place] = rules.decide(suspect, _found(decisions))
    if pair := _likeliest_pair(decisions, y):
        together = rules.decide_together([sampled[place] for place in pair], _found(decisions))
        if all(decision.acted_on for decision in together):
            decisions.update(zip(pair, together, strict=True))
    return [
        replace(decision, suspect=replace(suspects[place], nuisance=decision.suspect.nuisance))
        for place, decision in sorted(decisions.items())
        if decision.acted_on
        or decision.ground == "kept"
        or not _repeats(decision.suspect, _found(decisions), y)
    ]


def shortcuts_among(
    decisions: Sequence[Decision],
) -> tuple[tuple[Suspect, ...], tuple[Suspect, ...]]:
    """The shortcuts with rows on both sides, and the unopposed ones."""
    return (
        tuple(
            decision.suspect
            for decision in decisions
            if decision.acted_on and decision.ground != "unopposed"
        ),
        tuple(decision.suspect for decision in decisions if decision.ground == "unopposed"),
    )


def _found(decisions: Mapping[int, Decision]) -> list[Suspect]:
    return [decision.suspect for decision in decisions.values() if decision.acted_on]


def _repeats(suspect: Suspect, others: Sequence[Suspect], y: Ints) -> bool:
    return not suspect.nuisance.named and any(suspect.follows(other, y) for other in others)


def _likeliest_pair(decisions: Mapping[int, Decision], y: Ints) -> tuple[int, int] | None:
    """The first two distinct suspects that ordinary training fails on, and no remedy helped."""
    unhelped = {
        place: decision.suspect
        for place, decision in decisions.items()
        if decision.ground == "essential"
        and decision.suspect.sure
        and not _repeats(decision.suspect, _found(decisions), y)
    }
    pairs = combinations(unhelped, 2)
    return next(((a, b) for a, b in pairs if not unhelped[b].follows(unhelped[a], y)), None)


def _is_kept(nuisance: Nuisance, keep: Sequence[str]) -> bool:
    kept = [name for name in keep if nuisance.answers_to(name)]
    if kept and nuisance.named and nuisance.source != "environment":
        raise InputError(f"{kept[0]!r} is both to be kept and to be avoided. Choose one.")
    return bool(kept)
