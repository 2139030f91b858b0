"""The columns that sit at another level in each environment, although the label does not."""

from collections.abc import Collection, Iterator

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
_STRONG = 0.15
_LEAST_OFFSET = 0.15
_LEAST_BIAS = 0.05**2
_LEAST_MARKING = 0.01
_LEAST_MISSED_EVIDENCE = 30


def moving_offsets(
    sample: Sample, ties: list[Tie], roles: Roles, already_moving: set[int]
) -> dict[int, float]:
    """The size of each material move, in standard deviations of the column's noise.

    Given the label, a cause whose values shift has a moving offset too. The difference is that
    a model needs the cause to get each environment's level right, and is misled by the effect.
    """
    kept = [i for i, tie in enumerate(ties) if tie.column not in already_moving][:_MOST_TIES]
    doubtful = [i for i in kept if not roles.causes[i] and _offset(sample, ties[i], [])]
    given = [ties[i] for i in kept if i not in doubtful][:_MOST_GIVEN]
    sizes = {i: size for i in doubtful if (size := _offset(sample, ties[i], given))}
    if not sizes:
        return {}
    bias = _Bias(sample, ties, kept)
    effects = frozenset(i for i in sizes if roles.effects[i])
    with_none = bias.without(effects)
    # A column without which the model has bias, and with which it has none, is a cause after all.
    needed = {i for i in effects if bias.without(effects - {i}) < bias.limit < with_none}
    rest = _Bias(sample, ties, [i for i in kept if i not in effects - needed])
    # A weak column shows no link whatever it is.
    strong = [i for i in sizes if ties[i].strength > _STRONG]
    alone = [i for i in strong if roles.left[i].max() < _ALONE_Z * roles.error]
    moving = [*(effects - needed), *_misleading(rest, sizes.keys() - effects, alone)]
    return {ties[i].column: sizes[i] for i in moving}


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
    return np.asarray(centred @ whitener(centred))


def _offset(sample: Sample, tie: Tie, given: list[Tie]) -> float:
    """The offset's spread beside the noise, or 0 unless it is significant and material."""
    fit = fit_as_effect(sample, tie, given)
    if fit is None or fit.offset.p_value > _ALPHA:
        return 0.0
    return fit.shift if fit.shift * np.sqrt(1 - fit.strength) > _LEAST_OFFSET else 0.0


class _Bias:
    """How far a linear model, fitted inside environments, misses their mean labels."""

    def __init__(self, sample: Sample, ties: list[Tie], used: list[int]) -> None:
        environments, rows = sample.environments, len(sample)
        scores = scores_of([ties[i] for i in used], rows)
        label = sample.label / np.sqrt(sample.label.var(axis=0).sum())
        centred, roots = environments.centre(scores), np.sqrt(environments.sizes / rows)[:, None]
        self._used = used
        self._gram = centred.T @ centred / rows + 1e-6 * np.eye(len(used))
        self._moments = centred.T @ label / rows
        self._score_means = roots * (environments.means(scores) - scores.mean(axis=0))
        self._label_means = roots * (environments.means(label) - label.mean(axis=0))
        # Noise in the mean labels, and noise in the slopes times the shifts.
        of_slopes = np.trace(self._score_means @ np.linalg.solve(self._gram, self._score_means.T))
        self.chance = (len(roots) - 1 + of_slopes) / rows
        self.limit = _LEAST_BIAS + 4 * self.chance
        """The least bias that is both real and material."""

    def without(self, dropped: Collection[int]) -> float:
        """As a share of the label's variance."""
        kept = np.flatnonzero([i not in dropped for i in self._used])
        slopes = np.linalg.solve(self._gram[np.ix_(kept, kept)], self._moments[kept])
        return float(((self._label_means - self._score_means[:, kept] @ slopes) ** 2).sum())


def _misleading(bias: _Bias, suspects: set[int], alone: list[int]) -> list[int]:
    """The suspects that bring bias into a model which is free of it without them.

    Causes whose shifts cancel can look the same. So where the whole model has no bias, only
    suspects that stand `alone`, unlinked to any other column given the label, are taken.
    """
    biases = {dropped: bias.without(dropped) for dropped in _subsets(bias, suspects)}
    enough = min(biases.values()) + 3 * bias.chance + _LEAST_BIAS / 4
    dropped = max((subset for subset in biases if biases[subset] <= enough), key=len)
    limit = max(bias.limit, _LEAST_BIAS + 4 * biases[dropped])
    with_one = {s: bias.without(dropped - {s}) for s in dropped}
    if bias.without([]) > limit:
        return [s for s in dropped if with_one[s] > biases[dropped] + bias.chance]
    return [s for s in dropped if with_one[s] > limit and s in alone]


def _subsets(bias: _Bias, suspects: set[int]) -> Iterator[frozenset[int]]:
    """The sets met when suspects are dropped greedily, and when they are restored greedily."""
    for dropped in (frozenset[int](), frozenset(suspects)):
        yield dropped
        waiting = set(suspects)
        while waiting:
            _, best = min((bias.without(dropped ^ {s}), s) for s in waiting)
            dropped ^= {best}
            waiting.remove(best)
            yield dropped
