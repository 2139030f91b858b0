"""One fit, as both the estimators and the command line run it."""

from comnivore.data.training_set import TrainingSet
from comnivore.estimators.predictor import Predictor, text_columns
from comnivore.methods.registry import fit_method
from comnivore.methods.settings import Settings
from comnivore.progress import record_timings
from comnivore.report.summary import Summary, summarise


def fit_predictor(training: TrainingSet, settings: Settings) -> tuple[Predictor, Summary]:
    """The fitted model, and what was found on the way."""
    with record_timings() as timings:
        model, findings = fit_method(training, settings)
    inputs = training.inputs
    predictor = Predictor(
        model=model,
        method=settings.method,
        kind=inputs.kind,
        label=training.label,
        classes=training.classes,
        class_values=tuple(training.class_values.tolist()),
        columns=tuple(inputs.rows.columns) if inputs.kind == "table" else (),
        categories=text_columns(inputs),
        width=inputs.rows.shape[1] if inputs.kind in ("table", "embeddings") else 0,
    )
    return predictor, summarise(training, settings, model, findings, timings)
