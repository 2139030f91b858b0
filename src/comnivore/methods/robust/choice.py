"""The out-of-fold choice among candidate sets, kernel, weights, penalty and ridge."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from comnivore.arrays import Floats, Ints
from comnivore.end_models.calibration import calibrate
from comnivore.methods.robust.groups import balancing_weights, name_groups
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.task import Task
from comnivore.methods.robust.trials import Bench, Design, Trial

_RIDGES = (0.03, 0.3, 3.0)
# For noisy labels: each is tried if the one before it did best.
_HEAVY_RIDGES = (10.0, 30.0, 100.0)
_FIRST_RIDGE = 0.3
_PENALTIES = (0.0, 30.0)
_FULL_PENALTY = 1000.0
_AVERAGED = 3
# Keeps the luck of a tiny group from deciding.
_PRIOR_ROWS = 20
# The squared error of a row that is sure of the wrong class.
_LEANING_COST = 2.0
# A kernel costs more to fit and to run, so it must win by more than noise.
_KERNEL_HANDICAP = 1.02
# Inferred groups miss some of what a model that sees a shortcut makes of it.
_EXPOSED_HANDICAP = 1.1
_UNWEIGHTED_HANDICAP = 1.15


@dataclass(frozen=True)
class Goal:
    """What the model is for: the training mix of rows, or else every group of some shortcuts."""

    task: Task
    balanced: tuple[Suspect, ...] = ()
    """Shortcuts with rows on both sides, whose groups count equally."""
    unopposed: tuple[Suspect, ...] = ()
    """Shortcuts that no held-out row can test. They are removed and penalised on trust."""
    weights: Floats = field(init=False)
    groups: Ints = field(init=False)

    def __post_init__(self) -> None:
        weights: Floats = np.ones(len(self.task))
        groups = np.zeros(len(self.task), np.intp)
        if self.shortcuts:
            weights = balancing_weights(self.task.y, self.balanced)
            groups = name_groups(self.task, self.balanced).codes
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "groups", groups)

    @property
    def shortcuts(self) -> tuple[Suspect, ...]:
        return *self.balanced, *self.unopposed

    @property
    def needs_weights(self) -> bool:
        """Weights on bands would skew a number, for which the penalty is the exact remedy."""
        return bool(self.balanced) and self.task.numbers is None

    def take(self, rows: Ints) -> "Goal":
        kinds = (
            tuple(each.take(rows) for each in kind) for kind in (self.balanced, self.unopposed)
        )
        return Goal(self.task.take(rows), *kinds)

    def predictor(self, held_out: Floats) -> Callable[[Floats], Floats]:
        """From scores to calibrated probabilities, or to standardised values."""
        if self.task.numbers is not None:
            return np.asarray
        return calibrate(held_out, self.task.y, self.weights).probabilities

    def predictions(self, held_out: Floats) -> Floats:
        return self.predictor(held_out)(held_out)

    def loss(self, scores: Floats) -> float:
        """Squared error, half in the average group and half in the worst.

        Worst-group accuracy itself moves in steps of one rare row: too coarse to choose by.
        """
        errors = ((self.predictions(scores) - self.task.targets) ** 2).sum(axis=1)
        average, sizes = np.average(errors, weights=self.weights), np.bincount(self.groups)
        shrunk = (np.bincount(self.groups, errors) + _PRIOR_ROWS * average) / (sizes + _PRIOR_ROWS)
        return float(average + shrunk.max()) / 2


@dataclass(frozen=True)
class Choice:
    """Every trial with its loss, the best first."""

    ranked: list[tuple[float, Trial]]

    @classmethod
    def of(cls, scored: Iterable[tuple[float, Trial]]) -> "Choice":
        return cls(sorted(scored, key=_loss))

    @property
    def best(self) -> Trial:
        return self.ranked[0][1]

    @property
    def averaged(self) -> list[Trial]:
        """The best few settings of the best design. Their mean is steadier than any one."""
        least = self.ranked[0][0]
        close = [
            t for loss, t in self.ranked if t.design == self.best.design and loss <= 1.1 * least
        ]
        return close[:_AVERAGED]

    @property
    def settings(self) -> set[tuple[Design, float, float]]:
        return {(trial.design, trial.ridge, trial.penalty) for trial in self.averaged}


def choose(bench: Bench, goal: Goal, options: Sequence[tuple[str, ...]]) -> Choice:
    """Compare the `options` for candidate sets by linear models, then refine the best two."""
    designs = [Design(sets, balanced=goal.needs_weights) for sets in options]
    first = []
    if len(designs) > 2:
        first = [min(_try(bench, goal, each, [_FIRST_RIDGE]), key=_loss) for each in designs]
        designs = [trial.design for _, trial in sorted(first, key=_loss)[:2]]
    designs += [replace(each, kernel=True) for each in designs if bench.suits_kernel(each.sets)]
    ranked = [scored for design in designs for scored in _try(bench, goal, design, _RIDGES)]
    for lighter, ridge in pairwise((_RIDGES[-1], *_HEAVY_RIDGES)):
        if (best := Choice.of(ranked).best).ridge == lighter:
            ranked += _try(bench, goal, best.design, [ridge])
    if goal.needs_weights:
        unweighted = replace(min(ranked, key=_loss)[1].design, balanced=False)
        ranked += _try(bench, goal, unweighted, _RIDGES)
    ranked += [scored for scored in first if scored[1].design not in designs]
    return Choice.of(ranked)


def _try(
    bench: Bench, goal: Goal, design: Design, ridges: Sequence[float]
) -> list[tuple[float, Trial]]:
    exposed = [each for each in goal.shortcuts if design.sees(each)]
    penalties: Sequence[float] = _PENALTIES if goal.shortcuts else _PENALTIES[:1]
    if goal.unopposed or (goal.balanced and not goal.needs_weights):
        penalties = (_FULL_PENALTY,)
    elif exposed and not design.balanced:
        penalties = penalties[1:]
    handicap = _KERNEL_HANDICAP**design.kernel * _EXPOSED_HANDICAP ** bool(exposed)
    # A masked phrase leaves no trace, whereas a mask of an image lets some of the rest through.
    traces = bool(exposed) or any(each.nuisance.source != "phrase" for each in goal.balanced)
    handicap *= _UNWEIGHTED_HANDICAP ** (goal.needs_weights and traces and not design.balanced)
    risk = _untested_risk(bench, goal, design)
    trials = bench.run(design, goal.task, ridges, penalties, goal.shortcuts)
    return [(handicap * (goal.loss(trial.scores) + risk), trial) for trial in trials]


def _untested_risk(bench: Bench, goal: Goal, design: Design) -> float:
    """How far the design's candidate sets lean on shortcuts that no row can test, as an error.

    It is measured with no penalty and no kernel, which hide the leaning more than they cure it.
    """
    # Hardly a row goes against several shortcuts at once, so a view that removes one is safer.
    removable = [each for each in goal.balanced if each.nuisance.absent_from]
    untested = [*goal.unopposed, *(removable if len(goal.shortcuts) > 1 else ())]
    if not (seen := [each for each in untested if design.sees(each)]):
        return 0.0
    (free,) = bench.run(Design(design.sets), goal.task, [_FIRST_RIDGE])
    return _LEANING_COST * sum(abs(each.leaning(free.scores, goal.task.y)) for each in seen)


def _loss(scored: tuple[float, Trial]) -> float:
    return scored[0]
