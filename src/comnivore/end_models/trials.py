"""Ridge regressions, each fitted fold by fold and scored on the rows that it did not see."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from comnivore.arrays import Floats, Ints
from comnivore.end_models.correction import fit_correction
from comnivore.end_models.ridge import FoldedRidge, held_out_scores
from comnivore.end_models.spaces import Space
from comnivore.end_models.sparse_ridge import SparseRidge
from comnivore.end_models.task import Task
from comnivore.features.candidate_sets import Features
from comnivore.features.scaling import fit_scaling

_SAMPLED_ROWS = 8_000
_WHOLE_WIDTH = 1024
_SHARED_WIDTH = 384
_LANDMARKS = 1024
_ROWS_PER_LANDMARK = 5


@dataclass(frozen=True)
class Design:
    """What is fixed while the ridge varies."""

    sets: tuple[str, ...]
    kernel: bool = False
    balanced: bool = False
    """Rows are weighted so that the label no longer goes with the shortcuts."""
    corrected: bool = False
    """The shortcuts are taken out of the scores."""

    def sees(self, absent_from: Sequence[str]) -> bool:
        """Whether it reads a nuisance that only these sets lack."""
        return not set(self.sets) <= set(absent_from)

    def describe(self, ridge: float) -> str:
        words = [" with ".join(self.sets), "kernel" if self.kernel else "linear"]
        words += ["groups balanced"] * self.balanced + ["corrected"] * self.corrected
        return ", ".join([*words, f"ridge {ridge:g}"])


class Remedy(NamedTuple):
    """What keeps a ridge regression from some nuisances."""

    weights: Floats
    """Of the rows, in a design that is balanced."""
    values: Floats
    """Shape (n, k): what the correction keeps the scores from following."""
    balance: Floats
    """Weights for the mix of rows in which the model is to do well."""


@dataclass(frozen=True)
class Trial:
    """A model and its held-out scores, of shape (n, targets)."""

    design: Design
    ridge: float
    scores: Floats
    coefficients: Floats
    """The mean over the folds, of shape (features + 1, targets)."""


class RidgeTrials:
    """A sample of rows on which designs are tried. What designs share is computed once."""

    def __init__(
        self,
        sets: Mapping[str, Features],
        task: Task,
        seed: int,
        mixed_units: Sequence[str] = (),
        no_distance: Sequence[str] = (),
    ) -> None:
        self.rows = rows = _sample(task, seed)
        self.task = task.take(rows)
        self.names = tuple(sets)
        self._seed = seed
        counts = [name for name in sets if sparse.issparse(sets[name])]
        self._no_kernel = {*counts, *no_distance}
        shared = sets.keys() - {*counts, *mixed_units}
        widths = dict.fromkeys(shared, _SHARED_WIDTH) if len(shared) > 1 else {}
        self.scalings = {
            name: fit_scaling(features, widths.get(name, _WHOLE_WIDTH), name in mixed_units)
            for name, features in sets.items()
        }
        self.scaled = {name: self.scalings[name](sets[name][rows]) for name in sets}
        self.spaces: dict[tuple[tuple[str, ...], bool], tuple[Space, Floats]] = {}

    def suits_kernel(self, names: Sequence[str]) -> bool:
        """A kernel adds nothing to word counts, and needs rows to make landmarks from."""
        return self._no_kernel.isdisjoint(names) and len(self.rows) >= 12 * _ROWS_PER_LANDMARK

    def space(self, design: Design) -> tuple[Space, Floats]:
        """The design's space, and the sample's features in it."""
        key = design.sets, design.kernel
        if key not in self.spaces:
            space = Space({name: self.scalings[name] for name in design.sets})
            joined = space.join(self.scaled)
            if design.kernel:
                count = min(_LANDMARKS, len(joined) // _ROWS_PER_LANDMARK)
                space = space.with_landmarks(joined, min(count, space.most_landmarks), self._seed)
            self.spaces[key] = space, space.lift(joined)
        return self.spaces[key]

    def run(
        self, design: Design, task: Task, ridges: Sequence[float], remedy: Remedy | None = None
    ) -> list[Trial]:
        """A trial for each ridge. The design says which of the remedy it gets."""
        fits = zip(ridges, self.fits(design, task, ridges, remedy), strict=True)
        return [Trial(design, ridge, *corrected(*fit, design, task, remedy)) for ridge, fit in fits]

    def fits(
        self, design: Design, task: Task, ridges: Sequence[float], remedy: Remedy | None
    ) -> list[tuple[Floats, Floats]]:
        """For each ridge, held-out predictions of the targets and nuisances, and coefficients."""
        _, features = self.space(design)
        regression = gather_ridge(features.__getitem__, design, task, remedy)
        solved = np.stack([regression.solve(each) for each in ridges], axis=1)
        scores = held_out_scores(features.__getitem__, solved, task.folds)
        return list(zip(scores, solved.mean(axis=0), strict=True))


def corrected(
    held_out: Floats, coefficients: Floats, design: Design, task: Task, remedy: Remedy | None
) -> tuple[Floats, Floats]:
    """The scores and coefficients of a `gather_ridge`, with the remedy's nuisances taken out."""
    if remedy is None or not design.corrected:
        return held_out, coefficients
    correction = fit_correction(held_out, task.targets, remedy.values, remedy.balance)
    return correction.scores(held_out), correction.coefficients(coefficients)


def gather_ridge(
    expand: Callable[[Ints], Floats],
    design: Design,
    task: Task,
    remedy: Remedy | None,
    mapper: Callable[..., Iterable[Floats]] = map,
) -> FoldedRidge | SparseRidge:
    """The design's ridge regression, of the task's targets and then the remedy's nuisances."""
    weights = remedy.weights if remedy and design.balanced else task.weights
    nuisances = [remedy.values] if remedy and design.corrected else []
    targets = np.hstack([task.targets, *nuisances], dtype=np.float32)
    if sparse.issparse(expand(np.arange(1))):
        return SparseRidge(expand(np.arange(len(task))), targets, weights, task.folds)
    return FoldedRidge.gather(expand, targets, weights, task.folds, mapper)


def _sample(task: Task, seed: int) -> Ints:
    """All rows, or a sample with every class and fold in it."""
    order = np.random.default_rng(seed).permutation(len(task))
    cells = task.y * (task.folds.max() + 1) + task.folds
    _, each_cell = np.unique(cells[order], return_index=True)
    return np.union1d(order[:_SAMPLED_ROWS], order[each_cell])
