"""Invariant causal prediction (Peters, Bühlmann and Meinshausen, 2016)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from comnivore.arrays import Floats
from comnivore.voters.invariance.mechanism import sample_of
from comnivore.voters.invariance.regression import regress
from comnivore.voters.invariance.sample import Environments
from comnivore.voters.invariance.ties import find_ties, scores_of
from comnivore.voters.statistics import TableStatistics
from comnivore.voters.vote import Abstention, Mark, Vote


@dataclass(frozen=True)
class ICP:
    """The causes are the features in every set under which the label's law is invariant.

    It speaks only of those: a cause that no environment disturbs cannot be found this way.
    """

    alpha: float = 0.01
    min_effect: float = 0.002
    """A set also passes if environments explain less than this share of what it leaves."""
    most_features: int = 8
    """Subsets are taken of this many features, those most tied to the label."""
    name: str = "icp"

    def compare(self, statistics: TableStatistics, label: int) -> Vote:
        sample, variables = sample_of(statistics, label)
        ties = find_ties(sample)[: self.most_features]
        if not ties:
            raise Abstention("no feature goes with the label inside environments")
        scores, target = scores_of(ties, len(sample)), ties[0].sides
        causes: set[int] | None = None
        for size in range(len(ties) + 1):
            for subset in combinations(range(len(ties)), size):
                if causes is not None and causes <= set(subset):
                    continue  # it could not narrow the answer
                terms = np.column_stack([np.ones(len(sample)), scores[:, subset]])
                if self._is_invariant(terms, target, sample.classes > 0, sample.environments):
                    causes = set(subset) if causes is None else causes & set(subset)
        if causes is None:
            raise Abstention("no set of features gives the label one law in all environments")
        if not causes:
            raise Abstention("the environments disturb no cause enough to single it out")
        found = [variables[ties[i].column] for i in causes]
        marks = np.zeros((len(variables) + 1,) * 2, dtype=np.int8)
        marks[found, label], marks[label, found] = Mark.ARROW, Mark.TAIL
        return Vote(self.name, marks, covers=marks > 0)

    def _is_invariant(
        self, terms: Floats, target: Floats, logistic: bool, environments: Environments
    ) -> bool:
        """A score test of the coefficients in each environment, and of the noise's variance."""
        fitted = regress(terms, target, logistic, penalty=0.01)
        statistic, freedom = 0.0, -terms.shape[1]
        parts = map(environments.split, (terms, fitted.errors, fitted.variances))
        for own, errors, variances in zip(*parts, strict=True):
            gradient, information = own.T @ errors, (own.T * variances) @ own
            step, _, rank, _ = np.linalg.lstsq(information, gradient, rcond=1e-9)
            statistic, freedom = statistic + gradient @ step, freedom + int(rank)
        if not logistic:
            sizes = np.abs(fitted.errors)
            gaps = environments.means(sizes) - sizes.mean()
            statistic += environments.sizes @ gaps**2 / (sizes.var() + 1e-12)
            freedom += len(gaps) - 1
        slight = statistic - freedom < self.min_effect * len(target)
        return bool(slight or chdtrc(max(freedom, 1), statistic) > self.alpha)
