"""Whether one suspect is a shortcut.

It is if ordinary training leans on it, and a model that is kept from it gets the rows that go
against it right about as often as the rest. Where that cannot be done, the suspect is part of what
the label means: a forest's background is forest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, SupportsFloat, get_args

import numpy as np

from comnivore.arrays import Bools, Floats, Ints
from comnivore.methods.robust.groups import balancing_weights
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.trials import Bench, Design, Trial
from comnivore.nuisances.directions import explained_variance

_Acted = Literal["named", "mended", "moves", "needless", "unopposed"]
Ruling = Literal[_Acted, "essential", "not relied on", "untested", "kept"]

_MOST_REMEDIES = 6
_RIDGE = 1.0
_HEAVY_RIDGE = 10.0
_PENALTY = 10.0
_LEAST_GAIN = 0.04
_STANDARD_ERRORS = 2.0
_GAP_CLOSED = 0.43
# Of ordinary training's lead over chance, this much must be regained on the rows against.
_REGAINED = 0.55
# A phrase has already been found to say nothing that the rest of its text says.
_REGAINED_WITHOUT_PHRASE = 0.4
_LEAST_GAIN_IF_MOVING = 0.15
_GIVES_LABEL_AWAY = 0.7
_LEAST_LEANING = 0.08
# The lead over chance on the rows against, as a share of that on the rows along.
_NO_HARDER = 0.92
_NEXT_TO_NOTHING = 0.01
_FEW_ROWS = 10


@dataclass(frozen=True)
class Case:
    """A ruling on a suspect."""

    suspect: Suspect
    ruling: Ruling
    ordinary: float = np.nan
    """Where it was mended: ordinary training's held-out accuracy on the rows against it."""

    @property
    def acted_on(self) -> bool:
        return self.ruling in get_args(_Acted)


