"""Which views of the texts go through which encoders."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import combinations
from typing import Any

import numpy as np

from comnivore import limits
from comnivore.arrays import Ints
from comnivore.data.rows import Part
from comnivore.encoders.own import OwnEncoder
from comnivore.encoders.text import MINILM
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.text.pairs import Compared
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.kinds.text.tfidf import TFIDF, TfIdf, fit_tfidf
from comnivore.kinds.text.views import ORIGINAL, parse_text_view
from comnivore.words.splitting import tidy


def text_sets(
    parts: Sequence[Part],
    encoders: Sequence[Any],
    views: Sequence[Any] = (),
    units: Ints | None = None,
) -> list[CandidateSet]:
    """For each view and each of `find_encoders`: a set a text, and one for each pair of texts.

    A view is "original", "mask:PHRASE", or a function between strings.
    """
    groups = [*((part,) for part in parts), *combinations(parts, 2)]
    sets = []
    for view in map(parse_text_view, views or [ORIGINAL]):
        for encoder, group in ((each, group) for each in encoders for group in groups):
            if encoder == TFIDF:
                texts = view([tidy(text) for part in group for text in part.cells])
                encoder = fit_tfidf(texts, None if units is None else np.tile(units, len(group)))
            if isinstance(encoder, TfIdf) and not encoder.terms:
                continue
            names = tuple(part.name for part in group)
            prefix = " against ".join(names) + ": " if len(parts) > 1 else ""
            name = f"{prefix}{view.name} ({encoder.name})"
            sets.append(
                CandidateSet(name, names, Compared(encoder) if names[1:] else encoder, view)
            )
    if not sets:
        raise InputError(
            f"No word occurs in {limits.FEWEST_UNITS} different texts of as many units, so "
            "TF-IDF has nothing to count. "
            "Add texts, or use a sentence encoder."
        )
    return sets


def find_encoders(choices: Sequence[Any] = (), precision: str = "auto") -> list[Any]:
    """From "tfidf", which is yet to be fitted, models' names, and functions from a string.

    The default adds MiniLM where it can run.
    """
    if not choices:
        has_models = all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))
        choices = [TFIDF, MINILM] if has_models else [TFIDF]
    return [_find_encoder(choice, precision) for choice in choices]


def _find_encoder(choice: Any, precision: str) -> Any:
    if choice == "pixels":
        raise InputError(f"The encoder pixels reads images. For texts, use {TFIDF} or {MINILM}.")
    if isinstance(choice, str | os.PathLike):
        return TFIDF if choice == TFIDF else SentenceEncoder.find(os.fspath(choice), precision)
    return OwnEncoder.of(choice)
