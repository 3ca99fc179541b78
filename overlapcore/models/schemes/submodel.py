"""The models inside a scheme, and the fallbacks taken while fitting them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.dummy import DummyClassifier

from overlapcore.models.schemes.fallback import Fallback
from overlapcore.models.schemes.learner import Fit
from overlapcore.models.schemes.rows import TrainingRows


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
        What it was taught to answer for each: a class, "overlap", or "A or overlap".
    """

    name: str
    description: str
    rows: NDArray[np.intp] = field(repr=False)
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
        """This model's own answers, named as in `targets`."""
        return self.names[self.fit.decode(self.estimator.predict(X))]


class Builder:
    """Fits a scheme's models in order, and records each fallback."""

    def __init__(self, training: TrainingRows, learner: Any) -> None:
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
        selected: NDArray[np.bool_] | None = None,
        targets: NDArray[np.intp] | None = None,
        renamed: Mapping[int, str] | None = None,
    ) -> SubModel:
        """Fit the next model on the selected rows (all), with these codes (the true labels)."""
        training = self.training
        name = f"M{len(self.models) + 1}"
        rows = training.all_rows if selected is None else np.flatnonzero(selected)
        codes = (training.codes if targets is None else targets)[rows]
        if len(rows) == 0:
            return self._add_plain(Fallback("no rows", model=name, description=description))
        try:
            fit = training.fit(self.learner, rows, codes)
        except ValueError as error:
            # Some learners need several rows a class. A broken one raises again here.
            training.fit_all(self.learner)
            reason = " ".join(str(error).split()).rstrip(".")
            return self._add_plain(Fallback("refused", model=name, rows=len(rows), reason=reason))
        names = np.array([(renamed or {}).get(code, text) for code, text in enumerate(self.names)])
        self.models.append(SubModel(name, description, rows, names[codes], fit, names))
        self._note_changes(self.models[-1])
        return self.models[-1]

    def _add_plain(self, cause: Fallback) -> SubModel:
        self.fallbacks.append(cause)
        return self.add("all rows, as a fallback")

    def _note_changes(self, model: SubModel) -> None:
        if len(model.classes) == 1:
            self.fallbacks.append(Fallback("one class", model=model.name, label=model.classes[0]))
        elif isinstance(model.estimator, DummyClassifier):
            self.fallbacks.append(Fallback("identical rows", model=model.name))
        if k := model.fit.shrunk_k:
            self.fallbacks.append(Fallback("smaller k", model=model.name, rows=k))
