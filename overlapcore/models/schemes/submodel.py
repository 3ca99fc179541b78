"""The models inside a scheme, and the fallbacks taken while fitting them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.dummy import DummyClassifier

from overlapcore.models.schemes.learner import Fit
from overlapcore.models.sharing import SharedFits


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
    """Fits a scheme's models in order, and records each fallback as a sentence."""

    def __init__(self, shared: SharedFits, learner: Any) -> None:
        self.shared = shared
        self.learner = learner
        self.models: list[SubModel] = []
        self.fallbacks: list[str] = []
        self.names = [str(label) for label in shared.classes]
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
        shared = self.shared
        name = f"M{len(self.models) + 1}"
        rows = shared.all_rows if selected is None else np.flatnonzero(selected)
        codes = (shared.codes if targets is None else targets)[rows]
        if len(rows) == 0:
            return self._add_plain(f"{name} has no rows to learn from ({description})")
        try:
            fit = shared.fit(self.learner, rows, codes)
        except ValueError as error:
            # Some learners need several rows a class. A fault of the learner itself comes again.
            shared.plain(self.learner)
            reason = " ".join(str(error).split()).rstrip(".")
            return self._add_plain(f"The learner refused {name}'s {len(rows)} rows ({reason})")
        names = np.array([(renamed or {}).get(code, text) for code, text in enumerate(self.names)])
        self.models.append(SubModel(name, description, rows, names[codes], fit, names))
        self._note_changes(self.models[-1])
        return self.models[-1]

    def _add_plain(self, cause: str) -> SubModel:
        self.fallbacks.append(f"{cause}, so a model of all rows takes its place.")
        return self.add("all rows, as a fallback")

    def _note_changes(self, model: SubModel) -> None:
        if len(model.classes) == 1:
            self.fallbacks.append(
                f"{model.name} saw only one class, so it always answers “{model.classes[0]}”."
            )
        elif isinstance(model.estimator, DummyClassifier):
            self.fallbacks.append(f"{model.name} always answers its rows' commonest class.")
        if k := model.fit.shrunk_k:
            self.fallbacks.append(f"{model.name} has only {k} rows, so k-NN's k was cut to {k}.")