class Court:
    """Rules on suspects from held-out rows, each in the light of the shortcuts found before it."""

    def __init__(self, bench: Bench, plain: Trial, environments: Ints | None) -> None:
        self._bench, self._task, self._y = bench, bench.task.as_classes(), bench.task.y
        self._design, self._environments = plain.design, environments
        self._ridges = plain.ridge, _HEAVY_RIDGE
        if bench.task.numbers is not None:
            (plain,) = bench.run(plain.design, self._task, [plain.ridge])
        self.ordinary = plain.correct(self._y, balancing_weights(self._y))
        self._remedies: dict[tuple[int, ...], list[Bools]] = {(): [self.ordinary]}

    def hear(self, suspect: Suspect, found: Sequence[Suspect]) -> Case:
        if suspect.nuisance.named:
            return self._obey(suspect)
        case = Case(suspect, "not relied on")
        if len(self._remedies) <= _MOST_REMEDIES:
            case = self._by_accuracy(suspect, found, [suspect])
        opposed = self._is_opposed(suspect)
        if (case.acted_on and opposed) or suspect.strength(self._y) < _GIVES_LABEL_AWAY:
            return case
        if opposed and self._is_needless(suspect, found):
            return Case(suspect, "needless")
        if suspect.nuisance.absent_from and (by_view := self._by_view(suspect)):
            return by_view
        untested = not case.acted_on and suspect.against.sum() < _FEW_ROWS
        return Case(suspect, "untested") if untested else case

    def hear_together(self, pair: Sequence[Suspect], found: Sequence[Suspect]) -> list[Case]:
        """Two shortcuts can cover for each other: kept from one, a model turns to the other."""
        return [self._by_accuracy(suspect, found, pair) for suspect in pair]

    def _sides(self, suspect: Suspect, found: Sequence[Suspect]) -> tuple[Floats, Floats]:
        explained = np.any([np.zeros(len(self._y), bool), *(s.against for s in found)], axis=0)
        return suspect.comparison(self._y, ~explained)

    def _obey(self, suspect: Suspect) -> Case:
        if suspect.against.sum() >= _FEW_ROWS or suspect.strength(self._y) < _GIVES_LABEL_AWAY:
            return Case(suspect, "named")
        # With no view to remove it and no spread within a class to penalise, it is the label.
        spread = (explained_variance(suspect.values, self._y) < 0.9999).any()
        return Case(suspect, "unopposed" if spread or suspect.nuisance.absent_from else "untested")

    def _by_accuracy(
        self, suspect: Suspect, found: Sequence[Suspect], added: Sequence[Suspect]
    ) -> Case:
        """Whether the model so far fails against it, and treating `added` mends that."""
        along, against = self._sides(suspect, found)
        so_far = self._remedied(found, along, against) if suspect.sure else self.ordinary
        usual, before = float(along @ so_far), float(against @ so_far)
        if not _is_clear(usual - before, against, ~so_far):
            return Case(suspect, "not relied on")
        remedied = self._remedied([*found, *added], along, against)
        after = float(against @ remedied)
        gain, cost = after - before, usual - along @ remedied
        if not _is_clear(gain, against, remedied != so_far):
            return Case(suspect, "essential")
        at_least = after - np.sqrt(abs(after * (1 - after)) * against @ against)
        pays = cost < gain or suspect.nuisance.source == "phrase"
        closes_gap = gain >= _GAP_CLOSED * (usual - before)
        if pays and closes_gap and self._regains(at_least, usual, suspect):
            return Case(suspect, "mended", float(against @ self.ordinary))
        moves = self._environments is not None and suspect.moves(self._y, self._environments)
        return Case(suspect, "moves" if moves and gain > _LEAST_GAIN_IF_MOVING else "essential")

    def _is_needless(self, suspect: Suspect, found: Sequence[Suspect]) -> bool:
        """Whether ordinary training leans on it, though a model can do without it for free.

        Beside another shortcut, only the handful of rows against both would show a failure.
        """
        if any(suspect.follows(each, self._y) for each in found):
            return False
        if suspect.leaning(self._linear_scores, self._y) < _LEAST_LEANING:
            return False
        along, against = self._sides(suspect, found)
        before, after = (self._remedied(s, along, against) for s in (found, [*found, suspect]))
        free = along @ before - along @ after <= _NEXT_TO_NOTHING
        return bool(free) and self._is_no_harder(after, along, against)

    def _by_view(self, suspect: Suspect) -> Case | None:
        """Where a suspect all but gives the label away, no rows may show ordinary training failing.

        It is still taken for a shortcut if a view that lacks it does well unaided. But if it were
        part of the label, every model would go wrong on the few rows where it misleads.
        """
        view, weights = suspect.nuisance.absent_from, balancing_weights(self._y)
        unaided, aided = (
            trial.correct(self._y, weights)
            for design in (Design(view, self._bench.suits_kernel(view)), Design(self._bench.names))
            for trial in self._bench.run(design, self._task, [_RIDGE], [_PENALTY], [suspect])
        )
        apart = suspect.against.sum() < _FEW_ROWS or any(
            self._is_no_harder(each, *suspect.comparison(self._y)) for each in (unaided, aided)
        )
        accuracy, ordinary = np.mean(weights * unaided), np.mean(weights * self.ordinary)
        if not apart or not self._regains(accuracy, ordinary, suspect):
            return None
        if self._is_opposed(suspect):
            return Case(suspect, "needless")
        if suspect.nuisance.source == "view" and ordinary - accuracy > _NEXT_TO_NOTHING:
            # The masks must be missing the subject, so the view is no better than the others.
            suspect = replace(suspect, nuisance=replace(suspect.nuisance, absent_from=()))
        return Case(suspect, "unopposed")

    def _remedied(self, treated: Sequence[Suspect], along: Floats, against: Floats) -> Bools:
        """The rows that the best of a few models, kept from all the `treated`, gets right."""
        if (key := tuple(map(id, treated))) not in self._remedies:
            weights = balancing_weights(self._y, treated)
            options = {self._bench.names, *(each.nuisance.absent_from for each in treated)} - {()}
            kernels = {
                sets: self._design.kernel and self._bench.suits_kernel(sets) for sets in options
            }
            self._remedies[key] = [
                trial.correct(self._y, weights)
                for sets in sorted(options)
                for trial in self._bench.run(
                    Design(sets, kernels[sets], True),
                    self._task,
                    self._ridges,
                    [0, _PENALTY],
                    treated,
                )
            ]
        return max(self._remedies[key], key=lambda each: min(along @ each, against @ each))

    @cached_property
    def _linear_scores(self) -> Floats:
        return self._bench.run(Design(self._design.sets), self._task, [_RIDGE])[0].scores

    def _is_opposed(self, suspect: Suspect) -> bool:
        return suspect.sure and bool(suspect.against.sum() >= _FEW_ROWS)

    def _is_no_harder(self, correct: Bools, along: Floats, against: Floats) -> bool:
        return self._lead(against @ correct) >= _NO_HARDER * self._lead(along @ correct)

    def _regains(self, accuracy: SupportsFloat, ordinary: SupportsFloat, suspect: Suspect) -> bool:
        share = _REGAINED_WITHOUT_PHRASE if suspect.nuisance.source == "phrase" else _REGAINED
        return self._lead(accuracy) >= share * self._lead(ordinary)

    def _lead(self, accuracy: SupportsFloat) -> float:
        return float(accuracy) - 1 / len(self._task.classes)


def _is_clear(difference: float, weights: Floats, counted: Bools) -> bool:
    """Whether a difference in accuracy is material, and beyond the chance of the rows counted."""
    return bool(difference > max(_LEAST_GAIN, _STANDARD_ERRORS * math.sqrt(weights**2 @ counted)))
