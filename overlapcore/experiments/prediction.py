"""Fit one method on all of a data set's rows, and predict other rows."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.data.sampling import stratified_sample
from overlapcore.diagnosis.compute import REGIONS
from overlapcore.errors import InputError
from overlapcore.experiments.estimator_factory import build_detector
from overlapcore.experiments.fitting import APPROXIMATE_SVDD, describe_error, fit_notes
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, build_estimator
from overlapcore.experiments.metrics import positive_score
from overlapcore.experiments.plan import binary_only
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows
from overlapcore.io.table import append_columns
from overlapcore.models.detector import OverlapDetector


@dataclass(frozen=True, eq=False)
class Predictions:
    """`rows` is the new file as read, then each row's prediction, score and region."""

    rows: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def predicted(self) -> pd.Series:
        return self.rows.iloc[:, -3]


def predict(spec: ExperimentSpec, training: Dataset, new: NewRows) -> Predictions:
    """Fit the spec's first method and learner on the training rows, and predict `new`.

    Imputing, encoding, scaling and the SVDDs that give the regions see the training rows only.
    """
    contender = spec.contenders[0]
    if spec.against_rest is not None:
        training = training.one_against_rest(spec.against_rest)
    if binary_only((contender.method,), training):
        raise InputError(
            f"{METHODS[contender.method].label} takes two classes, and the data has "
            f"{len(training.classes)}. Say which stands against the rest (--positive)."
        )
    fitted_on = f"{len(training.y):,} rows"
    if spec.sample is not None and spec.sample < len(training.y):
        training = training.take(stratified_sample(training.labels, spec.sample, spec.seed))
        fitted_on = f"a stratified sample of {len(training.y):,} of {fitted_on}"
    preprocessor = Preprocessor()
    X, y = preprocessor.fit_transform(training.X), training.labels
    X_new = preprocessor.transform(new.X)
    try:
        model = build_estimator(spec, contender, training, X, y).fit(X, y)
        predicted = model.predict(X_new)
        score, meaning = _score(model, X_new, predicted, training)
    except ValueError as error:
        raise InputError(
            f"{contender.label} cannot be used on this data. {describe_error(error)}"
        ) from error

    detector = _detector(model, spec, X, y)
    region = np.array(REGIONS)[detector.membership(X_new).sum(axis=1).clip(max=2)]

    notes = [f"{contender.label}, fitted on {fitted_on}. {meaning}", *fit_notes(model)]
    if contender.learner in LEARNERS and (
        stand_in := LEARNERS[contender.learner].stand_in_for(len(y))
    ):
        notes.append(stand_in.note)
    if detector.approximate_:
        notes.append(APPROXIMATE_SVDD)
    added = pd.DataFrame({"prediction": predicted, "score": score, "region": region})
    return Predictions(append_columns(new.original, added), tuple(dict.fromkeys(notes)))


def _detector(
    model: Any, spec: ExperimentSpec, X: NDArray[np.float64], y: NDArray[np.str_]
) -> OverlapDetector:
    """The SVDDs at the spec's settings, whatever the method. A scheme may have fitted them."""
    wanted, own = build_detector(spec), getattr(model, "detector_", None)
    same = type(own) is OverlapDetector and own.get_params() == wanted.get_params()
    return cast(OverlapDetector, own) if same else wanted.fit(X, y)


def _score(
    model: Any, X: NDArray[np.float64], predicted: NDArray[np.str_], training: Dataset
) -> tuple[NDArray[np.float64], str]:
    """The positive class's score of two classes, the predicted one's of more; and its meaning."""
    kind = "margin" if hasattr(model, "decision_function") else "probability"
    if len(training.classes) == 2:
        meaning = f"The score is the {kind} of {training.positive!r}: higher is likelier."
        return positive_score(model, X, training.positive), meaning
    score = np.empty(len(X))
    for name in np.unique(predicted):
        score[predicted == name] = positive_score(model, X[predicted == name], name)
    return score, f"The score is the {kind} of the predicted class."
