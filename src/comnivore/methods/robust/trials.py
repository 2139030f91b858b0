"""Candidate models, each fitted fold by fold and scored on the rows that it did not see."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse

from comnivore.arrays import Bools, Floats, Ints
from comnivore.candidates.featurizer import Features
from comnivore.end_models.calibration import calibrate
from comnivore.end_models.ridge import FoldedRidge, held_out_scores
from comnivore.end_models.sparse_ridge import SparseRidge
from comnivore.methods.robust.groups import training_weights
from comnivore.methods.robust.spaces import Space
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.task import Task
from comnivore.nodes.scaling import fit_scaling

_WHOLE_WIDTH = 1024
_SHARED_WIDTH = 384
_LANDMARKS = 1024
_ROWS_PER_LANDMARK = 3


@dataclass(frozen=True)
class Design:
    """What is fixed while the ridge and the penalty vary."""

    sets: tuple[str, ...]
    kernel: bool = False
    balanced: bool = False
    """Rows are weighted so that the label no longer goes with the shortcuts."""

    def sees(self, suspect: Suspect) -> bool:
        return not set(self.sets) <= set(suspect.nuisance.absent_from)


@dataclass(frozen=True)
class Trial:
    """A candidate model and its held-out scores, of shape (n, targets)."""

    design: Design
    ridge: float
    penalty: float
    scores: Floats
    coefficients: Floats
    """The mean over the folds, of shape (features + 1, targets)."""

    def correct(self, y: Ints, weights: Floats) -> Bools:
        """Which rows it gets right, once calibrated for rows in the proportions of `weights`."""
        calibration = calibrate(self.scores, y, weights)
        return np.asarray(calibration.probabilities(self.scores).argmax(axis=1) == y)


class Bench:
    """A sample of rows on which designs are tried. What designs share is computed once."""

    def __init__(self, sets: Mapping[str, Features], task: Task, rows: Ints, seed: int) -> None:
        self.rows = rows
        self.task = task.take(rows)
        self.names = tuple(sets)
        self._seed = seed
        dense = sum(not sparse.issparse(features) for features in sets.values())
        width = _WHOLE_WIDTH if dense == 1 else _SHARED_WIDTH
        self.scalings = {name: fit_scaling(features, width) for name, features in sets.items()}
        self.scaled = {name: self.scalings[name](sets[name][rows]) for name in sets}
        self._sparse = {name for name in sets if sparse.issparse(sets[name])}
        self.spaces: dict[tuple[tuple[str, ...], bool], tuple[Space, Floats]] = {}

    def suits_kernel(self, names: Sequence[str]) -> bool:
        """A kernel adds nothing to word counts, and needs rows to make landmarks from."""
        return self._sparse.isdisjoint(names) and len(self.rows) >= 20 * _ROWS_PER_LANDMARK

    def space(self, design: Design) -> tuple[Space, Floats]:
        """The design's space, and the sample's features in it."""
        key = design.sets, design.kernel
        if key not in self.spaces:
            space = Space({name: self.scalings[name] for name in design.sets})
            joined = space.join(self.scaled)
            if design.kernel:
                count = min(_LANDMARKS, len(joined) // _ROWS_PER_LANDMARK)
                space = space.with_landmarks(joined, count, self._seed)
            self.spaces[key] = space, space.lift(joined)
        return self.spaces[key]

    def run(
        self,
        design: Design,
        task: Task,
        ridges: Sequence[float],
        penalties: Sequence[float] = (0,),
        suspects: Sequence[Suspect] = (),
    ) -> list[Trial]:
        """A trial for each ridge and penalty."""
        _, features = self.space(design)
        ridge = gather_ridge(features.__getitem__, design, task, suspects)
        solved = np.concatenate([ridge.solve(each, penalties) for each in ridges], axis=1)
        scores = held_out_scores(features.__getitem__, solved, task.folds)
        return [
            Trial(design, *setting, scores[i], solved[:, i].mean(axis=0))
            for i, setting in enumerate(product(ridges, penalties))
        ]


def gather_ridge(
    expand: Callable[[Ints], Floats],
    design: Design,
    task: Task,
    suspects: Sequence[Suspect],
    mapper: Callable[..., Iterable[Floats]] = map,
) -> FoldedRidge | SparseRidge:
    """The design's ridge regression, which can penalise all the suspects at once."""
    weights = training_weights(task.y, suspects) if design.balanced else np.ones(len(task))
    nuisances = np.hstack([np.zeros((len(task), 0)), *(each.values for each in suspects)])
    if sparse.issparse(expand(np.arange(1))):
        counts = expand(np.arange(len(task)))
        return SparseRidge(counts, task.targets, nuisances, weights, task.folds)
    return FoldedRidge.gather(expand, task.targets, nuisances, weights, task.folds, mapper)
