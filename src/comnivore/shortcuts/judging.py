"""Which suspects are shortcuts. `docs/how-it-works.md` explains the rule.

A suspect comes to a vote if its sides are clear, the model leans on it, and the label can be told
without it. It is a shortcut if more sources vote for that than against.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from comnivore.arrays import Floats, Ints
from comnivore.end_models.trials import RidgeTrials
from comnivore.errors import InputError
from comnivore.features.statistics import explained_variance
from comnivore.shortcuts.evidence import Evidence, follows_class_names
from comnivore.shortcuts.nuisance import Nuisance
from comnivore.shortcuts.suspects import SAME_ROWS, Suspect

_Acted = Literal["named", "voted", "unopposed"]
Ground = Literal[_Acted, "blurred", "label", "outvoted", "not relied on", "untested", "kept"]
Vote = Literal["usual suspect", "held-out rows", "environments", "class names"]
AGAINST: Vote = "class names"

_GIVES_LABEL_AWAY = 0.7
_OVERLAP = 0.15
# True causes often go with the label less strongly than this, and are hard to do without.
_STRONG, _EASY_WITHOUT = 0.55, 0.8


@dataclass(frozen=True)
class Decision:
    """What is done about a suspect, and on what ground."""

    suspect: Suspect
    ground: Ground
    votes: tuple[Vote, ...] = ()
    fails: bool = False
    """The model does clearly worse on the rows against it."""
    crosses: bool = False
    """Most classes have rows against it."""

    @property
    def acted_on(self) -> bool:
        return self.ground in get_args(_Acted)


def judge_suspects(
    suspects: Sequence[Suspect],
    held_out: Floats,
    trials: RidgeTrials,
    name_scores: Floats | None = None,
    environments: Ints | None = None,
    keep: Sequence[str] = (),
) -> list[Decision]:
    """A decision on each suspect, but for those that are another estimate of an earlier one.

    `held_out` has any model's probabilities, or values, for `trials.rows`, on which it was not
    trained. `name_scores` has each row's likeness to the name of each class.
    """
    y, sampled = trials.task.y, [each.take(trials.rows) for each in suspects]
    evidence = Evidence(held_out, trials, sampled)
    names = None if name_scores is None else name_scores[trials.rows]
    sites = None if environments is None else environments[trials.rows]

    def precedence(place: int) -> tuple[float, ...]:
        """The user's word first, then what a view removes, then what misleads most."""
        nuisance, (along, against) = sampled[place].nuisance, sampled[place].comparison(y)
        settled = nuisance.named or _is_kept(nuisance, keep)
        return not settled, not nuisance.absent_from, float((against - along) @ evidence.correct)

    decisions: dict[int, Decision] = {}
    for place in sorted(range(len(suspects)), key=precedence):
        suspect, earlier = sampled[place], list(decisions.values())
        if _is_kept(suspect.nuisance, keep):
            decisions[place] = Decision(suspect, "kept")
        elif not _repeats(suspect, earlier, y):
            found = [each.suspect for each in earlier if each.acted_on]
            signal = evidence.signal_without(suspect, found) if suspect.is_opposed else 0.0
            votes = _votes(suspect, evidence, signal, y, names, sites)
            ground = _ground(suspect, evidence, found, signal, votes, y)
            fails, crosses = evidence.fails_against(suspect), suspect.crosses_classes(y)
            decisions[place] = Decision(suspect, ground, votes, fails, crosses)
    return [
        replace(decision, suspect=suspects[place])
        for place, decision in sorted(decisions.items())
        if _is_settled(decision) or not _repeats(decision.suspect, list(decisions.values()), y)
    ]


def _ground(
    suspect: Suspect,
    evidence: Evidence,
    found: Sequence[Suspect],
    signal: float,
    votes: Sequence[Vote],
    y: Ints,
) -> Ground:
    """The rule."""
    gives_label_away = suspect.strength(y) >= _GIVES_LABEL_AWAY
    if suspect.nuisance.named:
        return (
            _untestable(suspect, y)
            if gives_label_away and not suspect.has_rows_against
            else "named"
        )
    if gives_label_away and not suspect.is_opposed:
        # No row can test it, so only a view that lacks it can help.
        if evidence.view_stands_alone(suspect):
            return "unopposed"
        if not suspect.has_rows_against:
            return "untested"
    if not evidence.leans_on(suspect, found):
        return "not relied on"
    if not suspect.is_opposed:
        return "blurred"
    if not signal:
        return "label"
    if signal < _EASY_WITHOUT and not evidence.fails_against(suspect):
        return "not relied on"  # A leaning that does no harm is worth no great cost.
    return "voted" if are_in_favour(votes) else "outvoted"


def _untestable(named: Suspect, y: Ints) -> Ground:
    """With no view to remove it, and no spread within a class to correct for, it is the label."""
    varies = (explained_variance(named.values, y) < 0.9999).any()
    return "unopposed" if varies or named.nuisance.absent_from else "untested"


def _votes(
    suspect: Suspect,
    evidence: Evidence,
    signal: float,
    y: Ints,
    names: Floats | None,
    sites: Ints | None,
) -> tuple[Vote, ...]:
    nuisance = suspect.nuisance
    # Any column that goes with the label crosses the classes, a true cause's too.
    crosses = nuisance.source != "other column" and suspect.crosses_classes(y)
    is_suspicious = suspect.strength(y) > _STRONG or signal > _EASY_WITHOUT
    cast: dict[Vote, bool] = {
        "usual suspect": nuisance.usual,
        "held-out rows": suspect.has_wide_gap
        and is_suspicious
        and (crosses or evidence.is_misled(suspect)),
        "environments": is_suspicious and sites is not None and suspect.moves(y, sites),
        AGAINST: nuisance.describes_label
        or (names is not None and follows_class_names(suspect, names, y)),
    }
    return tuple(vote for vote, given in cast.items() if given)


def are_in_favour(votes: Sequence[Vote]) -> bool:
    return len(votes) > 2 * (AGAINST in votes)


def shortcuts_among(
    decisions: Sequence[Decision],
) -> tuple[tuple[Suspect, ...], tuple[Suspect, ...]]:
    """The shortcuts with rows on both sides, and the unopposed ones."""
    return (
        tuple(each.suspect for each in decisions if each.ground in ("named", "voted")),
        tuple(each.suspect for each in decisions if each.ground == "unopposed"),
    )


def _is_settled(decision: Decision) -> bool:
    return decision.acted_on or decision.ground == "kept"


def _repeats(suspect: Suspect, decisions: Sequence[Decision], y: Ints) -> bool:
    # Among many classes, a row that leaves one value of a shortcut goes against another too.
    is_one_value = y.max() > 1 and suspect.nuisance.source == "split" and suspect.is_opposed
    least = SAME_ROWS if is_one_value else _OVERLAP
    overlaps = (suspect.overlap(each.suspect, y) for each in decisions if _is_settled(each))
    return not suspect.nuisance.named and any(each > least for each in overlaps)


def _is_kept(nuisance: Nuisance, keep: Sequence[str]) -> bool:
    kept = [name for name in keep if nuisance.answers_to(name)]
    if kept and nuisance.named and nuisance.source != "environment":
        raise InputError(f"{kept[0]!r} is both to be kept and to be avoided. Choose one.")
    return bool(kept)
