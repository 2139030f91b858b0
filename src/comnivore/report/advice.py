"""What would improve the data: groups to collect more of, and labels to check."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from comnivore.arrays import Floats
from comnivore.evaluation.scores import Evaluation
from comnivore.report.estimate import Labels
from comnivore.report.profiles import Profile, name_sides

# With fewer rows than this, an accuracy may be uncertain by more than 10 points either way.
_ENOUGH_ROWS = 100
_SURE = 0.9
_FAR_IN_RMSES = 5


def scarce_groups(
    label: str, profiles: Sequence[Profile], estimate: Evaluation | None
) -> pd.DataFrame:
    """`group`, `rows` and `why`: those that go against a shortcut, or else any that are small."""
    groups = [
        group for each in profiles if each.shortcut.acted_on for group in _against(each, label)
    ]
    if not groups and estimate is not None:
        sizes = estimate.classes if estimate.groups.empty else estimate.groups
        small = sizes[sizes["rows"] < _ENOUGH_ROWS]
        groups = [(row.name, row.rows, "too few to measure well") for row in small.itertuples()]
    table = pd.DataFrame(groups, columns=["group", "rows", "why"]).astype({"rows": int})
    return table.sort_values("rows", kind="stable", ignore_index=True)


def mislabelled_rows(
    labels: Labels, held_out: Floats | None, ordinary: Floats | None
) -> pd.DataFrame:
    """`row`, `label`, `predicted` and, with classes, its `probability`; the most doubtful first.

    The index is the row's position in the training set.
    Ordinary training must doubt the label too, or the row may only be hard without the shortcut.
    """
    if held_out is None:
        return pd.DataFrame(columns=["row", "label", "predicted"])
    second_opinion = held_out if ordinary is None else ordinary
    if labels.classes:
        best, doubt = held_out.argmax(axis=1), held_out.max(axis=1)
        flagged = (doubt >= _SURE) & (best != labels.y) & (second_opinion.argmax(axis=1) == best)
        # A model that misses most of a class is no judge of its labels.
        flagged &= pd.Series(best == labels.y).groupby(labels.y).transform("mean").to_numpy() >= 0.5
        columns = {"predicted": np.array(labels.classes)[best], "probability": doubt.round(4)}
    else:
        doubt = np.minimum(abs(held_out - labels.y), abs(second_opinion - labels.y))
        flagged = doubt > _FAR_IN_RMSES * np.sqrt(np.nanmean((held_out - labels.y) ** 2))
        columns = {"predicted": held_out}
    rows = np.flatnonzero(flagged)
    rows = rows[np.argsort(-doubt[rows], kind="stable")]
    found = {name: column[rows] for name, column in columns.items()}
    table = {"row": labels.numbers[rows], "label": labels.spelled()[rows], **found}
    return pd.DataFrame(table, index=rows)


def _against(profile: Profile, label: str) -> list[tuple[str, int, str]]:
    name = profile.shortcut.name
    prefix = "" if " / " in name else f"{name}="  # "woman / man" is named after its sides
    return [
        (
            f"{label}={value}, {prefix}{name_sides(rare.index[rare])}",
            profile.counts.loc[value, rare].sum(),
            "goes against a shortcut",
        )
        for value, rare in profile.rare.iterrows()
        if rare.any()
    ]
