"""Fit one method on all of a data set's rows, and predict other rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from overlapcore.arrays import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.data.sampling import stratified_sample
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import INNER_FOLDS, EstimatorFactory
from overlapcore.experiments.fitting import (
    APPROXIMATE_SVDD,
    describe_error,
    fit_notes,
    fit_with_groups,
    preprocessed,
)
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import binary_only, table_notes
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows
from overlapcore.io.table import append_columns
from overlapcore.models.detector import REGION_NAMES, regions_of
from overlapcore.models.schemes.rows import TrainingRows
from overlapcore.models.sharing import sharing

_SOFTENING = 0.01
_MEANINGS = {
    "margin": "The score is the margin of {}: higher is likelier.",
    "probability": "The score is the probability of {}, calibrated on held-out training rows. The "
    "prediction is the method's own decision, which need not change at 0.5.",
    "raw": "The score is the method's support for {}. It is not a probability: the classes are too "
    "small to calibrate it.",
}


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
    training = training.grouped
    about_table = table_notes(training)
    if spec.sample is not None and spec.sample < len(training.y):
        training = training.take(stratified_sample(training.labels, spec.sample, spec.seed))
        fitted_on = f"a stratified sample of {len(training.y):,} of {fitted_on}"
    preprocessor = Preprocessor()
    train = replace(training, X=preprocessor.fit_transform(training.X, training.labels))
    X, y, X_new = train.X, train.labels, preprocessor.transform(new.X)
    try:
        with sharing(X, y, X_new):
            model = _fit(contender, spec, train, len(y))
            predicted = model.predict(X_new)
            scores, kind = _scores(model, X_new, contender, spec, training)
            detector, _ = TrainingRows.of(X, y).detect(spec.detector.build())
    except ValueError as error:
        raise InputError(
            f"{contender.label} cannot be used on this data. {describe_error(error)}"
        ) from error

    region = REGION_NAMES[regions_of(detector.membership(X_new))]

    two_classes = len(training.classes) == 2
    shown = np.full(len(X_new), training.positive, dtype=object) if two_classes else predicted
    score = scores[np.arange(len(X_new)), pd.Index(training.classes).get_indexer(shown)]
    whose = repr(training.positive) if two_classes else "the predicted class"
    notes = [
        f"{contender.label}, fitted on {fitted_on}. The label is {training.label!r}. "
        + _MEANINGS[kind].format(whose),
        *fit_notes(model),
        *about_table,
    ]
    if contender.base_learner and (stand_in := contender.base_learner.stand_in_for(len(y))):
        notes.append(stand_in.note)
    if detector.approximate_:
        notes.append(APPROXIMATE_SVDD)
    added = pd.DataFrame({"prediction": predicted, "score": score, "region": region})
    return Predictions(append_columns(new.original, added), tuple(dict.fromkeys(notes)))


def _fit(contender: Contender, spec: ExperimentSpec, train: Dataset, table_rows: int) -> Any:
    factory = EstimatorFactory(spec, train, table_rows, spec.seed, METRICS[spec.tune_metric])
    model = contender.build(factory)
    fit_with_groups(model, train.X, train.labels, train.split_keys)
    return model


def _scores(
    model: Any, X: Floats, contender: Contender, spec: ExperimentSpec, training: Dataset
) -> tuple[Floats, str]:
    """Every class's score, and its key in `_MEANINGS`.

    A model of balanced or resampled classes overstates a rare one, so probabilities go through
    Platt's sigmoid, fitted on held-out training rows.
    """
    if hasattr(model, "decision_function"):
        margins = model.decision_function(X)
        return (np.c_[-margins, margins] if margins.ndim == 1 else margins), "margin"
    raw, held_out, truth = model.predict_proba(X), [], []
    try:
        splitter = training.splitter(INNER_FOLDS, spec.seed)
        for rows in splitter.split(training.X, training.labels, training.split_keys):
            train, test = preprocessed(*map(training.take, rows))
            held_out.append(_fit(contender, spec, train, len(training.y)).predict_proba(test.X))
            truth.append(test.labels)
    except ValueError:  # Too few rows for the folds, or for the method within one.
        return raw, "raw"
    labels = np.concatenate(truth) if truth else np.array([])
    if len(np.unique(labels)) < len(training.classes):
        return raw, "raw"
    sigmoid = LogisticRegression(C=10, max_iter=1000).fit(_log_odds(np.vstack(held_out)), labels)
    return sigmoid.predict_proba(_log_odds(raw)), "probability"


def _log_odds(probabilities: Floats) -> Floats:
    """Softened at 0 and 1, which trees and neighbours often give, but still in the same order."""
    return logit(_SOFTENING + (1 - 2 * _SOFTENING) * probabilities)
