"""Images as a kind of part."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from comnivore.data.rows import Likeness, Part, Rows
from comnivore.data.training_set import TrainingSet
from comnivore.encoders.hub import find_checkpoint
from comnivore.features.candidate_sets import CandidateSet
from comnivore.kinds.image.block import Block, BlockPictures
from comnivore.kinds.image.candidate_sets import BACKGROUND, ORIGINAL, chosen_sets, is_pretrained
from comnivore.kinds.image.encoding import encode_images
from comnivore.kinds.image.files import check_images, image_digests, open_image
from comnivore.kinds.image.properties import PROPERTIES
from comnivore.kinds.image.reading import are_images, likeness_to_images, read_images
from comnivore.kinds.image.records import RECORDS
from comnivore.kinds.kind import Kind
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements

_SHOWN_SIDE = 200


class ImageKind(Kind):
    """What only fitting needs is imported when it is used, so that `predict` starts quickly."""

    name, noun, shown_as = "image", "images", "picture"
    records, takes_encoders, named_nuisances = RECORDS, True, (BACKGROUND, *PROPERTIES)

    def recognises(self, values: Any) -> bool:
        return are_images(values)

    def resembles(self, column: pd.Series, folder: Path | None) -> Likeness | None:
        return likeness_to_images(column, folder)

    def read(self, values: Any, folder: Path | None) -> Any:
        return read_images(values, folder)

    def check_readable(self, cells: Any) -> None:
        check_images(cells)

    def copy_keys(self, cells: Any) -> Sequence[str]:
        return image_digests(cells)

    def encode(self, rows: Rows, sets: Sequence[CandidateSet]) -> Mapping[str, Any]:
        return encode_images(rows.cells(sets[0].parts[0]), sets)

    def candidate_sets(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet | None
    ) -> list[CandidateSet]:
        return chosen_sets(parts[0], settings, _views(parts[0], settings, training)[0])

    def measure(
        self, parts: Sequence[Part], settings: Settings, training: TrainingSet
    ) -> Measurements:
        from comnivore.kinds.image.nuisances import measure_images

        views, notes = _views(parts[0], settings, training)
        measured = measure_images(
            parts[0], chosen_sets(parts[0], settings, views), settings, training
        )
        return replace(measured, notes=(*notes, *measured.notes))

    def suits(self, choice: Any, option: str) -> bool:
        if option == "views":
            return isinstance(choice, str | list) and not str(choice).startswith("mask:")
        if choice == "tfidf" or not is_pretrained(choice):
            return isinstance(choice, str) and choice != "tfidf"
        return find_checkpoint(choice).reads_images

    def options_used(self, settings: Settings) -> set[str]:
        from comnivore.kinds.image.nuisances import reader_for

        views = " ".join(map(str, settings.views))
        reads_words = "cover-words" in views or (settings.method == "auto" and reader_for(settings))
        pretrained = not settings.encoders or any(map(is_pretrained, settings.encoders))
        used = {"precision"} if pretrained or reads_words or "subject" in views else set()
        return (
            used | {"nodes", "voters"} | ({"descriptions", "captioner"} if reads_words else set())
        )

    def show(self, cell: Any) -> Image.Image:
        return open_image(cell, at_least=_SHOWN_SIDE)

    def show_views(self, cell: Any, sets: Sequence[CandidateSet]) -> dict[str, Image.Image]:
        pictures = BlockPictures(Block([cell], sets))
        views = {each.view.name: pictures.viewed(each)[0].flattened() for each in sets}
        return views if ORIGINAL in views else {ORIGINAL: self.show(cell), **views}


def _views(
    part: Part, settings: Settings, training: TrainingSet | None
) -> tuple[list[Any], list[str]]:
    """The views that the user named, each fitted if it needs that, and notes on them."""
    if training is None:
        return list(settings.views or [ORIGINAL]), []
    from comnivore.kinds.image.words.automated_view import fit_word_view

    fitted = [fit_word_view(view, part, training, settings) for view in settings.views]
    return [view for view, _ in fitted], [note for _, notes in fitted for note in notes]
