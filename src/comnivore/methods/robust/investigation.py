"""All the suspects, heard one at a time, so that one shortcut is not counted twice."""

from collections.abc import Sequence
from dataclasses import replace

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
        return not settled, not favoured, (against - along) @ court.ordinary

    cases = {}
    found: list[Suspect] = []
    kept: list[Suspect] = []
    for place, suspect in sorted(enumerate(sampled), key=lambda each: precedence(each[1])):
        if _is_kept(suspect.nuisance, keep):
            kept.append(suspect)
            case = Case(suspect, "kept")
        elif not suspect.nuisance.named and any(suspect.follows(each, y) for each in kept):
            continue
        elif (case := court.hear(suspect, found)).acted_on:
            found.append(suspect)
        elif not suspect.nuisance.named and any(suspect.follows(each, y) for each in found):
            continue
        in_full = replace(suspects[place], nuisance=case.suspect.nuisance)
        cases[place] = replace(case, suspect=in_full)
    return [cases[place] for place in sorted(cases)]


def shortcuts_among(cases: Sequence[Case]) -> tuple[tuple[Suspect, ...], tuple[Suspect, ...]]:
    """The shortcuts with rows on both sides, and the unopposed ones."""
    return (
        tuple(case.suspect for case in cases if case.acted_on and case.ruling != "unopposed"),
        tuple(case.suspect for case in cases if case.ruling == "unopposed"),
    )


def _is_kept(nuisance: Nuisance, keep: Sequence[str]) -> bool:
    kept = [name for name in keep if nuisance.answers_to(name)]
    if kept and nuisance.named and nuisance.source != "environment":
        raise InputError(f"{kept[0]!r} is both to be kept and to be avoided. Choose one.")
    return bool(kept)
