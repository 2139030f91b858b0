"""The default method, and ordinary training, on images."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from comnivore.arrays import Floats
from comnivore.candidates.images.candidate_set import CandidateSet
from comnivore.candidates.images.encoders.pixels import Pixels
from comnivore.candidates.images.encoders.pretrained import SIGLIP, Pretrained
from comnivore.candidates.images.featurizer import ImageFeatures
from comnivore.candidates.images.views.plain import BlackAndWhite, Grayscale
from comnivore.candidates.images.views.subject import Background, Subject
from comnivore.candidates.images.views.view import Chain
from comnivore.data.training_set import TrainingSet
from comnivore.methods.candidate_sets import ORIGINAL, fit_image_featurizer
from comnivore.methods.findings import Findings
from comnivore.methods.model import Model
from comnivore.methods.robust.candidates import Candidates
from comnivore.methods.robust.fit import fit_robust
from comnivore.methods.robust.suspects import Suspect
from comnivore.methods.robust.task import Task
from comnivore.methods.settings import Settings
from comnivore.nuisances.avoid import avoid_nuisances
from comnivore.nuisances.naming import WordScores
from comnivore.nuisances.nuisance import Nuisance
from comnivore.nuisances.properties import COLOUR, PROPERTIES, Properties, property_nuisances
from comnivore.progress import stage
from comnivore.words.automated_view import image_keywords, sample_images
from comnivore.words.embedding import reads_words
from comnivore.words.knowledge import describes_labels
from comnivore.words.vocabulary import vocabulary

BACKGROUND = "background"
_CAPTION_WORDS = 200


def fit_images(training: TrainingSet, settings: Settings) -> tuple[Model, Findings]:
    """Encode the candidate sets, measure the nuisances beside them, and hand both over."""
    with stage("encoding"):
        featurizer, notes = fit_image_featurizer(training.inputs, settings, training)
        probes = None if settings.method == "erm" else _probes(featurizer.sets, training, settings)
        sets = filter(None, (*featurizer.sets, *(probes or ())))
        everything = ImageFeatures(tuple({each.name: each for each in sets}.values()))
        encoded = everything.transform(training.inputs.rows)
    whole = tuple(each.name for each in featurizer.sets if not each.view.steps)
    candidates = Candidates(
        featurizer=everything,
        sets={name: encoded[name] for name in featurizer.names},
        ordinary=whole or tuple(featurizer.names),
        notes=notes,
    )
    if probes is not None:
        with stage("nuisances"):
            candidates = _with_nuisances(candidates, probes, encoded, featurizer.sets)
        if probes.words is not None:
            with stage("words"):
                candidates = _with_words(candidates, probes.words, encoded, training, settings)
    return fit_robust(training, settings, candidates)


class _Probes(NamedTuple):
    """The sets that are encoded to measure nuisances, whether or not the model reads them."""

    properties: CandidateSet
    background: CandidateSet | None
    words: CandidateSet | None


def _probes(sets: Sequence[CandidateSet], training: TrainingSet, settings: Settings) -> _Probes:
    original = Chain(ORIGINAL, ())
    side = 2 * Pixels.suited_to(training.inputs.rows).side
    # Beside a set that is never cached, every image is decoded anyway.
    properties = CandidateSet(Properties(side, all(each.identity for each in sets)), original)
    background = None
    if masks := [s.mask for each in sets for s in each.view.steps if isinstance(s, Subject)]:
        encoder = getattr(masks[0], "encoder", sets[0].encoder)
        background = CandidateSet(encoder, Chain(BACKGROUND, (Background(masks[0]),)))
    readers = [
        each.encoder
        for each in sets
        if isinstance(each.encoder, Pretrained) and reads_words(each.encoder.name)
    ]
    if not readers and (_words_to_avoid(settings) or settings.captioner):
        readers = [Pretrained.find(SIGLIP, settings.precision)]
    return _Probes(properties, background, CandidateSet(readers[0], original) if readers else None)


def _with_nuisances(
    candidates: Candidates,
    probes: _Probes,
    encoded: Mapping[str, Floats],
    sets: Sequence[CandidateSet],
) -> Candidates:
    """Add what the views remove, and the images' properties."""

    def through(*views: type) -> tuple[str, ...]:
        return tuple(s.name for s in sets if any(isinstance(v, views) for v in s.view.steps))

    nuisances = [
        replace(each, absent_from=through(Grayscale, BlackAndWhite))
        if each.name == COLOUR
        else each
        for each in property_nuisances(encoded[probes.properties.name])
    ]
    searched = [probes.words.name if probes.words else candidates.ordinary[0]]
    if probes.background is not None:
        values = encoded[probes.background.name]
        nuisances.insert(0, Nuisance(BACKGROUND, "view", values, absent_from=through(Subject)))
        searched.append(probes.background.name)
    return replace(candidates, nuisances=nuisances, searched=tuple(encoded[n] for n in searched))


def _with_words(
    candidates: Candidates,
    reader: CandidateSet,
    encoded: Mapping[str, Floats],
    training: TrainingSet,
    settings: Settings,
) -> Candidates:
    """Add the words to avoid, and the means to put every suspect into words."""
    embeddings, encoder = encoded[reader.name], reader.encoder.name
    avoided, notes = avoid_nuisances(embeddings, encoder, _words_to_avoid(settings), training)
    words = list(vocabulary())
    if settings.captioner is not None:
        images = sample_images(training, settings.seed)
        words += image_keywords(images, settings.captioner, cast(Pretrained, reader.encoder))[
            :_CAPTION_WORDS
        ]
    scores = WordScores.of(embeddings, Task.of(training, 0).y, list(dict.fromkeys(words)), encoder)

    def describe(suspect: Suspect) -> Suspect | None:
        if suspect.nuisance.source not in ("view", "direction"):
            return suspect
        sides = scores.describe(suspect.levels)
        if suspect.nuisance.source == "view":
            return suspect.in_words(sides)
        known = describes_labels(
            [word for side in sides for word in side[:2]],
            training.classes,
            label=training.label,
            knowledge=settings.knowledge,
            encoder=encoder,
        )
        return None if known.any() else suspect.in_words(sides, " / ".join(s[0] for s in sides))

    return replace(
        candidates,
        nuisances=[*avoided, *candidates.nuisances],
        describe=describe,
        notes=(*candidates.notes, *notes),
    )


def _words_to_avoid(settings: Settings) -> list[str]:
    """The background and the properties are measured in better ways than by their names."""
    measured = {BACKGROUND, *PROPERTIES}
    return [word for word in settings.avoid if word.strip().casefold() not in measured]
