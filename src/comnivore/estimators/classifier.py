"""The classifier."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from comnivore.arrays import Floats
from comnivore.data.arguments import as_column
from comnivore.data.labels import class_indices, no_labels, unknown_classes
from comnivore.estimators.base import ComnivoreEstimator


class ComnivoreClassifier(ClassifierMixin, ComnivoreEstimator):  # type: ignore[misc]
    """A classifier of images, texts, tables or embeddings that does not lean on shortcuts.

    `text`, `feature`, `encoder`, `view`, `avoid`, `keep`, `nuisance_source` and `voters` take one
    value or a list. None means the default for the kind of input.

    Parameters
    ----------
    method : str, default "auto"
        Or "comnivore-g", "comnivore-v", "erm", "irm", "rex", "groupdro", "dfr" or "xrm".
    text, image : str
        The columns of X that hold texts, and the one that holds images. Columns called "text"
        and "image" need no naming.
    images : str or path
        The folder that the images' paths, or their bare names, lie in.
    feature : str
        The columns to learn from beside texts or images. Of a plain table, only these are used.
    encoder : str, path or function
        A Hugging Face name, a local folder, "pixels", "tfidf", or an encoder of your own.
    view : str or function
        Such as "grayscale" or "subject+crop:top", or a function from an image to an image.
    avoid : str
        Words for what the model must not rely on.
    keep : str
        Suspected shortcuts to leave alone: a column, a word, "background".
    class_weight : "balanced" or mapping
        How much a row of each class counts. "balanced" finds more of a rare class, for accuracy.
    nuisance_source : function
        From the input rows to one value or vector a row, which the model must not rely on.
    nodes : "agglomeration", "pca" or "ica"
        How embeddings become the nodes of a graph.
    voters : str or function
        The discovery algorithms to fuse.
    knowledge : mapping, "wikipedia", function or Knowledge
        What you know beforehand: descriptions of the images' classes, or links in a table's graph.
    captioner : str
        A captioning model to describe the images with, in place of the built-in vocabulary.
    precision : "auto" or "fp32", default "auto"
        "auto" runs encoders in the fastest precision that the hardware has.
    cluster : str or dask.distributed.Client
        A Dask cluster to spread the work over.
    random_state : int, RandomState or None, default 0

    Attributes
    ----------
    classes_ : array of shape (classes,)
    summary_ : Summary
        What the fit found, as text, data frames and a page.
    shortcuts_, weights_ : DataFrame
        The suspected shortcuts, and each training row's group and weight.
    importances_ : DataFrame
        The columns and words that the model uses most.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> ComnivoreClassifier().fit(X, y).predict(X.iloc[[0, 50, 100]]).tolist()
    [0, 1, 2]
    """

    _task = "classify"

    @property
    def classes_(self) -> NDArray[Any]:
        values = self._predictor().class_values
        has_text = any(isinstance(value, str) for value in values)
        return np.array(pd.Series(values, dtype=object if has_text else None))

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (n, classes), in the order of `classes_`."""
        return self._predict(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label, which is read as `fit` reads it."""
        predicted, classes = self.predict_proba(X).argmax(axis=1), self._predictor().classes
        labels = as_column(y, "label", len(predicted))
        truth = class_indices(labels, [*classes, *unknown_classes(labels, classes)])
        if not (known := truth >= 0).any():
            raise no_labels(labels)
        if sample_weight is not None:
            sample_weight = as_column(sample_weight, "weight", len(truth)).to_numpy(float)[known]
        return float(np.average((predicted == truth)[known], weights=sample_weight))
