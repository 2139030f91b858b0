"""One fit, as both the estimators and the command line run it."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from comnivore.data.rows import PartLayout
from comnivore.data.training_set import TrainingSet
from comnivore.estimators.methods import fit_method
from comnivore.estimators.predictor import Predictor
from comnivore.features.candidate_sets import CandidateSet
from comnivore.features.columns import Columns
from comnivore.progress import record_timings
from comnivore.report.summary import Summary, summarise
from comnivore.settings import Settings


def fit_predictor(training: TrainingSet, settings: Settings) -> tuple[Predictor, Summary]:
    """The fitted model, and what was found on the way."""
    with record_timings() as timings:
        model, findings = fit_method(training, settings)
    predictor = Predictor(
        model=model,
        method=settings.method,
        parts=tuple(_as_read(part, model.sets) for part in training.rows.layout),
        label=training.label,
        classes=training.classes,
        class_values=tuple(pd.Series(training.class_values).tolist()),
    )
    return predictor, summarise(training, settings, model, findings, timings)


def _as_read(part: PartLayout, sets: Sequence[CandidateSet]) -> PartLayout:
    """A column that the model does not read may later be absent, or written any way."""
    every = [source for each in sets for source in each.sources or [each]]
    read = {
        name for each in every if isinstance(each.encoder, Columns) for name in each.encoder.names
    }
    return replace(part, notations=tuple(each for each in part.notations if each.column in read))
