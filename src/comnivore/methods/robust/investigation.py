"""All the suspects, heard one at a time, so that one shortcut is not counted twice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from comnivore.arrays import Ints
from comnivore.errors import InputError
from comnivore.methods.robust.hearing import Case, Court
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.trials import Bench, Trial
from comnivore.nuisances.nuisance import Nuisance


def investigate(
    suspects: Sequence[Suspect],
    bench: Bench,
    plain: Trial,
    environments: Ints | None,
    keep: Sequence[str],
) -> list[Case]:
    """A case for each suspect, but for those that are another estimate of an earlier one."""
    court, y = Court(bench, plain, environments), bench.task.y
    sampled = [each.take(bench.rows) for each in suspects]

    def precedence(suspect: Suspect) -> tuple[float, ...]:
        """The user's word first, then their measures and what a view removes, then the worst."""
        nuisance, (along, against) = suspect.nuisance, suspect.comparison(y)
        settled = nuisance.named or _is_kept(nuisance, keep)
        favoured = bool(nuisance.absent_from) or nuisance.source == "custom"
        return not settled, not favoured, float((against - along) @ court.ordinary)

    cases: dict[int, Case] = {}
    for place, suspect in sorted(enumerate(sampled), key=lambda each: precedence(each[1])):
        kept = [case.suspect for case in cases.values() if case.ruling == "kept"]
        if _is_kept(suspect.nuisance, keep):
            cases[place] = Case(suspect, "kept")
        elif not _repeats(suspect, kept, y):
            cases[place] = court.hear(suspect, _found(cases))
    if pair := _likeliest_pair(cases, y):
        together = court.hear_together([sampled[place] for place in pair], _found(cases))
        if all(case.acted_on for case in together):
            cases.update(zip(pair, together, strict=True))
    return [
        replace(case, suspect=replace(suspects[place], nuisance=case.suspect.nuisance))
        for place, case in sorted(cases.items())
        if case.acted_on or case.ruling == "kept" or not _repeats(case.suspect, _found(cases), y)
    ]


def shortcuts_among(cases: Sequence[Case]) -> tuple[tuple[Suspect, ...], tuple[Suspect, ...]]:
    """The shortcuts with rows on both sides, and the unopposed ones."""
    return (
        tuple(case.suspect for case in cases if case.acted_on and case.ruling != "unopposed"),
        tuple(case.suspect for case in cases if case.ruling == "unopposed"),
    )


def _found(cases: Mapping[int, Case]) -> list[Suspect]:
    return [case.suspect for case in cases.values() if case.acted_on]


def _repeats(suspect: Suspect, others: Sequence[Suspect], y: Ints) -> bool:
    return not suspect.nuisance.named and any(suspect.follows(other, y) for other in others)


def _likeliest_pair(cases: Mapping[int, Case], y: Ints) -> tuple[int, int] | None:
    """The first two distinct suspects that ordinary training fails on, and no remedy mended."""
    unmended = {
        place: case.suspect
        for place, case in cases.items()
        if case.ruling == "essential"
        and case.suspect.sure
        and not _repeats(case.suspect, _found(cases), y)
    }
    pairs = combinations(unmended, 2)
    return next(((a, b) for a, b in pairs if not unmended[b].follows(unmended[a], y)), None)


def _is_kept(nuisance: Nuisance, keep: Sequence[str]) -> bool:
    kept = [name for name in keep if nuisance.answers_to(name)]
    if kept and nuisance.named and nuisance.source != "environment":
        raise InputError(f"{kept[0]!r} is both to be kept and to be avoided. Choose one.")
    return bool(kept)
