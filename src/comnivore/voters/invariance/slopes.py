"""The columns whose slope on the label moves between environments."""

from dataclasses import dataclass

import numpy as np

from comnivore.voters.invariance.as_cause import fit_as_cause
from comnivore.voters.invariance.as_effect import ALPHA, EffectFit, fit_as_effect
from comnivore.voters.invariance.estimates import Estimates
from comnivore.voters.invariance.roles import Roles
from comnivore.voters.invariance.sample import Sample
from comnivore.voters.invariance.ties import Tie

_FALSE_DISCOVERY_RATE = 0.01
_MOST_GIVEN = 8
_SURE = 1e-3
_REFUTED = -2.0
_LITTLE_LEFT = 0.25
_NO_SHIFT, _SOME_SHIFT = 0.25, 0.75

# The least move that counts: for a plain effect of the label, for any other column, and at most.
_PLAIN_MOVE, _OTHER_MOVE, _GREAT_MOVE = 0.07, 0.2, 0.4
_LEAST_CORRELATION_MOVED = 0.07
_TIMES_THE_BACKGROUND = 3.0
_LEAST_LINK = 0.08


@dataclass(frozen=True)
class _Move:
    size: float
    effect: EffectFit


def moving_slopes(sample: Sample, ties: list[Tie], roles: Roles) -> dict[int, float]:
    """The size of each material move, by column.

    A column is suspected if its coupling to the label differs between environments. It is
    cleared if that ends once trusted columns are held fixed, or if one smooth law explains it.
    """
    tests = _SlopeTests(sample, ties, roles)
    suspects = tests.suspects()
    moves: dict[int, _Move] = {}
    # Suspects are never held fixed for each other, so they cannot mask or frame each other.
    for _ in range(2):
        trusted = [i for i in range(len(ties)) if roles.causes[i] or i not in suspects]
        moves = {i: move for i in suspects if (move := tests.move(i, trusted))}
        if all(roles.causes[i] for i in suspects - moves.keys()):
            break
        suspects = set(moves)
    return {ties[i].column: moves[i].size for i in _material(moves, ties, roles)}


@dataclass(frozen=True)
class _SlopeTests:
    """Columns go by their positions in `ties`."""

    sample: Sample
    ties: list[Tie]
    roles: Roles

    def suspects(self) -> set[int]:
        """Benjamini and Hochberg's procedure on the tests of each column alone."""
        count = len(self.ties)
        fits = enumerate(self._as_effect(i, []) for i in range(count))
        p_values = np.array([self._coupling(i, fit).p_value if fit else 1.0 for i, fit in fits])
        ordered = np.sort(p_values)
        passed = ordered[ordered <= _FALSE_DISCOVERY_RATE * np.arange(1, count + 1) / count]
        return set(np.flatnonzero(p_values <= passed.max(initial=-1.0)).tolist())

    def move(self, i: int, trusted: list[int]) -> _Move | None:
        """The move of one suspect, or None if it is cleared."""
        # Holding an unlinked column fixed would only cost power.
        linked = [k for k in np.flatnonzero(self.roles.linked[i]).tolist() if k in trusted]
        effect = self._as_effect(i, linked)
        if effect is None or (coupling := self._coupling(i, effect)).p_value > 5 * ALPHA:
            return None
        if self.roles.effects[i]:
            return _Move(coupling.move, effect)
        share = self._share_left(i, trusted, effect, coupling)
        return _Move(coupling.move * min(share, 1.0), effect) if share > 0 else None

    def _share_left(
        self, i: int, trusted: list[int], effect: EffectFit, coupling: Estimates
    ) -> float:
        """How much of the move is left if the column is a cause with one smooth law."""
        given = [self.ties[k] for k in trusted if k != i][:_MOST_GIVEN]
        cause = fit_as_cause(self.sample, self.ties[i], given, effect.rows, coupling.values)
        refuted = cause.evidence < _REFUTED
        if self.roles.causes[i] or not self._is_plainly_moving(effect):
            return 0.0 if refuted or cause.p_value > 2 * ALPHA else cause.share
        # A curve bends the coupling only of a column that shifts, so the law must explain more.
        if effect.shift < _NO_SHIFT:
            return 0.0 if refuted and cause.share < _LITTLE_LEFT else 1.0
        return 0.0 if refuted else cause.likely_share

    def _as_effect(self, i: int, given: list[int]) -> EffectFit | None:
        return fit_as_effect(self.sample, self.ties[i], [self.ties[k] for k in given[:_MOST_GIVEN]])

    def _coupling(self, i: int, fit: EffectFit) -> Estimates:
        """The coupling, less any move that the label's own scale or noise accounts for."""
        if self.roles.effects[i] or self._is_label_steady(fit):
            return fit.coupling
        rescaled = [fit.coupling.times(fit.label_variance, power) for power in (0, 0.5, 1)]
        return min(rescaled, key=lambda coupling: coupling.move)

    def _is_label_steady(self, fit: EffectFit) -> bool:
        return self.sample.classes > 0 or fit.label_variance.p_value > ALPHA

    def _is_plainly_moving(self, fit: EffectFit) -> bool:
        """Whether the column's side of the evidence is enough alone.

        A strong effect leaves so little doubt about the label that regressing it shows nothing.
        """
        sure = max(fit.coupling.p_value, fit.separation.p_value) < _SURE
        steady = self._is_label_steady(fit) or fit.noise.p_value > ALPHA
        return sure and steady and fit.shift < _SOME_SHIFT


def _material(moves: dict[int, _Move], ties: list[Tie], roles: Roles) -> list[int]:
    """The moves that are large in themselves, and beside those of the columns that stay."""
    steady = [i for i in range(roles.left.shape[1]) if i not in moves]
    links = roles.linked & (roles.left > _LEAST_LINK)
    interacts = roles.causes | links[:, steady].any(axis=1)
    moving = [i for i, move in moves.items() if move.size >= _least(move.effect, interacts[i])]
    sizes = np.array([moves[i].size if i in moves else 0.0 for i in range(len(ties))])
    strengths = np.array([tie.strength for tie in ties])
    always_enough = np.where(roles.effects, _OTHER_MOVE, _GREAT_MOVE)
    while moving:
        staying = np.delete(strengths, moving)
        background = np.sqrt(np.delete(sizes, moving) ** 2 @ staying / (staying.sum() or 1.0))
        large = sizes >= np.minimum(_TIMES_THE_BACKGROUND * background, always_enough)
        if large[moving].all():
            break
        moving = [i for i in moving if large[i]]
    return moving


def _least(effect: EffectFit, interacts: bool) -> float:
    """The least move that counts. Columns that interact always move a little with each other."""
    only_noise_moves = effect.slope.p_value > 5 * ALPHA
    least = _GREAT_MOVE if only_noise_moves else _OTHER_MOVE if interacts else _PLAIN_MOVE
    return max(least, interacts * _LEAST_CORRELATION_MOVED / (np.sqrt(effect.strength) + 1e-9))
