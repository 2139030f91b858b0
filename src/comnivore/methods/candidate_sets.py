"""Which candidate sets a fit starts from, for each kind of input."""

from itertools import product
from typing import Any

from comnivore.candidates.featurizer import Embeddings, Featurizer
from comnivore.candidates.images.encoders.pixels import Pixels
from comnivore.candidates.images.encoders.pretrained import DINOV2_SMALL, SIGLIP
from comnivore.candidates.images.featurizer import ImageFeatures, fit_image_features
from comnivore.candidates.table import fit_table_features
from comnivore.data.inputs import Inputs
from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError
from comnivore.methods.settings import Settings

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
    if inputs.kind == "images":
        return fit_image_featurizer(inputs, settings, training)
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
) -> ImageFeatures:
    """Every encoder that the user names, on every view that they name."""
    encoders = settings.encoders or (DINOV2_SMALL,)
    pairs: Any
    if settings.views:
        pairs = product(encoders, settings.views)
    elif training is None or settings.method == "erm":
        whole = training is not None and not settings.encoders
        pairs = _DEFAULT_PAIRS[:2] if whole else product(encoders, [ORIGINAL])
    elif settings.encoders:
        pairs = [(each, view) for each in encoders for view in _default_views(each)]
    else:
        pairs = _DEFAULT_PAIRS
    return fit_image_features(inputs.rows, pairs, precision=settings.precision)


def _default_views(encoder: Any) -> tuple[str, ...]:
    """Finding the subject takes a pretrained model, which the user may have chosen to do without."""
    if callable(encoder) or str(encoder).partition(":")[0] == Pixels.name:
        return ORIGINAL, "bw"
    return ORIGINAL, SUBJECT
