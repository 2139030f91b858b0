"""What the user asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

WITH_WEIGHTS = ("auto", "erm")
"""The methods that heed the weights of rows and classes."""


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
    descriptions: Any = None
    """Of the classes: a mapping, "wikipedia", or a function."""
    knowledge: Any = None
    """What the user knows of a table's causal graph."""
    captioner: str | None = None
    precision: Literal["auto", "fp32"] = "auto"
    cluster: Any = None
    """A Dask scheduler's address, or a client."""
    seed: int = 0


def as_tuple(option: Any) -> tuple[Any, ...]:
    """An option that was given as nothing, one value or several."""
    if isinstance(option, list | tuple | np.ndarray | pd.Index):
        return tuple(option)
    return () if option is None else (option,)
