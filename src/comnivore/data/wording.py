"""Users' values, quoted short enough for a one-line message."""

from collections.abc import Iterable

_LONGEST = 60


def quoted(values: Iterable[object], most: int = 12) -> str:
    """The first few values, and how many more there are.

    >>> quoted("abc", most=2)
    "'a', 'b' and 1 more"
    """
    texts = [str(value) for value in values]
    shown = [text if len(text) <= _LONGEST else text[:_LONGEST] + "..." for text in texts[:most]]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return (", ".join(map(repr, shown)) or "none") + rest
