"""Records of where the data forced a scheme to depart from its definition."""

from typing import Any, Self

_SENTENCES = {
    "no rows": "{model} has no rows to learn from ({description}), so a model of all rows takes "
    "its place.",
    "refused": "The learner refused {model}'s {rows} rows ({reason}), so a model of all rows "
    "takes its place.",
    "one class": "{model} saw only one class, so it always answers “{label}”.",
    "identical rows": "{model} always answers its rows' commonest class.",
    "smaller k": "{model} has only {rows} rows, so k-NN's k was cut to {rows}.",
    "class discarded": "Every row of “{label}” lies in the overlap and was discarded, so that "
    "class is never predicted.",
    "no folds": "Tuning found no fold with every class to train on and two to test on, so the "
    "rows were not split.",
    "fewer folds": "Tuning used {folds} of {wanted} folds, since a class is too small for more.",
    "sampled": "ν and the width were tuned on a sample of {rows:,} rows.",
    "undefined score": "The score was undefined on an inner fold, so the rows were not split.",
}


class Fallback(str):
    """One departure from a scheme. It is a record, and also the sentence that describes it.

    Attributes
    ----------
    kind : str
        Such as "no rows", "one class" or "smaller k".
    details : dict
        The facts in the sentence, such as ``model``, ``label`` and ``rows``.

    Examples
    --------
    >>> fallback = Fallback("one class", model="M1", label="a")
    >>> fallback.kind, fallback.details["model"]
    ('one class', 'M1')
    >>> print(fallback)
    M1 saw only one class, so it always answers “a”.
    """

    kind: str
    details: dict[str, Any]

    def __new__(cls, kind: str, **details: Any) -> Self:
        self = super().__new__(cls, _SENTENCES[kind].format(**details))
        self.kind, self.details = kind, details
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.kind,), self.details
