"""Texts into candidate sets: the way in for fitting and predicting."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from comnivore.candidates.featurizer import Features
from comnivore.candidates.texts.encoder import MINILM, OwnTextEncoder, SentenceEncoder
from comnivore.candidates.texts.splitting import tidy
from comnivore.candidates.texts.tfidf import FEWEST_TEXTS, TFIDF, TfIdf, fit_tfidf
from comnivore.candidates.texts.views import TextView, parse_text_view
from comnivore.errors import InputError
from comnivore.storage.parts import part
from comnivore.storage.supplied import Supplied


@part("text candidate set")
@dataclass(frozen=True)
class TextSet:
    """One view through one encoder."""

    encoder: TfIdf | SentenceEncoder | OwnTextEncoder
    view: TextView

    @property
    def name(self) -> str:
        return f"{self.view.name} ({self.encoder.name})"


@part("text features")
@dataclass(frozen=True)
class TextFeatures:
    """The featurizer of texts. A row depends on its own text and on nothing else."""

    sets: tuple[TextSet, ...]

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.sets]

    def transform(self, rows: Sequence[str]) -> dict[str, Features]:
        texts = [tidy(text) for text in rows]
        views = {each.view.name: each.view for each in self.sets}
        viewed = {name: view(texts) for name, view in views.items()}
        return {each.name: each.encoder.encode(viewed[each.view.name]) for each in self.sets}

    def only(self, names: Sequence[str]) -> "TextFeatures":
        by_name = {each.name: each for each in self.sets}
        return TextFeatures(tuple(by_name[name] for name in names))

    def describe(self) -> list[dict[str, str]]:
        return [
            {"name": each.name, **each.encoder.describe(), "view": each.view.name}
            for each in self.sets
        ]


def fit_text_features(
    texts: Sequence[str],
    encoders: Sequence[Any] = (),
    views: Sequence[Any] = (),
    *,
    precision: str = "auto",
) -> TextFeatures:
    """Settle a candidate set for each view through each encoder.

    An encoder is "tfidf", a model's name or folder, or a function from a string to a vector.
    A view is "original", "mask:PHRASE", or a function between strings.
    """
    found = find_text_encoders(encoders, precision)
    texts = [tidy(text) for text in texts]
    sets = [
        TextSet(fit_tfidf(view(texts)) if encoder == TFIDF else encoder, view)
        for view in map(parse_text_view, views or ["original"])
        for encoder in found
    ]
    sets = [each for each in sets if not isinstance(each.encoder, TfIdf) or each.encoder.terms]
    if not sets:
        raise InputError(
            f"No word occurs in {FEWEST_TEXTS} different texts, so TF-IDF has nothing to count. "
            "Add texts, or use a sentence encoder."
        )
    names = [each.name for each in sets]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two candidate sets are both called {repeated[0]}. Name each once.")
    return TextFeatures(tuple(sets))


def find_text_encoders(encoders: Sequence[Any] = (), precision: str = "auto") -> list[Any]:
    """Parts, or "tfidf", which is yet to be fitted. The default adds MiniLM where it can run."""
    if not encoders:
        has_models = all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))
        encoders = [TFIDF, MINILM] if has_models else [TFIDF]
    return [_find_encoder(choice, precision) for choice in encoders]


def _find_encoder(choice: Any, precision: str) -> Any:
    if choice == TFIDF or isinstance(choice, SentenceEncoder | OwnTextEncoder):
        return choice
    if choice == "pixels":
        raise InputError(f"The encoder pixels reads images. For texts, use {TFIDF} or {MINILM}.")
    if isinstance(choice, str | os.PathLike):
        return SentenceEncoder.find(os.fspath(choice), precision)
    if not callable(choice):
        raise InputError(f"An encoder is a name, a folder or a function, not {choice!r}.")
    return OwnTextEncoder(choice if isinstance(choice, Supplied) else Supplied.of(choice))
