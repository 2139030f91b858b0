"""What held-out rows say about a suspect."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from comnivore.arrays import Bools, Floats, Ints
from comnivore.data.groups import group_means
from comnivore.end_models.calibration import calibrate, log_probabilities
from comnivore.end_models.correction import fit_correction
from comnivore.end_models.trials import Design, Remedy, RidgeTrials
from comnivore.shortcuts.groups import balancing_weights
from comnivore.shortcuts.suspects import Suspect

# A difference in accuracy, or in area under the curve, must be beyond chance and this large.
_STANDARD_ERRORS, _LEAST_GAP = 2.0, 0.1
_LEAST_LEANING = 0.04
_RIDGE = 2.0


class Evidence:
    """Of any model's held-out predictions for `trials.rows`, and of ridge regressions beside it."""

    def __init__(self, held_out: Floats, trials: RidgeTrials, suspects: Sequence[Suspect]) -> None:
        self._trials, self._task, self._y = trials, trials.task.as_classes(), trials.task.y
        self._suspects, self._fits = suspects, dict[tuple[str, ...], Floats]()
        self._scores = log_probabilities(held_out)
        if trials.task.numbers is not None:
            # A value points to the band of the label whose mean it is nearest to.
            means = group_means(trials.task.targets[:, 0], self._y)
            self._scores = trials.task.targets_for(held_out) * means
        self._scores = self._scores - self._scores.mean(axis=1, keepdims=True)

    @cached_property
    def correct(self) -> Bools:
        """The rows that the model gets right, with its classes evened out."""
        return self._correct(self._scores)

    def fails_against(self, suspect: Suspect, found: Sequence[Suspect] = ()) -> bool:
        """Whether the model does worse against it, on rows that go along with all the `found`."""
        explained = np.any([np.zeros(len(self._y), bool), *(s.against for s in found)], axis=0)
        return _is_worse(self.correct, *suspect.comparison(self._y, ~explained))

    def leans_on(self, suspect: Suspect, found: Sequence[Suspect]) -> bool:
        """Beside another shortcut, a model may lean on it and still be right nearly always."""
        return self.fails_against(suspect, found) or (
            suspect.leaning(self._scores, self._y, found) > _LEAST_LEANING
        )

    def is_misled(self, suspect: Suspect) -> bool:
        """Whether the model is worse than guessing against it."""
        against = suspect.comparison(self._y)[1]
        return bool(against.any() and against @ self.correct < 1 / len(self._task.classes))

    def signal_without(self, suspect: Suspect, found: Sequence[Suspect]) -> float:
        """From 0 to 1, how well rows against it can be told from the others on their side.

        At 0 the split is the label itself, and those rows may be mislabelled.
        """
        options = {self._sets_of(suspect), self._view_of(suspect)} - {()}
        return max(self._signal(suspect, self._without([*found, suspect], s)) for s in options)

    def view_stands_alone(self, suspect: Suspect) -> bool:
        """Whether the sets that lack it tell the label, and as well where it is misread.

        Were it part of what the label means, the rows that it gets wrong would be hard for all.
        """
        if not (view := self._view_of(suspect)):
            return False
        correct, weights = self._correct(self._without([], view)), balancing_weights(self._task)
        halfway = (np.mean(weights * self.correct) + 1 / len(self._task.classes)) / 2
        is_harder = _is_worse(correct, *suspect.comparison(self._y))
        return bool(np.mean(weights * correct) > halfway and not is_harder)

    def _signal(self, suspect: Suspect, scores: Floats) -> float:
        """Twice the area under the curve less 1, if beyond chance and if the gap closes by half."""
        along, against = suspect.comparison(self._y)
        before, after = (
            float((along - against) @ c) for c in (self.correct, self._correct(scores))
        )
        ranks = pd.Series(_ranks_on_own_side(scores, suspect, self._y))
        classes = ranks.groupby([self._y, self._task.units]).mean().dropna().groupby(level=0)
        say = suspect.say(sizes := classes.size().to_numpy())
        # A rank that is pure chance is uniform, with a variance of a twelfth.
        least = max(_LEAST_GAP, _STANDARD_ERRORS * np.sqrt(say**2 @ (1 / 12 / sizes)))
        lead = float(say @ classes.mean()) - 0.5
        return 2 * lead if lead > least and after < max(before / 2, _LEAST_GAP) else 0.0

    def _view_of(self, suspect: Suspect) -> tuple[str, ...]:
        return tuple(
            name for name in self._sets_of(suspect) if name in suspect.nuisance.absent_from
        )

    def _sets_of(self, suspect: Suspect) -> tuple[str, ...]:
        """Another part could stand in for any true cause, and make it look like a shortcut."""
        own = [n for n in self._trials.names if n in (suspect.nuisance.own_sets or [n])]
        # Word counts are slow to solve for, and an embedding of the same text will do.
        dense = [name for name in own if not sparse.issparse(self._trials.scaled[name])]
        return tuple(dense or own)

    def _without(self, removed: Sequence[Suspect], sets: tuple[str, ...]) -> Floats:
        """Held-out scores on these sets, corrected. One regression serves all the suspects."""
        task, count = self._task, len(self._task.classes)
        if sets not in self._fits:
            even = np.ones(len(task))
            every = Remedy(even, np.hstack([each.values for each in self._suspects]), even)
            design = Design(sets, corrected=True)
            ((self._fits[sets], _),) = self._trials.fits(design, task, [_RIDGE], every)
        if not removed:
            return self._fits[sets][:, :count]
        ends = np.cumsum([count, *(each.values.shape[1] for each in self._suspects)])
        place = {id(each): np.arange(*ends[i : i + 2]) for i, each in enumerate(self._suspects)}
        held_out = self._fits[sets][
            :, np.concatenate([range(count), *(place[id(s)] for s in removed)])
        ]
        values = np.hstack([each.values for each in removed])
        weights = balancing_weights(task, removed)
        return fit_correction(held_out, task.targets, values, weights).scores(held_out)

    def _correct(self, scores: Floats) -> Bools:
        calibration = calibrate(scores, self._y, balancing_weights(self._task))
        return np.asarray(calibration.probabilities(scores).argmax(axis=1) == self._y)


