"""The columns that sit at another level in each environment, although the label does not."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Floats
from comnivore.voters.invariance.as_effect import fit_as_effect
from comnivore.voters.invariance.roles import Roles
from comnivore.voters.invariance.sample import Sample, whitener
from comnivore.voters.invariance.ties import Tie, scores_of

_ALPHA = 1e-4
_MOST_TIES = 60
_MOST_GIVEN = 8
_ALONE_Z = 2.5
_LEAST_OFFSET = 0.15
_LEAST_BIAS = 0.05**2
_LEAST_MARKING = 0.01
_LEAST_MISSED_EVIDENCE = 30


def moving_offsets(
    sample: Sample, ties: list[Tie], roles: Roles, gone: set[int]
) -> dict[int, float]:
    """The size of each material move, in standard deviations of the column's noise.

    Given the label, a cause whose values shift has a moving offset too. The difference is that
    a model needs the cause to get each environment's level right, and is misled by the effect.
    """
    kept = [i for i, tie in enumerate(ties) if tie.column not in gone][:_MOST_TIES]
    doubtful = [i for i in kept if not roles.causes[i] and _offset(sample, ties[i], [])]
    given = [ties[i] for i in kept if i not in doubtful][:_MOST_GIVEN]
    sizes = {i: size for i in doubtful if (size := _offset(sample, ties[i], given))}
    going = [i for i in sizes if roles.effects[i]]
    kept = [i for i in kept if i not in going]
    if suspects := [place for place, i in enumerate(kept) if i in sizes]:
        bias = _Bias.of(sample, scores_of([ties[i] for i in kept], len(sample)))
        alone = [s for s in suspects if roles.left[kept[s]].max() < _ALONE_Z * roles.error]
        going += [kept[place] for place in _misleading(bias, suspects, alone)]
    return {ties[i].column: sizes[i] for i in going}


def markers(sample: Sample, ties: list[Tie]) -> dict[int, float]:
    """The columns that go with the label only by telling environments apart, with how strongly."""
    label = _white(sample.label)
    between = sample.environments.means(label)
    if not label.size or np.linalg.norm(between, 2) ** 2 < _LEAST_MARKING:
        return {}
    found = {}
    for column in sorted(set(range(sample.cells.shape[1])) - {tie.column for tie in ties}):
        terms = _white(sample.basis(column, knots=2))
        if not terms.size:
            continue
        left, sizes, right = np.linalg.svd(terms.T @ label / len(sample), full_matrices=False)
        shared = sizes[0] ** 2
        own, label_own = (
            sample.environments.centre(side).var()
            for side in (terms @ left[:, 0], label @ right[0])
        )
        # Had the relation been real, this is the evidence that it would have left inside.
        missed = len(sample) * shared * max(label_own, 0.001) / (own + 1e-6)
        chance = 10 * (terms.shape[1] + label.shape[1]) / len(sample)
        if shared > _LEAST_MARKING + chance and own < 0.9 and missed > _LEAST_MISSED_EVIDENCE:
            found[column] = float(sizes[0])
    return found


def _white(terms: Floats) -> Floats:
    centred = terms - terms.mean(axis=0)
    return centred @ whitener(centred)


def _offset(sample: Sample, tie: Tie, given: list[Tie]) -> float:
    """The offset's spread beside the noise, or 0 unless it is significant and material."""
    fit = fit_as_effect(sample, tie, scores_of(given, len(sample)))
    if fit is None or fit.offset.p_value > _ALPHA:
        return 0.0
    noise = np.sqrt(fit.noise.values.mean())
    signal = np.sqrt(np.mean(fit.slope.values**2 * fit.label_variance.values))
    material = fit.offset.spread > _LEAST_OFFSET * np.hypot(noise, signal)
    return float(fit.offset.spread / noise) if material else 0.0


@dataclass(frozen=True)
class _Bias:
    """How far a linear model, fitted inside environments, misses their mean labels."""

    gram: Floats
    moments: Floats
    score_means: Floats
    label_means: Floats
    chance: float

    @classmethod
    def of(cls, sample: Sample, scores: Floats) -> "_Bias":
        environments, rows = sample.environments, len(sample)
        label = sample.label / np.sqrt(sample.label.var(axis=0).sum())
        centred, roots = environments.centre(scores), np.sqrt(environments.sizes / rows)[:, None]
        return cls(
            centred.T @ centred / rows + 1e-6 * np.eye(scores.shape[1]),
            centred.T @ label / rows,
            roots * (environments.means(scores) - scores.mean(axis=0)),
            roots * (environments.means(label) - label.mean(axis=0)),
            (len(roots) - 1) / rows,
        )

    def without(self, dropped: Iterable[int]) -> float:
        """As a share of the label's variance."""
        kept = np.delete(np.arange(len(self.gram)), list(dropped))
        slopes = np.linalg.solve(self.gram[np.ix_(kept, kept)], self.moments[kept])
        return float(((self.label_means - self.score_means[:, kept] @ slopes) ** 2).sum())


def _misleading(bias: _Bias, suspects: list[int], alone: list[int]) -> list[int]:
    """The suspects that bring bias into a model which is free of it without them.

    Causes whose shifts cancel can look the same. So where the whole model has no bias, only
    suspects that stand `alone`, unlinked to any other column given the label, are taken.
    """
    biases = {dropped: bias.without(dropped) for dropped in _subsets(bias, suspects)}
    enough = min(biases.values()) + 3 * bias.chance + _LEAST_BIAS / 4
    dropped = max((subset for subset in biases if biases[subset] <= enough), key=len)
    bar = _LEAST_BIAS + 4 * max(biases[dropped], bias.chance)
    with_one = {s: bias.without([other for other in dropped if other != s]) for s in dropped}
    if bias.without([]) > bar:
        return [s for s in dropped if with_one[s] > biases[dropped] + bias.chance]
    return [s for s in dropped if with_one[s] > bar and s in alone]


def _subsets(bias: _Bias, suspects: list[int]) -> Iterator[frozenset[int]]:
    """The sets met when suspects are dropped greedily, and when they are restored greedily."""
    for dropped in (frozenset[int](), frozenset(suspects)):
        waiting = set(suspects)
        while waiting:
            _, best = min((bias.without(dropped ^ {s}), s) for s in waiting)
            dropped ^= {best}
            waiting.remove(best)
            yield dropped
