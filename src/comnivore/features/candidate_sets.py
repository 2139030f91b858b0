"""A candidate set: some parts of each row, through a view and an encoder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from comnivore.data.rows import Rows
from comnivore.errors import InputError

Features: TypeAlias = Any
"""A float32 matrix of shape (n, d): a NumPy array, or SciPy CSR for word counts."""


@dataclass(frozen=True)
class CandidateSet:
    """How to compute it. A row's features depend on that row and on nothing else."""

    name: str
    parts: tuple[str, ...]
    """The names of the parts that it reads, all of one kind."""
    encoder: Any
    view: Any = None
    sources: tuple["CandidateSet", ...] = ()
    """The other candidate sets that it reads, in place of parts."""

    def describe(self) -> dict[str, str]:
        """For the record."""
        keys = {"encoder": "name", "revision": "revision", "precision": "precision"}
        told = {key: getattr(self.encoder, attribute, "") for key, attribute in keys.items()}
        return {"name": self.name, **told, "view": getattr(self.view, "name", "")}


def distinct(sets: Sequence[CandidateSet]) -> list[CandidateSet]:
    """The sets, unless two share a name."""
    names = [each.name for each in sets]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"Two candidate sets are both called {repeated[0]}. "
            "Name each encoder and view once, and give each function its own name."
        )
    return list(sets)


def parts_read(sets: Iterable[CandidateSet]) -> set[str]:
    return {name for each in sets for name in (*each.parts, *parts_read(each.sources))}


def encode(rows: Rows, sets: Sequence[CandidateSet]) -> dict[str, Features]:
    """Each set's features, by name and in order. A kind encodes all its sets in one go."""
    by_kind: dict[Any, dict[str, CandidateSet]] = {}
    for each in (source for wanted in sets for source in wanted.sources or [wanted]):
        by_kind.setdefault(rows.part(each.parts[0]).kind, {})[each.name] = each
    found: dict[str, Features] = {}
    for kind, own in by_kind.items():
        found |= kind.encode(rows, list(own.values()))
    for each in sets:
        if each.sources:
            sources = {source.name: found[source.name] for source in each.sources}
            found[each.name] = each.encoder.encode(side_by_side(sources))
    return {each.name: found[each.name] for each in sets}


def side_by_side(features: Mapping[str, Features]) -> Features:
    """The candidate sets as one matrix; a single set is not copied."""
    blocks = list(features.values())
    if len(blocks) == 1:
        return blocks[0]
    if any(sparse.issparse(block) for block in blocks):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)
