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
from comnivore.data.groups import group_means
from comnivore.end_models.calibration import calibrate, log_probabilities
from comnivore.end_models.trials import Design, RidgeTrials, Trial
from comnivore.features.statistics import explained_variance
from comnivore.shortcuts.groups import balancing_weights, remedy_for
from comnivore.shortcuts.suspects import Suspect

_Acted = Literal["named", "relied on", "moves", "needless", "unopposed"]
Ground = Literal[_Acted, "essential", "not relied on", "untested", "kept"]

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
class Decision:
    """What is done about a suspect, and on what ground."""

    suspect: Suspect
    ground: Ground
    ordinary: float = np.nan
    """Where it is relied on: ordinary training's held-out accuracy on the rows against it."""

    @property
    def acted_on(self) -> bool:
        return self.ground in get_args(_Acted)


class Rules:
    """Decides on each suspect from held-out rows, given the shortcuts found before it."""

    def __init__(
        self, held_out: Floats, trials: RidgeTrials, probe: Trial | None, environments: Ints | None
    ) -> None:
        self._trials, self._task, self._y = trials, trials.task.as_classes(), trials.task.y
        self._design = probe.design if probe else Design(trials.names)
        self._ridges = probe.ridge if probe else _RIDGE, _HEAVY_RIDGE
        self._environments = environments
        # A value points to the band of the label whose mean it is nearest to.
        scores = log_probabilities(held_out)
        if trials.task.numbers is not None:
            means = group_means(trials.task.targets[:, 0], self._y)
            scores = trials.task.targets_for(held_out) * means
        self._scores = scores if probe is None else None
        self.ordinary = self._correct(scores, balancing_weights(self._y))
        self._remedies: dict[tuple[int, ...], list[Bools]] = {(): [self.ordinary]}

    def decide(self, suspect: Suspect, found: Sequence[Suspect]) -> Decision:
        if suspect.nuisance.named:
            return self._as_named(suspect)
        decision = Decision(suspect, "not relied on")
        if len(self._remedies) <= _MOST_REMEDIES:
            decision = self._by_accuracy(suspect, found, [suspect])
        opposed = self._is_opposed(suspect)
        if (decision.acted_on and opposed) or suspect.strength(self._y) < _GIVES_LABEL_AWAY:
            return decision
        if opposed and self._is_needless(suspect, found):
            return Decision(suspect, "needless")
        if suspect.nuisance.absent_from and (by_view := self._by_view(suspect)):
            return by_view
        untested = not decision.acted_on and suspect.against.sum() < _FEW_ROWS
        return Decision(suspect, "untested") if untested else decision

    def decide_together(self, pair: Sequence[Suspect], found: Sequence[Suspect]) -> list[Decision]:
        """Two shortcuts can cover for each other: kept from one, a model turns to the other."""
        return [self._by_accuracy(suspect, found, pair) for suspect in pair]

    def _sides(self, suspect: Suspect, found: Sequence[Suspect]) -> tuple[Floats, Floats]:
        explained = np.any([np.zeros(len(self._y), bool), *(s.against for s in found)], axis=0)
        return suspect.comparison(self._y, ~explained)

    def _as_named(self, suspect: Suspect) -> Decision:
        if suspect.against.sum() >= _FEW_ROWS or suspect.strength(self._y) < _GIVES_LABEL_AWAY:
            return Decision(suspect, "named")
        # With no view to remove it and no spread within a class to penalise, it is the label.
        spread = (explained_variance(suspect.values, self._y) < 0.9999).any()
        return Decision(
            suspect, "unopposed" if spread or suspect.nuisance.absent_from else "untested"
        )

    def _by_accuracy(
        self, suspect: Suspect, found: Sequence[Suspect], added: Sequence[Suspect]
    ) -> Decision:
        """Whether the model so far fails against it, and treating `added` ends that."""
        along, against = self._sides(suspect, found)
        so_far = self._remedied(found, along, against) if suspect.sure else self.ordinary
        usual, before = float(along @ so_far), float(against @ so_far)
        if not _is_clear(usual - before, against, ~so_far):
            return Decision(suspect, "not relied on")
        remedied = self._remedied([*found, *added], along, against)
        after = float(against @ remedied)
        gain, cost = after - before, usual - along @ remedied
        if not _is_clear(gain, against, remedied != so_far):
            return Decision(suspect, "essential")
        at_least = after - np.sqrt(abs(after * (1 - after)) * against @ against)
        pays = cost < gain or suspect.nuisance.source == "phrase"
        closes_gap = gain >= _GAP_CLOSED * (usual - before)
        if pays and closes_gap and self._regains(at_least, usual, suspect):
            return Decision(suspect, "relied on", float(against @ self.ordinary))
        sites = None if suspect.nuisance.may_move else self._environments
        moves = sites is not None and suspect.moves(self._y, sites)
        return Decision(suspect, "moves" if moves and gain > _LEAST_GAIN_IF_MOVING else "essential")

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

    def _by_view(self, suspect: Suspect) -> Decision | None:
        """Where a suspect all but gives the label away, no rows may show ordinary training failing.

        It is still taken for a shortcut if a view that lacks it does well unaided. But if it were
        part of the label, every model would go wrong on the few rows where it misleads.
        """
        own, view = self._sets_for([suspect])
        weights = balancing_weights(self._y)
        unaided, aided = (
            self._correct(trial.scores, weights)
            for design in (
                Design(view, self._trials.suits_kernel(view)),
                Design(own),
            )
            for trial in self._trials.run(
                design, self._task, [_RIDGE], [_PENALTY], remedy_for(self._y, [suspect])
            )
        )
        apart = suspect.against.sum() < _FEW_ROWS or any(
            self._is_no_harder(each, *suspect.comparison(self._y)) for each in (unaided, aided)
        )
        accuracy, ordinary = np.mean(weights * unaided), np.mean(weights * self.ordinary)
        if not apart or not self._regains(accuracy, ordinary, suspect):
            return None
        if self._is_opposed(suspect):
            return Decision(suspect, "needless")
        if suspect.nuisance.source == "view" and ordinary - accuracy > _NEXT_TO_NOTHING:
            # The masks must be missing the subject, so the view is no better than the others.
            suspect = replace(suspect, nuisance=replace(suspect.nuisance, absent_from=()))
        return Decision(suspect, "unopposed")

    def _remedied(self, treated: Sequence[Suspect], along: Floats, against: Floats) -> Bools:
        """The rows that the best of a few models, kept from all the `treated`, gets right."""
        if (key := tuple(map(id, treated))) not in self._remedies:
            weights = balancing_weights(self._y, treated)
            options = set(self._sets_for(treated)) - {()}
            kernels = {
                sets: self._design.kernel and self._trials.suits_kernel(sets) for sets in options
            }
            self._remedies[key] = [
                self._correct(trial.scores, weights)
                for sets in sorted(options)
                for trial in self._trials.run(
                    Design(sets, kernels[sets], True),
                    self._task,
                    self._ridges,
                    [0, _PENALTY],
                    remedy_for(self._y, treated),
                )
            ]
        return max(self._remedies[key], key=lambda each: min(along @ each, against @ each))

    def _sets_for(self, suspects: Sequence[Suspect]) -> list[tuple[str, ...]]:
        """The sets of the suspects' own parts, and then those of them that lack each suspect.

        Another part could stand in for any true cause, and make it look like a shortcut.
        """
        every = self._trials.names
        wanted = {name for each in suspects for name in each.nuisance.own_sets or every}
        groups = [every, *(each.nuisance.absent_from for each in suspects)]
        return [tuple(name for name in names if name in wanted) for names in groups]

    def _correct(self, scores: Floats, weights: Floats) -> Bools:
        """The rows that are right, once the scores are calibrated for the mix of `weights`."""
        probabilities = calibrate(scores, self._y, weights).probabilities(scores)
        return np.asarray(probabilities.argmax(axis=1) == self._y)

    @cached_property
    def _linear_scores(self) -> Floats:
        """A kernel hides a leaning more than it cures it, so a linear probe stands in for one."""
        if self._scores is not None:
            return self._scores
        return self._trials.run(Design(self._design.sets), self._task, [_RIDGE])[0].scores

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
