"""The kinds of part that rows may have."""

from comnivore.errors import InputError
from comnivore.kinds.embedding.kind import EmbeddingKind
from comnivore.kinds.image.kind import ImageKind
from comnivore.kinds.kind import Kind
from comnivore.kinds.table.kind import TableKind
from comnivore.kinds.text.kind import TextKind

KINDS: dict[str, Kind] = {}
"""By name. A bare list or array is of the first kind that recognises it."""


def register(kind: Kind) -> None:
    """Let rows have parts of this kind, and models that read them be saved and loaded."""
    others = [other for other in KINDS.values() if other.name != kind.name]
    taken = {record.type for other in others for record in other.records}
    if clashes := [record.type for record in kind.records if record.type in taken]:
        raise InputError(f"Another kind of part already has a record called {clashes[0]!r}.")
    KINDS[kind.name] = kind


register(ImageKind())
register(TextKind())
register(EmbeddingKind())
register(TableKind())
