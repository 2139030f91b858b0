"""What the user asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a fit. An empty tuple or None means the default for the kind of input."""

    method: str = "auto"
    encoders: tuple[Any, ...] = ()
    """Hugging Face names, local folders, "pixels", "tfidf", or the user's own encoders."""
    views: tuple[Any, ...] = ()
    """Specifications such as "subject+crop:top", or the user's own functions."""
    avoid: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    nuisance_sources: tuple[Callable[[Any], Any], ...] = ()
    """Functions from the input rows to one value or vector a row."""
    nodes: Literal["agglomeration", "pca", "ica"] | None = None
    voters: tuple[Any, ...] = ()
    knowledge: Any = None
    """Where the labels' descriptions come from: a mapping, "wikipedia", or a function."""
    captioner: str | None = None
    precision: Literal["auto", "fp32"] = "auto"
    cluster: Any = None
    """A Dask scheduler's address, or a client."""
    seed: int = 0
