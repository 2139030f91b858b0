"""What each baseline must be given beyond the labels."""

from comnivore.data.training_set import TrainingSet
from comnivore.errors import InputError

NEED_TRAINING_GROUPS = ("irm", "rex", "groupdro")
NEED_VALIDATION_GROUPS = ("dfr",)
_CLASSIFY_ONLY = ("dfr", "xrm")


def needs_groups(method: str) -> bool:
    """Whether the method cannot run without someone's group labels."""
    return method in NEED_TRAINING_GROUPS + NEED_VALIDATION_GROUPS


def check_needs(method: str, training: TrainingSet) -> None:
    """Refuse, before any long work, a baseline that lacks what it needs."""
    how = "name a column with --env or --nuisance (environments= or nuisance= in Python)"
    if method in _CLASSIFY_ONLY and not training.classes:
        raise InputError(f"The method {method!r} is for classification, not regression.")
    if method in NEED_TRAINING_GROUPS and not _has_groups(training):
        raise InputError(f"The method {method!r} needs groups: {how}.")
    if method in NEED_VALIDATION_GROUPS:
        if training.validation is None:
            raise InputError(
                f"The method {method!r} needs a validation set: give one with --val "
                "(validation= in Python)."
            )
        if not _has_groups(training.validation):
            raise InputError(f"The method {method!r} needs groups in the validation set: {how}.")
        if len(set(training.validation.y)) < len(training.classes):
            raise InputError(f"The method {method!r} needs every class in the validation set.")


def _has_groups(training: TrainingSet) -> bool:
    return bool((training.attributes.nunique() > 1).any())
