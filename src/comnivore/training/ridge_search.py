"""The out-of-fold choice among candidate sets, kernel, weights and ridge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scipy import sparse

from comnivore.end_models.trials import Design, RidgeTrials, Trial
from comnivore.evaluation.ranking import Ranking
from comnivore.features.candidate_sets import CandidateSet
from comnivore.shortcuts.measurements import Measurements
from comnivore.shortcuts.suspects import Suspect
from comnivore.training.goal import Goal

_RIDGES = (0.03, 0.3, 3.0)
# For noisy labels: each is tried if the one before it did best.
_HEAVY_RIDGES = (10.0, 30.0, 100.0)
_FIRST_RIDGE = 0.3
AVERAGED = 3
_CLOSE_RIDGE, _CLOSE_DESIGN = 1.1, 1.2
# A kernel costs more to fit and to run, so it must win by more than noise.
_KERNEL_HANDICAP = 1.02
# Inferred groups miss some of what a model that sees a shortcut makes of it.
_EXPOSED_HANDICAP = 1.1


@dataclass(frozen=True)
class RidgeSettings:
    """A design, and the ridges whose fits are averaged."""

    design: Design
    ridges: tuple[float, ...]


def is_hedged(unopposed: Suspect) -> bool:
    """A mask may miss the subject, and no row would show it. So no one source is trusted alone."""
    return unopposed.nuisance.source == "view" and not unopposed.nuisance.named


def closest_settings(ranking: Ranking[Trial], most_designs: int = 1) -> list[RidgeSettings]:
    """The best few ridges of each of the best designs. Their mean is steadier than any one."""
    designs = dict.fromkeys(trial.design for trial in _within(ranking.ranked, _CLOSE_DESIGN))
    settings = []
    for design in list(designs)[:most_designs]:
        close = _within([each for each in ranking.ranked if each[1].design == design], _CLOSE_RIDGE)
        settings.append(RidgeSettings(design, tuple(sorted(t.ridge for t in close[:AVERAGED]))))
    return settings


def _within(ranked: Sequence[tuple[float, Trial]], factor: float) -> list[Trial]:
    return [trial for loss, trial in ranked if loss <= factor * ranked[0][0]]


def set_combinations(
    sets: Sequence[CandidateSet], measured: Measurements, goal: Goal
) -> list[tuple[str, ...]]:
    """All the sets together, each alone, those free of a shortcut, and the ordinary ones."""
    names = tuple(each.name for each in sets)
    if any(map(is_hedged, goal.unopposed)):
        return [names]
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
    alone = [(s.name,) for s in sets if not s.sources and measured.features[s.name].shape[1]]
    return list(dict.fromkeys([names, *alone, *usable]))


def search_ridges(
    trials: RidgeTrials, goal: Goal, options: Sequence[tuple[str, ...]]
) -> Ranking[Trial]:
    """Compare the `options` for candidate sets by linear models, then refine the best two."""
    designs = [_design(sets, goal) for sets in options]
    if any(map(is_hedged, goal.unopposed)):
        # Held-out rows would favour whichever model makes the most of what the mask lets through.
        return Ranking.of(_try(trials, goal, designs[0], _RIDGES[-1:]))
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


def _design(sets: tuple[str, ...], goal: Goal) -> Design:
    """A masked phrase leaves no trace, whereas a mask of an image lets some of the rest through."""
    nuisances, design = (each.nuisance for each in goal.shortcuts), Design(sets)
    traces = any(each.source != "phrase" or design.sees(each.absent_from) for each in nuisances)
    return replace(design, balanced=goal.needs_weights, corrected=traces)


def _try(
    trials: RidgeTrials, goal: Goal, design: Design, ridges: Sequence[float]
) -> list[tuple[float, Trial]]:
    exposed = [each for each in goal.shortcuts if design.sees(each.nuisance.absent_from)]
    handicap = _KERNEL_HANDICAP**design.kernel * _EXPOSED_HANDICAP ** bool(exposed)
    return [
        (handicap * goal.loss(goal.predictions(trial.scores)), trial)
        for trial in trials.run(design, goal.task, ridges, goal.remedy)
    ]


def _loss(scored: tuple[float, Trial]) -> float:
    return scored[0]
