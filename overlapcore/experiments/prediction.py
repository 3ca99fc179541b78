"""Fit one method on all of a data set's rows, and predict other rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.arrays import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.data.sampling import stratified_sample
from overlapcore.errors import InputError
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.fitting import (
    APPROXIMATE_SVDD,
    describe_error,
    fit_notes,
    fit_with_groups,
)
from overlapcore.experiments.metrics import METRICS, positive_score
from overlapcore.experiments.plan import binary_only
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows
from overlapcore.io.table import append_columns
from overlapcore.models.detector import REGION_NAMES, regions_of
from overlapcore.models.schemes.rows import TrainingRows
from overlapcore.models.sharing import sharing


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
    if binary_only([contender.definition], training):
        raise InputError(
            f"{contender.definition.label} takes two classes, and the data has "
            f"{len(training.classes)}. Say which stands against the rest (--positive)."
        )
    fitted_on = f"{len(training.y):,} rows"
    if spec.sample is not None and spec.sample < len(training.y):
        training = training.take(stratified_sample(training.labels, spec.sample, spec.seed))
        fitted_on = f"a stratified sample of {len(training.y):,} of {fitted_on}"
    preprocessor = Preprocessor()
    X, y = preprocessor.fit_transform(training.X), training.labels
    X_new = preprocessor.transform(new.X)
    factory = EstimatorFactory(
        spec, replace(training, X=X), len(y), spec.seed, METRICS[spec.tune_metric]
    )
    try:
        with sharing(X, y, X_new):
            model = contender.build(factory)
            fit_with_groups(model, X, y, training.groups)
            predicted = model.predict(X_new)
            score, meaning = _score(model, X_new, predicted, training)
            detector, _ = TrainingRows.of(X, y).detect(spec.detector.build())
    except ValueError as error:
        raise InputError(
            f"{contender.label} cannot be used on this data. {describe_error(error)}"
        ) from error

    region = REGION_NAMES[regions_of(detector.membership(X_new))]

    notes = [f"{contender.label}, fitted on {fitted_on}. {meaning}", *fit_notes(model)]
    if contender.base_learner and (stand_in := contender.base_learner.stand_in_for(len(y))):
        notes.append(stand_in.note)
    if detector.approximate_:
        notes.append(APPROXIMATE_SVDD)
    added = pd.DataFrame({"prediction": predicted, "score": score, "region": region})
    return Predictions(append_columns(new.original, added), tuple(dict.fromkeys(notes)))


def _score(
    model: Any, X: Floats, predicted: NDArray[np.str_], training: Dataset
) -> tuple[Floats, str]:
    """Each row's score, and a sentence that explains it.

    With two classes it is the positive class's score; with more, the predicted class's.
    """
    kind = "margin" if hasattr(model, "decision_function") else "probability"
    if len(training.classes) == 2:
        meaning = f"The score is the {kind} of {training.positive!r}: higher is likelier."
        return positive_score(model, X, training.positive), meaning
    score = np.empty(len(X))
    for name in np.unique(predicted):
        score[predicted == name] = positive_score(model, X[predicted == name], name)
    return score, f"The score is the {kind} of the predicted class."
