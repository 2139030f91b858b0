"""Which of the user's options a fit has no use for. None of them goes unmentioned."""

from comnivore.data.training_set import TrainingSet
from comnivore.data.wording import quoted
from comnivore.kinds.dispatch import by_kind
from comnivore.settings import WITH_WEIGHTS, Settings

PAPER = ("comnivore-g", "comnivore-v")
_WITH_GRAPHS = ("auto", *PAPER)


def without_effect(training: TrainingSet, settings: Settings) -> list[str]:
    """A sentence for each option that the method, or the kind of data, leaves unused."""
    rows, method = training.rows, settings.method
    used = {name for kind, _, own in by_kind(rows, settings) for name in kind.options_used(own)}
    is_auto = method == "auto"
    words, kept_words = (
        [n for n in names if rows.column(n) is None] for names in (settings.avoid, settings.keep)
    )
    by_method = {
        f"avoid ({quoted(words)})": words and not is_auto,
        f"keep ({quoted(kept_words)})": kept_words and not is_auto,
        "nuisance_source": settings.nuisance_sources and not is_auto,
        "nuisance": not training.nuisances.empty and method in (*PAPER, "xrm"),
        "env": training.environments is not None and method == "xrm",
        "val": training.validation is not None and method in PAPER,
        "weight": training.row_weights is not None and method not in WITH_WEIGHTS,
        "class_weight": training.class_weights is not None and method not in WITH_WEIGHTS,
        "voters": settings.voters and method not in _WITH_GRAPHS,
        "nodes": settings.nodes and method not in _WITH_GRAPHS,
        "knowledge": settings.knowledge is not None and method not in _WITH_GRAPHS,
    }
    has_graph = method in PAPER or "voters" in used
    by_data = {
        "knowledge": (settings.descriptions is not None and "descriptions" not in used)
        or (settings.knowledge is not None and "knowledge" not in used),
        "captioner": settings.captioner is not None and "captioner" not in used,
        "precision": settings.precision != "auto" and "precision" not in used,
        "voters": settings.voters and not has_graph,
        "nodes": settings.nodes and "nodes" not in used,
    }
    data = " and ".join(dict.fromkeys(part.kind.noun for part in rows.parts))
    return [
        *(
            f"The option {name} has no effect with the method {method}."
            for name, unused in by_method.items()
            if unused
        ),
        *(
            f"The option {name} has no effect on {data} with these settings."
            for name, unused in by_data.items()
            if unused and not by_method.get(name)
        ),
    ]
