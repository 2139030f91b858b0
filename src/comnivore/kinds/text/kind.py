"""Texts as a kind of part."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from comnivore import limits
from comnivore.data.cells import first_value, is_missing
from comnivore.data.rows import Likeness, Part, Rows
from comnivore.data.training_set import TrainingSet
from comnivore.encoders.hub import find_checkpoint
from comnivore.encoders.own import OwnEncoder
from comnivore.encoders.pinned import pinned_record
from comnivore.encoders.text import TextPreprocessing
from comnivore.errors import InputError
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.kind import Kind
from comnivore.kinds.text import views
from comnivore.kinds.text.candidate_sets import find_encoders, text_sets
from comnivore.kinds.text.copies import copy_keys
from comnivore.kinds.text.pairs import Compared
from comnivore.kinds.text.prose import likeness_to_texts
from comnivore.kinds.text.sentences import SentenceEncoder
from comnivore.kinds.text.style import LENGTH, STYLE
from comnivore.kinds.text.tfidf import TFIDF, TfIdf
from comnivore.kinds.text.word_lists import WORD_LISTS
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements
from comnivore.storage.records import Record
from comnivore.words.splitting import tidy

_FEW_UNITS = 50


class TextKind(Kind):
    name, noun, shown_as = "text", "texts", "passage"
    takes_encoders, named_nuisances = True, (LENGTH, STYLE, *WORD_LISTS)
    records = (
        pinned_record("text model", SentenceEncoder),
        Record("text preprocessing", TextPreprocessing, "most_tokens", "pooling"),
        Record("tfidf", TfIdf, "terms", "weights", "pieces"),
        Record("own encoder", OwnEncoder, "function"),
        Record("compared", Compared, "encoder"),
        Record("phrase mask", views.Mask, "name", "phrases", "paraphrases"),
        Record("paraphrases", views.Paraphrases, "encoder", "direction", "closeness"),
        Record("own text view", views.OwnTextView, "function"),
        Record("text views", views.TextChain, "first", "second"),
    )

    def recognises(self, values: Any) -> bool:
        if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
            return likeness_to_texts(pd.Series(values[:, 0])) is not None
        return isinstance(values, list) and isinstance(first_value(values), str)

    def resembles(self, column: pd.Series, folder: Path | None) -> Likeness | None:
        return likeness_to_texts(column)

    def read(self, values: Any, folder: Path | None) -> list[str]:
        if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
            values = values[:, 0]
        return [_text(item, row) for row, item in enumerate(values, start=1)]

    def for_training(self, cells: Any) -> Any:
        if not any(map(str.strip, cells)):
            raise InputError("Every text is empty.")
        return cells

    def copy_keys(self, cells: Any) -> Sequence[Hashable]:
        return copy_keys(cells)

    def encode(self, rows: Rows, sets: Sequence[CandidateSet]) -> Mapping[str, Any]:
        by_name = {each.view.name: each.view for each in sets}

        @cache
        def viewed(view: str, part: str) -> Any:
            return by_name[view]([tidy(text) for text in rows.cells(part)])

        return {s.name: s.encoder.encode(*(viewed(s.view.name, p) for p in s.parts)) for s in sets}

    def candidate_sets(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet | None
    ) -> list[CandidateSet]:
        encoders = find_encoders(settings.encoders, settings.precision)
        return text_sets(parts, encoders, settings.views, training.units if training else None)

    def measure(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet
    ) -> Measurements:
        from comnivore.kinds.text.nuisances import measure_texts

        measured = measure_texts(parts, settings, training)
        counts_words = any(isinstance(each.encoder, TfIdf) for each in measured.sets)
        if not counts_words or len(set(training.units)) >= _FEW_UNITS:
            return measured
        note = (
            f"TF-IDF keeps only words that {limits.FEWEST_UNITS} different texts or units share, "
            "so that the saved model gives nobody away. With so few, it may miss telling ones."
        )
        return replace(measured, notes=(*measured.notes, note))

    def suits(self, choice: Any, option: str) -> bool:
        if not isinstance(choice, str | os.PathLike) or str(choice).startswith("pixels"):
            return False
        if option == "views":
            return str(choice).partition(":")[0] in ("original", "mask")
        return choice == TFIDF or not find_checkpoint(str(choice)).reads_images

    def options_used(self, settings: Settings) -> set[str]:
        named = [each for each in settings.encoders if each != TFIDF and not callable(each)]
        used = {"precision"} if named or not settings.encoders else set()
        return used | {"nodes", "voters"}


def _text(item: Any, row: int) -> str:
    if not pd.api.types.is_scalar(item):
        raise InputError(f"Row {row:,} is a {type(item).__name__}, not a text.")
    text = "" if is_missing(item) else str(item)
    limits.check_limit(len(text), limits.TEXT_LENGTH, f"The text in row {row:,}", "characters")
    return text
