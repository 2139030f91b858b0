"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something the user can mend. The message is one line that names the bad value."""
