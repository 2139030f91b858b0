"""The largest input that is accepted. Anything larger is refused before it can fill the memory."""

from comnivore.errors import InputError

PIXELS = 120_000_000
COLUMNS = 50_000
CLASSES = 1_000
TEXT_LENGTH = 1_000_000


def check_limit(count: int, limit: int, subject: str, things: str, advice: str = "") -> None:
    """Refuse `subject` if it has more than `limit` of `things`."""
    if count > limit:
        message = f"{subject} has {count:,} {things}; the limit is {limit:,}. {advice}"
        raise InputError(message.rstrip())
