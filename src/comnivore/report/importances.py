"""Which columns and words a model uses most: how far its scores move when one is shuffled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from comnivore.arrays import Floats, Ints
from comnivore.data.rows import Rows
from comnivore.end_models.boosted import BoostedTrees
from comnivore.end_models.calibration import log_probabilities
from comnivore.end_models.linear import LinearModel
from comnivore.end_models.model import EndModel, Model
from comnivore.features.candidate_sets import (
    CandidateSet,
    Features,
    encode,
    parts_read,
    side_by_side,
)
from comnivore.features.columns import Columns
from comnivore.features.statistics import sample_rows

_SAMPLED_ROWS = 1_000
# A model that is not linear is run once a column, on this many rows in all.
_SHUFFLED_ROWS = 10_000
_MOST_SHUFFLED_COLUMNS = 1_000
_PRINTED = 5
_COLUMNS = ["name", "kind", "share", "points_to"]


@dataclass(frozen=True)
class Probe:
    """A model, and the few training rows on which its importances are measured when asked for."""

    model: Model
    classes: tuple[str, ...]
    rows: Rows
    """Only the parts that become columns or words."""
    widths: dict[str, int]
    """Of the other candidate sets, whose features have no names."""

    @classmethod
    def of(cls, model: Model, rows: Rows, classes: tuple[str, ...], seed: int) -> "Probe | None":
        """None if the model reads no columns and counts no words."""
        if not (named := [each for each in model.sets if _feature_names(each)]):
            return None
        sample = rows.take(sample_rows(len(rows), _SAMPLED_ROWS, seed))
        unnamed = encode(sample.take(slice(1)), [s for s in model.sets if not _feature_names(s)])
        parts = tuple(part for part in sample.parts if part.name in parts_read(named))
        return cls(model, classes, Rows(parts), {n: f.shape[1] for n, f in unnamed.items()})


def importances(probe: Probe | None) -> pd.DataFrame:
    """`name`, `kind`, `share` and, for a word, what it `points_to`; the most used first."""
    if probe is None or not (found := list(_measure(probe))):
        return pd.DataFrame(columns=_COLUMNS)
    every = pd.concat(found).sort_values("share", ascending=False, kind="stable")
    by_name = every[every["share"] > 0].groupby(["name", "kind"], as_index=False)
    table = by_name.agg({"share": "sum", "points_to": "first"})
    table["share"] /= table["share"].sum()
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def most_used_lines(table: pd.DataFrame) -> list[str]:
    """A line for the columns and one for the words, where the model has them."""
    columns, words = (table[table["kind"] == kind].head(_PRINTED) for kind in ("column", "word"))
    told = {
        "Columns": [f"{row.name!r} ({row.share:.0%})" for row in columns.itertuples()],
        "Words": [repr(name) for name in words["name"]],
    }
    return [f"{kind} used most: {', '.join(names)}." for kind, names in told.items() if names]


def _feature_names(source: CandidateSet) -> Sequence[str]:
    """The column or word of each feature; "" for a feature that has none."""
    return getattr(source.encoder, "feature_names", ())


def _measure(probe: Probe) -> Iterator[pd.DataFrame]:
    sets = {each.name: each for each in probe.model.sets if each.name not in probe.widths}
    features = encode(probe.rows, list(sets.values()))
    for names, model in probe.model.end_models:
        if isinstance(model, LinearModel):
            widths = [features[n].shape[1] if n in sets else probe.widths[n] for n in names]
            blocks = np.split(model.weights.reshape(sum(widths), -1), np.cumsum(widths)[:-1])
            for name, weights in zip(names, blocks, strict=True):
                if name in sets:
                    yield _of_weights(sets[name], features[name], weights, probe.classes)
        elif all(name in sets and isinstance(sets[name].encoder, Columns) for name in names):
            columns = pd.Series([column for name in names for column in _feature_names(sets[name])])
            if isinstance(model, BoostedTrees):  # They split on few of a wide table's columns.
                columns = columns.where(model.booster.feature_importance() > 0)
            if 0 < columns.nunique() <= _MOST_SHUFFLED_COLUMNS:
                yield _by_shuffling(model, side_by_side({n: features[n] for n in names}), columns)


def _of_weights(
    source: CandidateSet, features: Features, weights: Floats, classes: tuple[str, ...]
) -> pd.DataFrame:
    """What shuffling would show of a linear model, worked out from its weights."""
    names = pd.Series(_feature_names(source))
    weights = weights - weights.mean(axis=1, keepdims=True) if classes else weights
    if not sparse.issparse(features):
        places = _places(names)
        spreads = [_size((f := features[:, p] @ weights[p]) - f.mean(0)) for p in places.values()]
        return _frame(list(places), "column", spreads)
    variances = features.power(2).mean(axis=0) - features.mean(axis=0) ** 2
    spreads = np.sqrt(variances.clip(0) * (weights**2).mean(axis=1))
    ends = np.array(classes or ("lower", "higher"))
    favoured = weights.argmax(axis=1) if classes else (weights[:, 0] > 0).astype(int)
    return _frame(names, "word", spreads, ends[favoured])[names != ""]


def _by_shuffling(model: EndModel, features: Floats, names: pd.Series) -> pd.DataFrame:
    places, rng = _places(names), np.random.default_rng(0)
    features = rng.permutation(features)[: _SHUFFLED_ROWS // len(places)]
    before, others, spreads = _scores(model, features), np.roll(features, 1, axis=0), []
    for place in places.values():
        shuffled = features.copy()
        shuffled[:, place] = others[:, place]
        # A difference between two rows has twice the variance of one row.
        spreads.append(_size(_scores(model, shuffled) - before) / 2**0.5)
    return _frame(list(places), "column", spreads)


def _scores(model: EndModel, features: Floats) -> Floats:
    if (predicted := model.predict(features)).ndim == 1:
        return predicted
    logits = log_probabilities(predicted)
    return np.asarray(logits - logits.mean(axis=1, keepdims=True))


def _places(names: pd.Series) -> dict[str, Ints]:
    return dict(names.groupby(names).indices)


def _size(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _frame(names: Any, kind: str, spreads: Any, points_to: Any = "") -> pd.DataFrame:
    return pd.DataFrame(dict(zip(_COLUMNS, (names, kind, spreads, points_to), strict=True)))
