"""Numbers and lists as people read them."""

from collections.abc import Sequence

from comnivore.evaluation.scores import Metric, Score

_NAMES_LISTED = 3


def figure(value: float, metric: Metric = "accuracy") -> str:
    """An accuracy or an RMSE as people read it.

    >>> figure(0.9034), figure(0.9999), figure(12345.6, "rmse"), figure(0.01234, "rmse")
    ('90.3%', '99.9%', '12,346', '0.0123')
    """
    if metric == "accuracy":
        return "100%" if value == 1 else f"{min(value, 0.999):.1%}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}".rstrip(".")


def interval(score: Score, metric: Metric) -> str:
    """A score's interval, such as "82.0% to 94.3%"."""
    return f"{figure(score.low, metric)} to {figure(score.high, metric)}"


def chance(probability: float) -> str:
    """An estimated probability, which never claims certainty.

    >>> chance(0.826), chance(1.0)
    ('83%', '>99%')
    """
    return ">99%" if probability > 0.995 else f"{probability:.0%}"


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "class")
    ('1 row', '1,200 classes')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def duration(seconds: float) -> str:
    """A time taken.

    >>> duration(0.254), duration(75.2)
    ('0.25 s', '1 min 15 s')
    """
    if seconds < 60:
        return f"{seconds:.{2 if seconds < 1 else 1}f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


def listed(names: Sequence[str]) -> str:
    """Names in a sentence, cut short where they are many.

    >>> listed("a"), listed("abc"), listed("abcde")
    ('a', 'a, b and c', 'a, b, c and 2 more')
    """
    shown = list(names[:_NAMES_LISTED])
    if len(names) > _NAMES_LISTED:
        shown.append(f"{len(names) - _NAMES_LISTED} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
