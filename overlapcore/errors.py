"""The exception for bad input, whose message pages and commands show unchanged."""

from collections.abc import Mapping
from typing import Any

from overlapcore.notices import Notice, Part, Private

OUT_OF_MEMORY = "The machine ran out of memory. Use fewer rows or columns."


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause, in one line.

    It is a ``ValueError``, so code that catches scikit-learn's input errors catches it too. Its
    ``notice`` is the message as a record, which the commands and the pages word in their own way.

    See Also
    --------
    load_dataset : Raises it for a file that cannot be read as a labelled table.

    Examples
    --------
    >>> from overlapcore import SVDD, InputError
    >>> try:
    ...     SVDD(nu=2).fit([[0], [1]])
    ... except InputError as error:
    ...     print(error)
    nu must be above 0 and at most 1, not 2.
    """

    def __init__(self, *parts: Part) -> None:
        self.notice = Notice(*parts)
        super().__init__(self.notice)


def describe_error(error: BaseException) -> Notice:
    """One line. Another library's error starts with its type's name, and may quote any cell."""
    if isinstance(error, InputError):
        return error.notice
    if isinstance(error, MemoryError):
        return Notice(OUT_OF_MEMORY)
    return Notice(f"{type(error).__name__}: ", Private(" ".join(str(error).split())))


def look_up(table: Mapping[str, Any], key: str, kind: str) -> Any:
    if key not in table:
        raise InputError(f"There is no {kind} {key!r}. Choose from {', '.join(table)}.")
    return table[key]
