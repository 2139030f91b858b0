"""Which candidate sets a fit starts from, for each kind of input."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from os import PathLike
from typing import Any

from comnivore.candidates.featurizer import Embeddings, Featurizer
from comnivore.candidates.images.encoders.pixels import Pixels
from comnivore.candidates.images.encoders.pretrained import DINOV2_SMALL, SIGLIP
from comnivore.candidates.images.featurizer import ImageFeatures, fit_image_features
from comnivore.candidates.table import fit_table_features
from comnivore.data.inputs import Inputs
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.methods.baselines.hidden_layer import IRM
from comnivore.methods.settings import Settings
from comnivore.nuisances.properties import COLOUR
from comnivore.words.embedding import reads_words

ORIGINAL = "original"
SUBJECT = "subject+zoom"
# The subject is a third of the tokens, which pays for the larger model.
_DEFAULT_PAIRS = ((DINOV2_SMALL, ORIGINAL), (SIGLIP, ORIGINAL), ("facebook/dinov2-base", SUBJECT))


def fit_featurizer(
    inputs: Inputs, settings: Settings, training: TrainingSet | None = None
) -> Featurizer:
    """The candidate sets that `settings` ask for, or the default ones.

    Without a training set, the default for images is one plain embedding of the whole image.
    """
    if IRM in settings.views and training is not None:
        from comnivore.methods.baselines.fit import add_irm_layer

        others = replace(settings, views=tuple(view for view in settings.views if view != IRM))
        return add_irm_layer(fit_featurizer(inputs, others, training), training, settings.seed)
    if inputs.kind == "images":
        return fit_image_featurizer(inputs, settings, training)[0]
    if inputs.kind == "texts":
        from comnivore.candidates.texts.featurizer import fit_text_features

        return fit_text_features(
            inputs.rows, settings.encoders, settings.views, precision=settings.precision
        )
    if settings.encoders or settings.views:
        kind = "a table" if inputs.kind == "table" else inputs.kind
        raise InputError(f"Encoders and views are for images and texts, and this data is {kind}.")
    if inputs.kind == "table":
        return fit_table_features(inputs.rows, settings.keep)
    return Embeddings(inputs.rows.shape[1])


def fit_image_featurizer(
    inputs: Inputs, settings: Settings, training: TrainingSet | None
) -> tuple[ImageFeatures, tuple[str, ...]]:
    """Every encoder that the user names on every view that they name, and notes on the views."""
    encoders = settings.encoders or (DINOV2_SMALL,)
    notes: list[str] = []
    pairs: Iterable[tuple[Any, Any]]
    if settings.views:
        pairs = product(encoders, [_fit_view(v, settings, training, notes) for v in settings.views])
    elif training is None:
        pairs = product(encoders, [ORIGINAL])
    else:
        named = [(each, view) for each in settings.encoders for view in _default_views(each)]
        plain = settings.method == "erm"
        pairs = [pair for pair in named or _DEFAULT_PAIRS if not plain or pair[1] == ORIGINAL]
        if not plain and COLOUR in {word.strip().casefold() for word in settings.avoid}:
            pairs = [*pairs, *((encoder, _in_grey(view)) for encoder, view in pairs)]
    return fit_image_features(inputs.rows, pairs, precision=settings.precision), tuple(notes)


def _fit_view(view: Any, settings: Settings, training: TrainingSet | None, notes: list[str]) -> Any:
    if training is None:
        return view
    from comnivore.words.automated_view import fit_word_view

    readers = [name for name in settings.encoders if _is_pretrained(name) and reads_words(name)]
    fitted, said = fit_word_view(
        view,
        training,
        knowledge=settings.knowledge,
        captioner=settings.captioner,
        encoder=next(iter(readers), SIGLIP),
        precision=settings.precision,
        seed=settings.seed,
    )
    notes += said
    return fitted


def _default_views(encoder: Any) -> tuple[str, ...]:
    """Finding the subject takes a pretrained model, which the user may be doing without."""
    return ORIGINAL, SUBJECT if _is_pretrained(encoder) else "bw"


def _in_grey(view: str) -> str:
    return {ORIGINAL: "grayscale", SUBJECT: f"{SUBJECT}+grayscale"}.get(view, view)


def _is_pretrained(encoder: Any) -> bool:
    return isinstance(encoder, str | PathLike) and str(encoder).partition(":")[0] != Pixels.name
