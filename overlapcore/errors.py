"""The exception for bad input, whose message pages and commands show unchanged."""

OUT_OF_MEMORY = "The machine ran out of memory. Use fewer rows or columns."


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause, in one line.

    It is a ``ValueError``, so code that catches scikit-learn's input errors catches it too.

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
