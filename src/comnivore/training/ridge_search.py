"""The out-of-fold choice among candidate sets, kernel, weights, penalty and ridge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scipy import sparse

from comnivore.end_models.trials import Design, RidgeTrials, Trial
from comnivore.evaluation.ranking import Ranking
from comnivore.features.candidate_sets import CandidateSet
from comnivore.shortcuts.groups import remedy_for
from comnivore.shortcuts.measurements import Measurements
from comnivore.training.goal import Goal

_RIDGES = (0.03, 0.3, 3.0)
# For noisy labels: each is tried if the one before it did best.
_HEAVY_RIDGES = (10.0, 30.0, 100.0)
_FIRST_RIDGE = 0.3
_PENALTIES = (0.0, 30.0)
_FULL_PENALTY = 1000.0
_AVERAGED = 3
# The squared error of a row that is sure of the wrong class.
_LEANING_COST = 2.0
# A kernel costs more to fit and to run, so it must win by more than noise.
_KERNEL_HANDICAP = 1.02
# Inferred groups miss some of what a model that sees a shortcut makes of it.
_EXPOSED_HANDICAP = 1.1
_UNWEIGHTED_HANDICAP = 1.15


@dataclass(frozen=True)
class RidgeSettings:
    """A design, and the pairs of ridge and penalty whose fits are averaged."""

    design: Design
    pairs: tuple[tuple[float, float], ...]


def closest_settings(ranking: Ranking[Trial]) -> RidgeSettings:
    """The best few settings of the best design. Their mean is steadier than any one."""
    least, design = ranking.ranked[0][0], ranking.best.design
    close = [t for loss, t in ranking.ranked if t.design == design and loss <= 1.1 * least]
    return RidgeSettings(design, tuple(sorted((t.ridge, t.penalty) for t in close[:_AVERAGED])))


def set_combinations(
    sets: Sequence[CandidateSet], measured: Measurements, goal: Goal
) -> list[tuple[str, ...]]:
    """All the sets together, each alone, those free of a shortcut, and the ordinary ones."""
    names = tuple(each.name for each in sets)
    others = [*(suspect.nuisance.absent_from for suspect in goal.shortcuts), measured.ordinary]
    if len({each.parts for each in sets}) > 1:
        # Each part may be needed, and yet not every encoder of it.
        dense = {name for name in names if not sparse.issparse(measured.features[name])}
        of_dense = {each.parts for each in sets if each.name in dense}
        of_sparse = {each.parts for each in sets if each.name not in dense}
        others += [
            tuple(s.name for s in sets if s.name in dense or s.parts not in of_dense),
            tuple(s.name for s in sets if s.name not in dense or s.parts not in of_sparse),
        ]
    usable = [each for each in others if each and set(each) <= set(names)]
    return list(dict.fromkeys([names, *((name,) for name in names), *usable]))


def search_ridges(
    trials: RidgeTrials, goal: Goal, options: Sequence[tuple[str, ...]]
) -> Ranking[Trial]:
    """Compare the `options` for candidate sets by linear models, then refine the best two."""
    designs = [Design(sets, balanced=goal.needs_weights) for sets in options]
    first = []
    if len(designs) > 2:
        first = [min(_try(trials, goal, each, [_FIRST_RIDGE]), key=_loss) for each in designs]
        designs = [trial.design for _, trial in sorted(first, key=_loss)[:2]]
    designs += [replace(each, kernel=True) for each in designs if trials.suits_kernel(each.sets)]
    ranked = [scored for design in designs for scored in _try(trials, goal, design, _RIDGES)]
    for lighter, ridge in pairwise((_RIDGES[-1], *_HEAVY_RIDGES)):
        if (best := Ranking.of(ranked).best).ridge == lighter:
            ranked += _try(trials, goal, best.design, [ridge])
    if goal.needs_weights:
        unweighted = replace(min(ranked, key=_loss)[1].design, balanced=False)
        ranked += _try(trials, goal, unweighted, _RIDGES)
    ranked += [scored for scored in first if scored[1].design not in designs]
    return Ranking.of(ranked)


def _try(
    trials: RidgeTrials, goal: Goal, design: Design, ridges: Sequence[float]
) -> list[tuple[float, Trial]]:
    exposed = [each for each in goal.shortcuts if design.sees(each.nuisance.absent_from)]
    penalties: Sequence[float] = _PENALTIES if goal.shortcuts else _PENALTIES[:1]
    if goal.unopposed or (goal.balanced and not goal.needs_weights):
        penalties = (_FULL_PENALTY,)
    elif exposed and not design.balanced:
        penalties = penalties[1:]
    handicap = _KERNEL_HANDICAP**design.kernel * _EXPOSED_HANDICAP ** bool(exposed)
    # A masked phrase leaves no trace, whereas a mask of an image lets some of the rest through.
    traces = bool(exposed) or any(each.nuisance.source != "phrase" for each in goal.balanced)
    handicap *= _UNWEIGHTED_HANDICAP ** (goal.needs_weights and traces and not design.balanced)
    risk = _untested_risk(trials, goal, design)
    tried = trials.run(
        design, goal.task, ridges, penalties, remedy_for(goal.task.y, goal.shortcuts)
    )
    return [
        (handicap * (goal.loss(goal.predictions(trial.scores)) + risk), trial) for trial in tried
    ]


def _untested_risk(trials: RidgeTrials, goal: Goal, design: Design) -> float:
    """How far the design's candidate sets lean on shortcuts that no row can test, as an error.

    It is measured with no penalty and no kernel, which hide the leaning more than they cure it.
    """
    # Hardly a row goes against several shortcuts at once, so a view that removes one is safer.
    removable = [each for each in goal.balanced if each.nuisance.absent_from]
    untested = [*goal.unopposed, *(removable if len(goal.shortcuts) > 1 else ())]
    if not (seen := [each for each in untested if design.sees(each.nuisance.absent_from)]):
        return 0.0
    (free,) = trials.run(Design(design.sets), goal.task, [_FIRST_RIDGE])
    return _LEANING_COST * sum(abs(each.leaning(free.scores, goal.task.y)) for each in seen)


def _loss(scored: tuple[float, Trial]) -> float:
    return scored[0]
