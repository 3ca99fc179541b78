"""The one error that pages and commands show to the user as it is."""


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause, in one line."""
