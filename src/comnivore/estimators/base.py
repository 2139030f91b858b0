"""What the classifier and the regressor share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, column_or_1d

from comnivore.arrays import Floats
from comnivore.causal.fusion.knowledge import Knowledge
from comnivore.data.arguments import as_training_set
from comnivore.data.labels import Task
from comnivore.data.parts import NamedInputs, as_rows, rows_like
from comnivore.data.rows import Rows
from comnivore.encoders.workers import use_cluster
from comnivore.errors import InputError
from comnivore.estimators.fitting import fit_predictor
from comnivore.estimators.predictor import Predictor
from comnivore.estimators.reports import INSIDE, SavedReport, report_path
from comnivore.estimators.saved import save_predictor
from comnivore.evaluation.scores import Evaluation
from comnivore.kinds.registry import KINDS
from comnivore.report.summary import Summary
from comnivore.settings import Settings, as_tuple
from comnivore.storage.files import write_atomically
from comnivore.storage.folder import check_destination


class ComnivoreEstimator(BaseEstimator):  # type: ignore[misc]
    """The options, `fit`, `evaluate` and `save`. `ComnivoreClassifier` describes the options."""

    _task: ClassVar[Task]
    _report: Summary | SavedReport

    # With scikit-learn's metadata routing on, these arrive without a call to `set_fit_request`.
    __metadata_request__fit: ClassVar = {"environments": True, "nuisance": True, "units": True}

    def __init__(
        self,
        method: str = "auto",
        *,
        text: str | list[str] | None = None,
        image: str | None = None,
        images: str | Path | None = None,
        feature: str | list[str] | None = None,
        encoder: Any = None,
        view: Any = None,
        avoid: str | list[str] | None = None,
        keep: str | list[str] | None = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        nuisance_source: Callable[[Any], Any] | list[Callable[[Any], Any]] | None = None,
        nodes: Literal["agglomeration", "pca", "ica"] | None = None,
        voters: Any = None,
        knowledge: Any = None,
        captioner: str | None = None,
        precision: Literal["auto", "fp32"] = "auto",
        cluster: Any = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.text = text
        self.image = image
        self.images = images
        self.feature = feature
        self.encoder = encoder
        self.view = view
        self.avoid = avoid
        self.keep = keep
        self.class_weight = class_weight
        self.nuisance_source = nuisance_source
        self.nodes = nodes
        self.voters = voters
        self.knowledge = knowledge
        self.captioner = captioner
        self.precision = precision
        self.cluster = cluster
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        environments: Any = None,
        nuisance: Any = None,
        units: Any = None,
        validation: tuple[Any, ...] | None = None,
    ) -> Self:
        """Find the shortcuts in the data, and fit a model that does not lean on them.

        Parameters
        ----------
        X : images (paths, PIL images or arrays), texts, a data frame, or an (n, d) array
        y : shape (n,)
            Rows with no label are left out.
        sample_weight : shape (n,), optional
            How much each row counts beside the others. Rows with a weight of zero are left out.
        environments : shape (n,), optional
            Where each row comes from, such as its hospital.
        nuisance : shape (n,), or a frame or mapping of such columns, optional
            What the model must not rely on.
        units : shape (n,), optional
            What rows share, such as a patient. They stay in one fold.
        validation : (X, y) or (X, y, environments, nuisance), optional
            Rows to choose the model by.
        """
        # scikit-learn expects its own words for these three.
        if isinstance(X, np.ndarray) and X.shape[1:] == (0,):
            check_array(X)
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None.")
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            y = column_or_1d(y, warn=True)
        training = as_training_set(
            as_rows(X, KINDS, named := named_inputs(vars(self))),
            y,
            task=self._task,
            environments=environments,
            nuisance=nuisance,
            units=units,
            sample_weight=sample_weight,
            class_weight=self.class_weight,
            validation=validation,
            folder=named.folder,
        )
        self.predictor_, self._report = fit_predictor(training, self._settings())
        return self

    @property
    def summary_(self) -> Summary:
        """What the fit found: `print` it, or read its data frames."""
        self._predictor()
        if not isinstance(self._report, Summary):
            raise AttributeError("A loaded model has no summary. Open report.html in its folder.")
        return self._report

    @property
    def shortcuts_(self) -> pd.DataFrame:
        """A row per suspected shortcut, with what was done about it and why."""
        return self.summary_.shortcuts

    @property
    def importances_(self) -> pd.DataFrame:
        """The columns and words that the model uses, the most used first."""
        return self.summary_.importances

    @property
    def weights_(self) -> pd.DataFrame:
        """Each training row's label, group and weight, for training a network of your own."""
        return self.summary_.rows

    @property
    def n_features_in_(self) -> int:
        """The number of columns of the training table or embeddings."""
        parts = self._predictor().parts
        if not (width := sum(part.width or len(parts) > 1 for part in parts)):
            raise AttributeError("Images and texts have no columns.")
        return width

    @property
    def feature_names_in_(self) -> Any:
        """The names of the columns that were inputs."""
        parts = self._predictor().parts
        columns = [name for p in parts for name in p.columns or [p.name] * (len(parts) > 1)]
        if all(name == f"x{place}" for place, name in enumerate(columns)):
            raise AttributeError("The training data had no column names.")
        return np.array(columns, dtype=object)

    def evaluate(self, X: Any, y: Any, groups: Any = None) -> Evaluation:
        """Scores overall, per class and per group, with counts and intervals.

        `groups` is one column, or a frame or mapping of several. They are crossed with the class.
        """
        with use_cluster(self.cluster):
            return self._predictor().evaluate(self._rows(X), y, groups)

    def save(self, folder: str | Path, report: str | Path | bool | None = None) -> None:
        """Write the model to `folder`, which is new, empty or holds a model, and can be shared.

        The report in it has only figures. The one with examples from the training data goes to
        `report`: by default FOLDER-report.html, beside the folder, and with False nowhere.
        """
        predictor, full, beside = self._predictor(), self._report, None
        check_destination(folder)
        if report and not full.has_examples:
            raise InputError("A loaded or unpickled model has no report with examples to write.")
        if full.has_examples and report is not False:
            beside = report_path(folder, None if report is True else report), full.to_html()
        figures = full.shareable().to_html()
        save_predictor(folder, predictor, {INSIDE: figures} if figures else {})
        if beside:
            with write_atomically(beside[0]) as partial:
                partial.write_bytes(beside[1].encode())

    def __getstate__(self) -> dict[str, Any]:
        """A pickle gives away no more than a saved folder."""
        state = dict(super().__getstate__())
        return state | {"_report": self._report.shareable()} if "_report" in state else state

    @property
    def _repr_html_(self) -> Callable[[], str]:
        if hasattr(self, "predictor_") and (page := self._report.to_html()):
            from comnivore.pages.rendering import framed

            return lambda: framed(page)
        return super()._repr_html_  # type: ignore[no-any-return]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        page = getattr(self, "_repr_html_", None)
        return {"text/plain": repr(self)} | ({"text/html": page()} if page else {})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _predict(self, X: Any) -> Floats:
        with use_cluster(self.cluster):
            return self._predictor().predict(self._rows(X))

    def _predictor(self) -> Predictor:
        if not hasattr(self, "predictor_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.predictor_

    def _rows(self, X: Any) -> Rows:
        return rows_like(X, self._predictor().needed, named_inputs(vars(self)).folder)

    def _settings(self) -> Settings:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        if not 0 <= seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
        if not all(map(callable, sources := as_tuple(self.nuisance_source))):
            raise InputError("nuisance_source takes functions. Give values to fit, as nuisance=.")
        if self.precision not in ("auto", "fp32"):
            raise InputError(f"The precision is auto or fp32, not {self.precision!r}.")
        of_graph = isinstance(self.knowledge, Knowledge)
        return Settings(
            method=self.method,
            encoders=as_tuple(self.encoder),
            views=as_tuple(self.view),
            avoid=tuple(map(str, as_tuple(self.avoid))),
            keep=tuple(map(str, as_tuple(self.keep))),
            nuisance_sources=sources,
            nodes=self.nodes,
            voters=as_tuple(self.voters),
            descriptions=None if of_graph else self.knowledge,
            knowledge=self.knowledge if of_graph else None,
            captioner=self.captioner,
            precision=self.precision,
            cluster=self.cluster,
            seed=int(seed),
        )


def named_inputs(options: Mapping[str, Any]) -> NamedInputs:
    """What an estimator's options say of the columns."""
    text, image, feature, images = map(options.get, ("text", "image", "feature", "images"))
    return NamedInputs.of(as_tuple(text), image, as_tuple(feature), images)
