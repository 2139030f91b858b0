"""The largest input that is accepted, lest it fill the memory, and the rarest value stored."""

from comnivore.errors import InputError

PIXELS = 120_000_000
COLUMNS = 50_000
CLASSES = 1_000
TEXT_LENGTH = 1_000_000

FEWEST_UNITS = 5
"""A model stores a word or a category only if this many units, such as people, share it."""


def check_limit(count: int, limit: int, subject: str, things: str, advice: str = "") -> None:
    """Refuse `subject` if it has more than `limit` of `things`."""
    if count > limit:
        message = f"{subject} has {count:,} {things}; the limit is {limit:,}. {advice}"
        raise InputError(message.rstrip())
