"""A rare class that the model mostly misses, which a high accuracy hides."""

from comnivore.evaluation.scores import Evaluation
from comnivore.pages.figures import counted, figure, listed
from comnivore.settings import WITH_WEIGHTS

# A class is rare at this share of the largest one's rows, and missed below this recall.
_RARE, _MISSED = 0.5, 0.5


def rare_class_warnings(scores: Evaluation | None, method: str, is_weighted: bool) -> list[str]:
    """Which rare classes go unfound, and what to do; or nothing.

    `is_weighted` says that the classes were already evened out, or given weights.
    """
    if scores is None or scores.classes.empty:
        return []
    table = scores.classes
    missed = table[(table["rows"] <= _RARE * table["rows"].max()) & (table["value"] < _MISSED)]
    if missed.empty:
        return []
    rows = missed["rows"].sum()
    names = listed([repr(name) for name in missed.sort_values("value", kind="stable")["name"]])
    found = (
        f"The model finds {missed['value'] @ missed['rows'] / rows:.0%} of the rare "
        f"{'class' if len(missed) == 1 else 'classes'} {names} ({counted(rows, 'row')}, "
        f"{figure(rows / table['rows'].sum())} of all)."
    )
    return [f"{found} To trade accuracy for recall, {_remedy(method, is_weighted)}."]


def _remedy(method: str, is_weighted: bool) -> str:
    if method in WITH_WEIGHTS and is_weighted:
        return "give such a class more weight: --class-weight CLASS=N (class_weight= in Python)"
    other = "" if method in WITH_WEIGHTS else f"the method {' or '.join(WITH_WEIGHTS)} and "
    return f'fit with {other}--class-weight balanced (class_weight="balanced" in Python)'
