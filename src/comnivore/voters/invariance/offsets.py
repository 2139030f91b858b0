"""The columns that sit at another level in each environment, although the label does not."""

from collections.abc import Collection, Iterator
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
_STRONG = 0.15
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
    if not sizes:
        return {}
    bias = _Bias.of(sample, {i: ties[i].score for i in kept})
    effects = frozenset(i for i in sizes if roles.effects[i])
    # A column without which the model has bias, and with which it has none, is a cause after all.
    needed = {i for i in effects if bias.without(effects - {i}) < bias.bar < bias.without(effects)}
    rest = _Bias.of(sample, {i: ties[i].score for i in kept if i not in effects - needed})
    # A weak column shows no link whatever it is.
    strong = [i for i in sizes if ties[i].strength > _STRONG]
    alone = [i for i in strong if roles.left[i].max() < _ALONE_Z * roles.error]
    going = [*(effects - needed), *_misleading(rest, sizes.keys() - effects, alone)]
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
    return np.asarray(centred @ whitener(centred))


def _offset(sample: Sample, tie: Tie, given: list[Tie]) -> float:
    """The offset's spread beside the noise, or 0 unless it is significant and material."""
    fit = fit_as_effect(sample, tie, scores_of(given, len(sample)))
    if fit is None or fit.offset.p_value > _ALPHA:
        return 0.0
    return fit.shift if fit.shift * np.sqrt(1 - fit.strength) > _LEAST_OFFSET else 0.0


@dataclass(frozen=True)
class _Bias:
    """How far a linear model, fitted inside environments, misses their mean labels."""

    ties: list[int]
    gram: Floats
    moments: Floats
    score_means: Floats
    label_means: Floats
    chance: float

    @classmethod
    def of(cls, sample: Sample, by_tie: dict[int, Floats]) -> "_Bias":
        environments, rows = sample.environments, len(sample)
        scores = np.reshape(list(by_tie.values()), (len(by_tie), rows)).T
        label = sample.label / np.sqrt(sample.label.var(axis=0).sum())
        centred, roots = environments.centre(scores), np.sqrt(environments.sizes / rows)[:, None]
        gram = centred.T @ centred / rows + 1e-6 * np.eye(len(by_tie))
        score_means = roots * (environments.means(scores) - scores.mean(axis=0))
        label_means = roots * (environments.means(label) - label.mean(axis=0))
        # Noise in the mean labels, and noise in the slopes times the shifts.
        chance = len(roots) - 1 + np.trace(score_means @ np.linalg.solve(gram, score_means.T))
        moments = centred.T @ label / rows
        return cls(list(by_tie), gram, moments, score_means, label_means, chance / rows)

    @property
    def bar(self) -> float:
        """The least bias that is both real and material."""
        return _LEAST_BIAS + 4 * self.chance

    def without(self, dropped: Collection[int]) -> float:
        """As a share of the label's variance."""
        kept = np.flatnonzero([tie not in dropped for tie in self.ties])
        slopes = np.linalg.solve(self.gram[np.ix_(kept, kept)], self.moments[kept])
        return float(((self.label_means - self.score_means[:, kept] @ slopes) ** 2).sum())


def _misleading(bias: _Bias, suspects: set[int], alone: list[int]) -> list[int]:
    """The suspects that bring bias into a model which is free of it without them.

    Causes whose shifts cancel can look the same. So where the whole model has no bias, only
    suspects that stand `alone`, unlinked to any other column given the label, are taken.
    """
    biases = {dropped: bias.without(dropped) for dropped in _subsets(bias, suspects)}
    enough = min(biases.values()) + 3 * bias.chance + _LEAST_BIAS / 4
    dropped = max((subset for subset in biases if biases[subset] <= enough), key=len)
    bar = max(bias.bar, _LEAST_BIAS + 4 * biases[dropped])
    with_one = {s: bias.without(dropped - {s}) for s in dropped}
    if bias.without([]) > bar:
        return [s for s in dropped if with_one[s] > biases[dropped] + bias.chance]
    return [s for s in dropped if with_one[s] > bar and s in alone]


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
