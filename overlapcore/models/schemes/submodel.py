"""The models inside a scheme, and the fallbacks taken while fitting them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.dummy import DummyClassifier

from overlapcore.arrays import Indices, Mask
from overlapcore.models.rows import Rows
from overlapcore.models.schemes.learner import Fit, fit_all, fit_part
from overlapcore.notices import Notice, Private

_SENTENCES = {
    "no rows": "{model} has no rows to learn from ({description}), so a model of all rows takes "
    "its place.",
    "refused": "The learner refused {model}'s {rows} rows ({reason}), so a model of all rows "
    "takes its place.",
    "one class": "{model} ({description}) has only “{label}” rows, so it always answers that.",
    "identical rows": "{model} always answers its rows' commonest class.",
    "smaller k": "{model} has only {rows} rows, so k-NN's k was lowered to {rows}.",
    "class discarded": "Every row of “{label}” lies in the overlap region and was discarded, so "
    "that class is never predicted.",
    "no folds": "Tuning found no fold with every class to train on and two to test on, so the "
    "rows were not split.",
    "fewer folds": "Tuning used {folds} of {wanted} folds, since a class is too small for more.",
    "sampled": "ν and the width were tuned on a sample of {rows:,} rows.",
    "undefined score": "The score was undefined on every inner fold, so the rows were not split.",
}


class Fallback(Notice):
    """A departure from a scheme that the data forced: a sentence, with its facts as attributes.

    Attributes
    ----------
    kind : str
        Such as "no rows", "one class" or "smaller k".
    details : dict
        The facts in the sentence, such as ``model``, ``label`` and ``rows``.

    Examples
    --------
    >>> fallback = Fallback("one class", model="M1", description="the overlap region", label="a")
    >>> fallback.kind, fallback.details["model"]
    ('one class', 'M1')
    >>> print(fallback)
    M1 (the overlap region) has only “a” rows, so it always answers that.
    """

    kind: str
    details: dict[str, Any]

    def __new__(cls, kind: str, **details: Any) -> Self:
        # The reason is another library's error, which may quote cells.
        before, reason, after = _SENTENCES[kind].partition("{reason}")
        quoted = Private(details["reason"]) if reason else ""
        self = super().__new__(cls, before.format(**details), quoted, after.format(**details))
        self.kind, self.details = kind, details
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.kind,), self.details


@dataclass(frozen=True, eq=False)
class SubModel:
    """One fitted model of a scheme.

    Attributes
    ----------
    name : str
        "M1", "M2" or "M3".
    description : str
        What it was trained on, as a phrase.
    rows : ndarray of int
        Its training rows' positions in X.
    targets : ndarray of str
        Its training label for each: a class, "overlap", or "A or overlap".
    """

    name: str
    description: str
    rows: Indices = field(repr=False)
    targets: NDArray[np.str_] = field(repr=False)
    fit: Fit = field(repr=False)
    names: NDArray[np.str_] = field(repr=False)

    @property
    def estimator(self) -> Any:
        """The fitted learner; a ``DummyClassifier`` if there was nothing to learn."""
        return self.fit.estimator

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of ``estimator.classes_``."""
        return tuple(self.names[self.fit.codes].tolist())

    def predict(self, X: ArrayLike) -> NDArray[np.str_]:
        """This sub-model's own predictions, named as in `targets`."""
        return self.names[self.fit.decode(self.estimator.predict(X))]


class Builder:
    """Fits a scheme's models in order, and records each fallback."""

    def __init__(self, training: Rows, learner: Any) -> None:
        self.training = training
        self.learner = learner
        self.models: list[SubModel] = []
        self.fallbacks: list[Fallback] = []
        self.names = [str(label) for label in training.classes]
        extra = "overlap"
        while extra in self.names:
            extra += " region"
        self.names.append(extra)

    def add(
        self,
        description: str,
        selected: Mask | None = None,
        targets: Indices | None = None,
        renamed: Mapping[int, str] | None = None,
    ) -> SubModel:
        """Fit the scheme's next sub-model, or a model of all rows if that is impossible.

        Parameters
        ----------
        description : str
            What it is trained on, as a phrase.
        selected : ndarray of bool, optional
            Its training rows; by default all.
        targets : ndarray of int, optional
            A class code for every training row, selected or not; by default the true classes.
        renamed : mapping of code to str, optional
            Names to show in place of the classes' own.

        Returns
        -------
        SubModel
        """
        training = self.training
        name = f"M{len(self.models) + 1}"
        rows = np.arange(len(training)) if selected is None else np.flatnonzero(selected)
        codes = (training.codes if targets is None else targets)[rows]
        if len(rows) == 0:
            return self._add_plain(Fallback("no rows", model=name, description=description))
        try:
            fit = fit_part(training, self.learner, rows, codes)
        except ValueError as error:
            # Some learners need several rows per class. One that fails on all rows raises here.
            fit_all(training, self.learner)
            reason = " ".join(str(error).split()).rstrip(".")
            return self._add_plain(Fallback("refused", model=name, rows=len(rows), reason=reason))
        names = np.array(
            [(renamed or {}).get(code, text) for code, text in enumerate(self.names)], dtype=object
        )
        self.models.append(SubModel(name, description, rows, names[codes], fit, names))
        self._note_changes(self.models[-1])
        return self.models[-1]

    def _add_plain(self, cause: Fallback) -> SubModel:
        self.fallbacks.append(cause)
        return self.add("all rows, as a fallback")

    def _note_changes(self, model: SubModel) -> None:
        if len(model.classes) == 1:
            facts = {"description": model.description, "label": model.classes[0]}
            self.fallbacks.append(Fallback("one class", model=model.name, **facts))
        elif isinstance(model.estimator, DummyClassifier):
            self.fallbacks.append(Fallback("identical rows", model=model.name))
        if k := model.fit.shrunk_k:
            self.fallbacks.append(Fallback("smaller k", model=model.name, rows=k))
