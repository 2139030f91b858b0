"""What is measured on images beside their candidate sets: the background, properties and words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from comnivore.arrays import Floats
from comnivore.data.rows import Part
from comnivore.data.training_set import TrainingSet
from comnivore.encoders.image import SIGLIP
from comnivore.end_models.task import Task
from comnivore.features.candidate_sets import CandidateSet, encode
from comnivore.kinds.image.candidate_sets import BACKGROUND, ORIGINAL, image_set, word_reader
from comnivore.kinds.image.encoding import identity_of
from comnivore.kinds.image.pixels import Pixels
from comnivore.kinds.image.pretrained import Pretrained
from comnivore.kinds.image.properties import COLOUR, PROPERTIES, Properties, property_nuisances
from comnivore.kinds.image.views.plain import BlackAndWhite, Grayscale
from comnivore.kinds.image.views.subject import Background, Subject
from comnivore.kinds.image.views.view import Chain
from comnivore.kinds.image.words.automated_view import image_keywords, sample_images
from comnivore.kinds.image.words.avoid import avoid_nuisances
from comnivore.kinds.image.words.class_names import ClassNames
from comnivore.kinds.image.words.naming import WordScores
from comnivore.progress import stage
from comnivore.settings import Settings
from comnivore.shortcuts.measurements import Measurements, Searched
from comnivore.shortcuts.nuisance import Description, Nuisance, usual_spelling
from comnivore.words.descriptions import describes_labels, telling_names
from comnivore.words.embedding import embed_words
from comnivore.words.vocabulary import vocabulary

_CAPTION_WORDS = 200
_WHOLE = Chain(ORIGINAL, ())


def measure_images(
    part: Part, sets: Sequence[CandidateSet], settings: Settings, training: TrainingSet
) -> Measurements:
    """Further sets are encoded with these, only to measure nuisances."""
    with stage("encoding"):
        extras = {} if settings.method == "erm" else _extra_sets(part, sets, settings)
        everything = tuple({each.name: each for each in (*sets, *extras.values())}.values())
        encoded = encode(training.rows, everything)
    features = {each.name: encoded[each.name] for each in sets}
    ordinary = tuple(each.name for each in sets if not each.view.steps) or tuple(features)
    measured = Measurements(sets=everything, features=features, ordinary=ordinary)
    if not extras:
        return measured
    values = {purpose: encoded[each.name] for purpose, each in extras.items()}
    with stage("nuisances"):
        nuisances = _removed_by_views(values, sets)
    measured = replace(measured, nuisances=nuisances, searched=(Searched(ordinary),))
    if "words" not in extras:
        return measured
    with stage("words"):
        measured = _with_words(measured, part, extras["words"], values["words"], settings, training)
        return _with_class_names(measured, extras["words"], values["words"], settings, training)


def reader_for(settings: Settings) -> str | None:
    """The image-text model that puts suspects into words, if the fit has or needs one."""
    return word_reader(settings) or (SIGLIP if _words(settings) or settings.captioner else None)


def _extra_sets(
    part: Part, sets: Sequence[CandidateSet], settings: Settings
) -> dict[str, CandidateSet]:
    # Beside a set that is never cached, every image is decoded anyway.
    properties = Properties(2 * Pixels.suited_to(part.cells).side, all(map(identity_of, sets)))
    extras = {"properties": image_set(part, properties, _WHOLE)}
    if masks := [s.mask for each in sets for s in each.view.steps if isinstance(s, Subject)]:
        encoder = getattr(masks[0], "encoder", sets[0].encoder)
        extras[BACKGROUND] = image_set(part, encoder, Chain(BACKGROUND, (Background(masks[0]),)))
    if reader := reader_for(settings):
        extras["words"] = image_set(part, Pretrained.find(reader, settings.precision), _WHOLE)
    return extras


def _removed_by_views(
    values: Mapping[str, Floats], sets: Sequence[CandidateSet]
) -> tuple[Nuisance, ...]:
    """The background and the properties, each with the sets that lack it."""

    def through(*views: type) -> tuple[str, ...]:
        return tuple(s.name for s in sets if any(isinstance(v, views) for v in s.view.steps))

    nuisances = [
        replace(each, absent_from=through(Grayscale, BlackAndWhite) if each.name == COLOUR else ())
        for each in property_nuisances(values["properties"])
    ]
    if BACKGROUND in values:
        nuisances.insert(
            0,
            Nuisance(
                BACKGROUND, "view", values[BACKGROUND], absent_from=through(Subject), usual=True
            ),
        )
    return tuple(nuisances)


def _with_words(
    measured: Measurements,
    part: Part,
    read: CandidateSet,
    embeddings: Floats,
    settings: Settings,
    training: TrainingSet,
) -> Measurements:
    """Add the words to avoid, and the means to put every suspect into words."""
    reader = read.encoder
    avoided, notes = avoid_nuisances(embeddings, reader.name, _words(settings), training)
    words = list(vocabulary())
    if settings.captioner is not None:
        captioned = image_keywords(sample_images(part, settings.seed), settings.captioner, reader)
        words = list(dict.fromkeys([*words, *captioned[:_CAPTION_WORDS]]))
    scores = WordScores.of(embeddings, Task.of(training, 0).y, words, reader.name)
    is_label = partial(
        describes_labels,
        classes=training.classes,
        label=training.label,
        descriptions=settings.descriptions,
        encoder=reader.name,
    )

    def describe_split(levels: pd.Categorical) -> Description | None:
        if (told := scores.describe(levels)) is None:
            return None
        leading = [word for side in told.sides for word in side[:2]]
        return replace(told, describes_label=bool(is_label(leading).any()))

    described = [
        replace(each, describer=scores.describe) if each.source == "view" else each
        for each in measured.nuisances
    ]
    searched = tuple(replace(each, describer=describe_split) for each in measured.searched)
    return replace(
        measured, nuisances=(*avoided, *described), searched=searched, notes=tuple(notes)
    )


def _with_class_names(
    measured: Measurements,
    read: CandidateSet,
    embeddings: Floats,
    settings: Settings,
    training: TrainingSet,
) -> Measurements:
    """The names vote on suspects and, unless the user chose others, are a candidate set."""
    if not (names := telling_names(training.classes)):
        return measured
    vectors = embed_words(names, read.encoder.name)
    encoder = ClassNames(vectors - vectors.mean(axis=0))
    measured = replace(measured, name_scores=(scores := encoder.encode(embeddings),))
    if settings.views or not word_reader(settings):
        return measured
    own = CandidateSet(f"{encoder.name} ({read.encoder.name})", (), encoder, None, (read,))
    # They see the background, but were never taught that it goes with the label.
    nuisances = tuple(
        replace(each, absent_from=(*each.absent_from, own.name))
        if each.name == BACKGROUND and BACKGROUND not in map(usual_spelling, settings.avoid)
        else each
        for each in measured.nuisances
    )
    features = {**measured.features, own.name: scores}
    return replace(measured, sets=(*measured.sets, own), features=features, nuisances=nuisances)


def _words(settings: Settings) -> list[str]:
    """To avoid. The background and the properties are measured in better ways than by name."""
    return [w for w in settings.avoid if usual_spelling(w) not in (BACKGROUND, *PROPERTIES)]
