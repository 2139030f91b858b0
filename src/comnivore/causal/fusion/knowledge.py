"""What the user already knows. It is one more source, and the only one that is never wrong."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from comnivore.arrays import Bools
from comnivore.causal.fusion.acyclic import is_acyclic
from comnivore.errors import InputError

Edge = tuple[Hashable, Hashable]


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """Edges as (cause, effect) pairs of names, and features by name.

    >>> Knowledge(required=[("dose", "cure")]).matrices(["dose", "cure"])[0].tolist()
    [[False, True], [False, False]]
    """

    required: Collection[Edge] = ()
    forbidden: Collection[Edge] = ()
    """Each forbids one direction; give both to forbid any edge."""
    trusted: Collection[Hashable] = ()
    """Never called shortcuts."""
    distrusted: Collection[Hashable] = ()
    """Always called shortcuts."""

    def names(self) -> set[str]:
        """Every variable that is mentioned."""
        ends = [end for edge in (*self.required, *self.forbidden) for end in edge]
        return {str(name) for name in (*ends, *_listed(self.trusted), *_listed(self.distrusted))}

    def matrices(self, names: Sequence[str]) -> tuple[Bools, Bools]:
        """The required and the forbidden arrows."""
        required, forbidden = _matrix(self.required, names), _matrix(self.forbidden, names)
        for i, j in np.argwhere(required & forbidden):
            raise InputError(f"The edge {names[i]!r} -> {names[j]!r} is required and forbidden.")
        if not is_acyclic(required):
            raise InputError(f"The required edges {list(self.required)} form a cycle.")
        return required, forbidden

    def features(self, names: Sequence[str]) -> tuple[set[str], set[str]]:
        """The trusted and the distrusted features."""
        trusted, distrusted = (
            {names[_index(name, names)] for name in _listed(given)}
            for given in (self.trusted, self.distrusted)
        )
        for name in sorted(trusted & distrusted):
            raise InputError(f"The feature {name!r} is both trusted and distrusted.")
        return trusted, distrusted


def check_knowledge(knowledge: object, names: Sequence[str]) -> None:
    """Refuse unknown names and contradictions."""
    if isinstance(knowledge, Knowledge):
        knowledge.matrices(names)
        knowledge.features(names)
    elif knowledge is not None:
        raise InputError(f"Give what you know as a comnivore.Knowledge, not as {knowledge!r}.")


def _listed(given: Collection[Hashable]) -> Collection[Hashable]:
    return [given] if isinstance(given, str) else given


def _matrix(edges: Collection[Edge], names: Sequence[str]) -> Bools:
    matrix = np.zeros((len(names), len(names)), dtype=bool)
    for edge in edges:
        if not isinstance(edge, tuple | list) or len(edge) != 2:
            raise InputError(f"An edge is a (cause, effect) pair, not {edge!r}.")
        matrix[_index(edge[0], names), _index(edge[1], names)] = True
    return matrix


def _index(name: Hashable, names: Sequence[str]) -> int:
    if str(name) not in names:
        raise InputError(f"The knowledge names {name!r}, which is not one of the variables.")
    return names.index(str(name))
