"""Short ways from plain values to what the stages take."""

from comnivore.cli.reading import Data
from comnivore.data.arguments import as_training_set
from comnivore.data.parts import NamedInputs, as_rows
from comnivore.data.rows import Part, Rows
from comnivore.estimators.saved import records
from comnivore.features.candidate_sets import encode
from comnivore.kinds.image.candidate_sets import image_sets
from comnivore.kinds.registry import KINDS
from comnivore.storage.folder import load_model, save_model


def rows_of(X, text=(), image=None, feature=(), images=None):
    return as_rows(X, KINDS, NamedInputs.of(text, image, feature, images))


def unchecked_rows(kind, cells):
    return Rows((Part(kind, KINDS[kind], cells),))


def training_set(X, y, **known):
    return as_training_set(rows_of(X), y, **known)


def read_data(path, **how):
    return Data.read(path, NamedInputs(), **how)


def cells(holder):
    """Of the one part of a training set, or of a file's data."""
    (part,) = holder.rows.parts
    return part.cells


def sets_of_images(images, pairs, precision="auto"):
    return image_sets(Part("image", KINDS["image"], images), pairs, precision)


def encoded_images(images, pairs, precision="auto"):
    return encode(unchecked_rows("image", images), sets_of_images(images, pairs, precision))


def saved_and_loaded(folder, value, supplied=()):
    save_model(folder, value, records())
    return load_model(folder, records(), supplied)
