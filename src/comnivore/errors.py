"""The one error, and the one warning, that users are meant to see."""


class InputError(ValueError):
    """Something the user can mend. The message is one line that names the bad value."""


class NoEffectWarning(UserWarning):
    """An option was given that this method, or this data, has no use for."""
