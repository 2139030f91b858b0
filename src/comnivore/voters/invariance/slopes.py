"""The columns whose slope on the label moves between environments."""

from dataclasses import dataclass

import numpy as np

from comnivore.voters.invariance.as_cause import fit_as_cause
from comnivore.voters.invariance.as_effect import ALPHA, EffectFit, fit_as_effect
from comnivore.voters.invariance.estimates import Estimates
from comnivore.voters.invariance.roles import Roles
from comnivore.voters.invariance.sample import Sample
from comnivore.voters.invariance.ties import Tie, scores_of

_FALSE_DISCOVERY_RATE = 0.02
_MOST_GIVEN = 8
# The least move that counts: for a plain effect of the label, for any other column, and at most.
_PLAIN_MOVE, _OTHER_MOVE, _GREAT_MOVE = 0.05, 0.2, 0.4
_TIMES_THE_BACKGROUND = 2.0
_TANGLE = 0.08
_SURE = 1e-3
_REFUTED = -2.0
_MOST_SHIFT = 0.6


@dataclass(frozen=True)
class _Move:
    size: float
    only_noise: bool
    """The slope itself holds, and the column is just noisier in some environments."""


def moving_slopes(sample: Sample, ties: list[Tie], roles: Roles) -> dict[int, float]:
    """The size of each material move, by column.

    A column is suspected if its coupling to the label differs between environments. It is
    cleared if that ends once trusted columns are held fixed, or if one smooth law explains it.
    """
    suspects = _suspects(sample, ties)
    moves: dict[int, _Move] = {}
    # Suspects are never held fixed for each other, so they cannot mask or frame each other.
    for _ in range(2):
        trusted = [i for i in range(len(ties)) if roles.causes[i] or i not in suspects]
        tried = {i: _try(sample, ties, roles, i, trusted) for i in suspects}
        moves = {i: move for i, move in tried.items() if move}
        if all(roles.causes[i] for i in suspects - moves.keys()):
            break
        suspects = set(moves)
    return {ties[i].column: moves[i].size for i in _material(moves, ties, roles)}


def _suspects(sample: Sample, ties: list[Tie]) -> set[int]:
    """Benjamini and Hochberg's procedure on the tests of each column alone."""
    nothing = np.empty((len(sample), 0))
    fits = (fit_as_effect(sample, tie, nothing) for tie in ties)
    p_values = np.array([_coupling(sample, fit).p_value if fit else 1.0 for fit in fits])
    ordered = np.sort(p_values)
    passed = ordered[ordered <= _FALSE_DISCOVERY_RATE * np.arange(1, len(ties) + 1) / len(ties)]
    return set(np.flatnonzero(p_values <= passed.max(initial=-1.0)).tolist())


def _coupling(sample: Sample, fit: EffectFit) -> Estimates:
    """The coupling, which does not count as moving where only the label's scale does."""
    if sample.classes or fit.label_variance.p_value > ALPHA:
        return fit.coupling
    return min(fit.coupling, fit.coupling.times(fit.label_variance, 0.5), key=lambda c: c.move)


def _try(sample: Sample, ties: list[Tie], roles: Roles, i: int, trusted: list[int]) -> _Move | None:
    """The move of one suspect, or None if it is cleared."""
    # Holding an unlinked column fixed would only cost power.
    linked = [ties[k] for k in np.flatnonzero(roles.linked[i]) if k in trusted][:_MOST_GIVEN]
    effect = fit_as_effect(sample, ties[i], scores_of(linked, len(sample)))
    if effect is None or (coupling := _coupling(sample, effect)).p_value > 5 * ALPHA:
        return None
    only_noise = effect.slope.p_value > 5 * ALPHA
    if roles.effects[i]:
        return _Move(coupling.move, only_noise)
    given = [ties[k] for k in trusted if k != i][:_MOST_GIVEN]
    cause = fit_as_cause(sample, ties[i], given, effect.rows, coupling.values)
    if not roles.causes[i] and _is_plainly_moving(sample, effect) and cause.evidence > _REFUTED:
        return _Move(coupling.move, only_noise)
    if cause.p_value < 2 * ALPHA and cause.share > 0:
        return _Move(coupling.move * min(cause.share, 1.0), only_noise)
    return None


def _is_plainly_moving(sample: Sample, effect: EffectFit) -> bool:
    """Whether the column's side of the evidence is enough alone.

    A strong effect leaves the label so little doubt that a regression of the label sees nothing.
    """
    shift = effect.offset.spread / np.sqrt(effect.noise.values.mean())
    steady_label = sample.classes > 0 or effect.label_variance.p_value > ALPHA
    sure = max(effect.coupling.p_value, effect.separation.p_value) < _SURE
    return bool(sure and steady_label and shift < _MOST_SHIFT)


def _material(moves: dict[int, _Move], ties: list[Tie], roles: Roles) -> list[int]:
    """The moves that are large in themselves, and beside those of the columns that stay."""
    steady = [i for i in range(roles.left.shape[1]) if i not in moves]
    tangled = (roles.linked & (roles.left > _TANGLE))[:, steady].any(axis=1)

    def least(i: int) -> float:
        if moves[i].only_noise:
            return _GREAT_MOVE
        return _OTHER_MOVE if roles.causes[i] or tangled[i] else _PLAIN_MOVE

    sizes = np.array([moves[i].size if i in moves else 0.0 for i in range(len(ties))])
    strengths = np.array([tie.strength for tie in ties])
    going = [i for i in moves if sizes[i] >= least(i)]
    while going:
        staying = np.delete(strengths, going)
        background = np.sqrt(np.delete(sizes, going) ** 2 @ staying / (staying.sum() or 1.0))
        bar = min(_TIMES_THE_BACKGROUND * background, _GREAT_MOVE)
        if sizes[going].min() >= bar:
            break
        going = [i for i in going if sizes[i] >= bar]
    return going
