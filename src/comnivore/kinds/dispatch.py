"""Each kind among the rows' parts, asked for its share of a fit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from comnivore.data.columns import require_columns
from comnivore.data.rows import Part, Rows
from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet, distinct
from comnivore.kinds.kind import Kind
from comnivore.settings import Settings, as_tuple
from comnivore.shortcuts.measurements import Measurements
from comnivore.shortcuts.nuisance import names_a_split, usual_spelling


def candidate_sets(
    rows: Rows, settings: Settings, training: TrainingSet | None = None
) -> list[CandidateSet]:
    """The sets of every part, for a method that measures no nuisances."""
    found = [
        kind.candidate_sets(parts, own, training) for kind, parts, own in by_kind(rows, settings)
    ]
    return distinct([each for sets in found for each in sets])


def measure(training: TrainingSet, settings: Settings) -> Measurements:
    """The encoded sets of every part, and the nuisances measured on them."""
    kinds = by_kind(training.rows, settings)
    measured = Measurements.join([kind.measure(parts, own, training) for kind, parts, own in kinds])
    distinct(measured.sets)
    return measured


def by_kind(rows: Rows, settings: Settings) -> Iterator[tuple[Kind, list[Part], Settings]]:
    """Each kind with its parts, and the encoders, views and names to avoid that are its own."""
    parts: dict[Kind, list[Part]] = {}
    for part in rows.parts:
        parts.setdefault(part.kind, []).append(part)
    encoded = {kind: own for kind, own in parts.items() if kind.takes_encoders}
    words = words_to_avoid(rows, settings)
    if not encoded and (settings.encoders or settings.views):
        noun = " and ".join(kind.noun for kind in parts)
        raise InputError(f"Encoders and views are for images and texts, and this data is {noun}.")
    if not encoded and words:
        if columns := [name for each in rows.layout for name in each.columns]:
            require_columns(columns, words)
        raise InputError(
            f"These rows cannot be searched for the word {words[0]!r}. "
            "Fit on the images or texts, or give it as a nuisance column."
        )
    encoders, views = (_share_out(settings, option, encoded) for option in ("encoders", "views"))
    for kind, own in parts.items():
        avoid = [name for name in settings.avoid if rows.column(name) is not None]
        if kind in encoded:
            theirs = {
                name for other in encoded if other is not kind for name in other.named_nuisances
            }
            avoid = [word for word in words if usual_spelling(word) not in theirs]
        chosen = {"encoders": tuple(encoders.get(kind, ())), "views": tuple(views.get(kind, ()))}
        yield kind, own, replace(settings, avoid=tuple(avoid), **chosen)  # type: ignore[arg-type]


def words_to_avoid(rows: Rows, settings: Settings) -> list[str]:
    """The names to avoid that are no column's, and no hidden split's."""
    return [n for n in settings.avoid if rows.any_column(n) is None and not names_a_split(n)]


def _share_out(
    settings: Settings, option: Literal["encoders", "views"], kinds: Mapping[Kind, Sequence[Part]]
) -> dict[Kind, list[Any]]:
    """A mapping says which part or kind each choice is for. A name shows that by itself."""
    shares: dict[Kind, list[Any]] = {kind: [] for kind in kinds}
    by_name = {name: k for k, parts in kinds.items() for p in parts for name in (k.name, p.name)}
    for choice in getattr(settings, option):
        if isinstance(choice, Mapping):
            for name, values in zip(
                require_columns(by_name, list(choice)), choice.values(), strict=True
            ):
                shares[by_name[name]] += as_tuple(values)
            continue
        takers = [kind for kind in kinds if len(kinds) == 1 or kind.suits(choice, option)]
        if not takers:
            raise InputError(
                f"It is not clear whether {getattr(choice, '__name__', choice)!r} is for "
                f"{' or '.join(kind.noun for kind in kinds)}. Check its spelling or, in Python, "
                f"give the {option} as a mapping from {quoted(by_name)}."
            )
        for kind in takers:
            shares[kind].append(choice)
    return shares
