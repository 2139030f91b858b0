"""One fit, as both the estimators and the command line run it."""

from comnivore.data.training_set import TrainingSet
from comnivore.estimators.methods import fit_method
from comnivore.estimators.predictor import Predictor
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
        parts=training.rows.layout,
        label=training.label,
        classes=training.classes,
        class_values=tuple(training.class_values.tolist()),
    )
    return predictor, summarise(training, settings, model, findings, timings)