def _ranks_on_own_side(scores: Floats, suspect: Suspect, y: Ints) -> Floats:
    """For each row against, the share of other classes' rows there that score less for its own."""
    sides, ranks = suspect.levels.codes, np.full(len(y), np.nan)
    for own, side in set(zip(y[suspect.against], sides[suspect.against], strict=True)):
        rows, others = (y == own) & (sides == side), (y != own) & (sides == side)
        if others.any():
            rivals = np.sort(scores[others, own])
            ranks[rows] = rivals.searchsorted(scores[rows, own]) / len(rivals)
    return ranks


def _is_worse(correct: Bools, along: Floats, against: Floats) -> bool:
    error = float(np.sqrt((along**2 + against**2) @ ~correct))
    return bool(float((along - against) @ correct) > max(_LEAST_GAP, _STANDARD_ERRORS * error))


def follows_class_names(suspect: Suspect, name_scores: Floats, y: Ints) -> bool:
    """Whether likeness to the classes' names goes with its sides, more than with the label."""
    sides = suspect.levels.codes
    counts = pd.crosstab(sides, y, normalize="columns").reindex(columns=range(name_scores.shape[1]))
    by_side = counts.div(counts.sum(axis=1), axis=0).fillna(0).loc[sides].to_numpy()
    wanted, by_label = name_scores, np.eye(name_scores.shape[1])[y]
    terms = [each - each.mean(axis=0) for each in (by_side, by_label, wanted)]
    # Along the contrast between classes that the sides draw, so other classes add no noise.
    axis = np.linalg.eigh(terms[0].T @ terms[0])[1][:, -1]
    side, label, likeness = (each @ axis for each in terms)
    design = np.column_stack([side / (np.ptp(side) or 1), label / (np.ptp(label) or 1)])
    slopes = np.linalg.lstsq(design, likeness)[0]
    return bool(slopes[0] > max(slopes[1], (likeness - design @ slopes).std()))
