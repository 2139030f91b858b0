"""Which suspects are shortcuts.

A suspect is a shortcut if ordinary training fails on the rows that go against it, and a model
that is kept from it gets those rows right about as often as the rest. Where that cannot be done,
the suspect is part of what the label means: a forest's background is forest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from comnivore.arrays import Bools, Floats, Ints
from comnivore.errors import InputError
from comnivore.methods.robust.choice import Choice
from comnivore.methods.robust.groups import balancing_weights
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.trials import Bench, Design
from comnivore.nuisances.directions import explained_variance
from comnivore.nuisances.nuisance import Nuisance

_Acted = Literal["named", "mended", "moves", "needless", "unopposed"]
Ruling = Literal[_Acted, "essential", "not relied on", "untested", "kept"]
ACTED_ON = get_args(_Acted)

_MOST_TRIALS = 6
_RIDGES = (1.0, 10.0)
_PENALTY = 10.0
_LEAST_GAIN = 0.04
_STANDARD_ERRORS = 2.5
# Of ordinary training's lead over chance, this much must be regained on the rows against.
_REGAINED = 0.55
# A phrase has already been found to say nothing that the rest of its text says.
_REGAINED_WITHOUT_PHRASE = 0.4
_GAP_CLOSED = 0.43
_LEAST_GAIN_IF_MOVING = 0.15
_GIVES_LABEL_AWAY = 0.7
_APART = 0.92
_NEXT_TO_NOTHING = 0.01
_FEW_ROWS = 10


@dataclass(frozen=True)
class Case:
    """A ruling, and the held-out accuracies on the rows against the suspect that led to it."""

    suspect: Suspect
    ruling: Ruling
    ordinary: float = np.nan
    remedied: float = np.nan


def investigate(
    suspects: Sequence[Suspect],
    bench: Bench,
    plain: Choice,
    environments: pd.Series | None,
    keep: Sequence[str],
) -> list[Case]:
    """A case for each suspect, but for those that are another estimate of an earlier one."""
    task, y = bench.task.as_classes(), bench.task.y
    sites = None if environments is None else environments.cat.codes.to_numpy(np.intp)[bench.rows]
    trial = plain.best
    if bench.task.numbers is not None:
        (trial,) = bench.run(trial.design, task, [trial.ridge])
    court = _Court(bench, trial.correct(y, balancing_weights(y)), sites)
    cases = {}
    sampled = [each.take(bench.rows) for each in suspects]
    for i in sorted(range(len(suspects)), key=lambda i: court.precedence(sampled[i], keep)):
        if case := court.hear(sampled[i], keep):
            cases[i] = replace(case, suspect=replace(suspects[i], nuisance=case.suspect.nuisance))
    return [cases[i] for i in sorted(cases)]


def shortcuts_among(cases: Sequence[Case]) -> tuple[tuple[Suspect, ...], tuple[Suspect, ...]]:
    """The shortcuts with rows on both sides, and the unopposed ones."""
    acted = [case for case in cases if case.ruling in ACTED_ON]
    return (
        tuple(case.suspect for case in acted if case.ruling != "unopposed"),
        tuple(case.suspect for case in acted if case.ruling == "unopposed"),
    )


@dataclass
class _Court:
    """Hears suspects one at a time, each in the light of the shortcuts found before it."""

    bench: Bench
    ordinary: Bools
    """The rows that ordinary training gets right, with the classes balanced."""
    environments: Ints | None
    found: list[Suspect] = field(default_factory=list)
    kept: list[Suspect] = field(default_factory=list)
    trials_left: int = _MOST_TRIALS

    def precedence(self, suspect: Suspect, keep: Sequence[str]) -> tuple[float, ...]:
        """The user's word first, then what a view removes, which is the easiest to be rid of."""
        nuisance = suspect.nuisance
        settled = nuisance.named or _is_kept(nuisance, keep)
        along, against = suspect.comparison(self.bench.task.y)
        return not settled, not nuisance.absent_from, (against - along) @ self.ordinary

    def hear(self, suspect: Suspect, keep: Sequence[str]) -> Case | None:
        y = self.bench.task.y
        if _is_kept(suspect.nuisance, keep):
            self.kept.append(suspect)
            return Case(suspect, "kept")
        if not suspect.nuisance.named and any(suspect.follows(each, y) for each in self.kept):
            return None
        case = self._obey(suspect) if suspect.nuisance.named else self._weigh(suspect)
        if case.ruling not in ACTED_ON:
            return None if any(suspect.follows(each, y) for each in self.found) else case
        self.found.append(suspect)
        return case

    def _obey(self, suspect: Suspect) -> Case:
        if not self._lacks_counter_examples(suspect):
            return Case(suspect, "named")
        # With no view to remove it and no spread within a class to penalise, it is the label.
        spread = (explained_variance(suspect.values, self.bench.task.y) < 0.9999).any()
        return Case(suspect, "unopposed" if spread or suspect.nuisance.absent_from else "untested")

    def _weigh(self, suspect: Suspect) -> Case:
        y = self.bench.task.y
        unexplained = ~np.any([np.zeros(len(y), bool), *(s.against for s in self.found)], axis=0)
        along, against = suspect.comparison(y, unexplained)
        untested = self._lacks_counter_examples(suspect)
        case = Case(suspect, "untested" if untested else "not relied on")
        gap = (along - against) @ self.ordinary
        if self.trials_left and _is_clear(gap, against, ~self.ordinary):
            self.trials_left -= 1
            case = self._try_remedy(suspect, along, against)
        return case if case.ruling in ACTED_ON else self._try_on_trust(suspect) or case

    def _try_remedy(self, suspect: Suspect, along: Floats, against: Floats) -> Case:
        task, ordinary = self.bench.task.as_classes(), self.ordinary
        treated = [*self.found, suspect]
        weights = balancing_weights(task.y, treated)
        designs = {self.bench.names, *(s.nuisance.absent_from for s in treated)} - {()}
        attempts = [
            trial.correct(task.y, weights)
            for sets in sorted(designs)
            for trial in self.bench.run(
                Design(sets, balanced=True), task, _RIDGES, [0, _PENALTY], treated
            )
        ]
        remedied = max(attempts, key=lambda correct: min(along @ correct, against @ correct))
        before, after = float(against @ ordinary), float(against @ remedied)
        gain, cost = after - before, along @ ordinary - along @ remedied
        ruling: Ruling = "essential"
        if _is_clear(gain, against, remedied != ordinary):
            closes_gap = gain >= _GAP_CLOSED * (along @ ordinary - before)
            at_least = after - np.sqrt(after * (1 - after) * against @ against)
            pays = cost < gain or suspect.nuisance.source == "phrase"
            if closes_gap and pays and self._regains(at_least, along @ ordinary, suspect):
                ruling = "mended"
            elif gain > _LEAST_GAIN_IF_MOVING and self._moves(suspect):
                ruling = "moves"
        return Case(suspect, ruling, before, after)

    def _try_on_trust(self, suspect: Suspect) -> Case | None:
        """Where a suspect all but gives the label away, no rows can show ordinary training failing.

        It is still taken for a shortcut if a view that lacks it does well unaided. But if it were
        part of the label, every model would go wrong on the few rows where it misleads.
        """
        task, view = self.bench.task.as_classes(), suspect.nuisance.absent_from
        if not view or suspect.strength(task.y) < _GIVES_LABEL_AWAY:
            return None
        weights = balancing_weights(task.y)
        unaided, aided = (
            self.bench.run(design, task, _RIDGES[:1], [_PENALTY], [suspect])[0].correct(
                task.y, weights
            )
            for design in (Design(view, self.bench.suits_kernel(view)), Design(self.bench.names))
        )
        along, against = suspect.comparison(task.y)
        apart = suspect.against.sum() < _FEW_ROWS or any(
            self._lead(against @ correct) >= _APART * self._lead(along @ correct)
            for correct in (unaided, aided)
        )
        accuracy, ordinary = np.mean(weights * unaided), np.mean(weights * self.ordinary)
        if not apart or not self._regains(accuracy, ordinary, suspect):
            return None
        if suspect.nuisance.levels is not None and suspect.against.sum() >= _FEW_ROWS:
            # Its sides are known, not guessed, so those rows are true counter-examples.
            return Case(suspect, "needless")
        if suspect.nuisance.source == "view" and ordinary - accuracy > _NEXT_TO_NOTHING:
            # The masks must be missing the subject, so the view is no better than the others.
            suspect = replace(suspect, nuisance=replace(suspect.nuisance, absent_from=()))
        return Case(suspect, "unopposed")

    def _lacks_counter_examples(self, suspect: Suspect) -> bool:
        strong = suspect.strength(self.bench.task.y) >= _GIVES_LABEL_AWAY
        return bool(strong and suspect.against.sum() < _FEW_ROWS)

    def _regains(self, accuracy: float, ordinary: float, suspect: Suspect) -> bool:
        share = _REGAINED_WITHOUT_PHRASE if suspect.nuisance.source == "phrase" else _REGAINED
        return self._lead(accuracy) >= share * self._lead(ordinary)

    def _lead(self, accuracy: float) -> float:
        return float(accuracy - 1 / len(self.bench.task.classes))

    def _moves(self, suspect: Suspect) -> bool:
        return self.environments is not None and suspect.moves(self.bench.task.y, self.environments)


def _is_clear(difference: float, weights: Floats, counted: Bools) -> bool:
    """Whether a difference in accuracy is material, and beyond the chance of the rows counted."""
    return bool(difference > max(_LEAST_GAIN, _STANDARD_ERRORS * np.sqrt(weights**2 @ counted)))


def _is_kept(nuisance: Nuisance, keep: Sequence[str]) -> bool:
    """Whether `keep` has the nuisance's name or one of its words."""
    kept = [name for name in keep if nuisance.answers_to(name)]
    if kept and nuisance.named and nuisance.source != "environment":
        raise InputError(f"{kept[0]!r} is both to be kept and to be avoided. Choose one.")
    return bool(kept)
