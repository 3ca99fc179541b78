"""`fit_and_score`: one method, fitted on a split's training rows and scored on its test rows."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import thread_time
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor, array_preprocessor
from overlapcore.errors import InputError, describe_error
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import INNER_FOLDS, EstimatorFactory
from overlapcore.experiments.fit_notes import APPROXIMATE_SVDD, BORROWED_PROBABILITIES, fit_notes
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.scorers import positive_score
from overlapcore.experiments.settings import Settings
from overlapcore.models.calibrated import (
    CalibratedThresholdClassifier,
    calibrates_itself,
    takes_kernel,
)
from overlapcore.models.decision import has_scores
from overlapcore.models.detector import OverlapDetector, Region, regions_of
from overlapcore.models.kernel import one_thread
from overlapcore.models.rows import Rows, as_input, fit_on
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.learner import detect, needs_codes
from overlapcore.notices import Notice, Private


class PreprocessingError(InputError):
    """The table cannot be turned into numbers. Methods that take it as it is can still run."""


@dataclass(frozen=True, eq=False)
class Split:
    """Training rows and test rows. Methods that are given the same one share its cache of fits.

    Attributes
    ----------
    data : Dataset
        The table, which also says what the classes are.
    train : ndarray of int
        The positions of its training rows.
    X_test, y_test
        The test rows. Rows to predict have no labels.
    budget : float or None
        The largest share of rows to flag.
    searched : bool
        As for `Rows`.
    """

    data: Dataset
    train: Indices
    X_test: Any
    y_test: Labels | None
    seed: int
    budget: float | None = None
    searched: bool = False

    @cached_property
    def training(self) -> Dataset:
        return self.data.take(self.train)

    @cached_property
    def raw(self) -> tuple[Rows, Rows]:
        return self._as_rows(self.training.X, self.X_test)

    @cached_property
    def preprocessor(self) -> Preprocessor:
        """`preprocessed` fits it, on the training rows alone."""
        return array_preprocessor()

    @cached_property
    def preprocessed(self) -> tuple[Rows, Rows]:
        train = self.training
        try:
            X = self.preprocessor.fit_transform(train.X, train.labels, train.split_keys)
            X_test = self.preprocessor.transform(self.X_test)
        except Exception as error:
            raise PreprocessingError("Preprocessing failed. ", describe_error(error)) from error
        return self._as_rows(X, X_test)

    def _as_rows(self, X: Any, X_test: Any) -> tuple[Rows, Rows]:
        train = self.training
        training = Rows(X, train.labels, train.split_keys, shared=True, searched=self.searched)
        return training, Rows(X_test, shared=True)

    def relabelled(self, labels: Sequence[Any]) -> "Split":
        """The same rows, with these labels in place of the data's classes."""
        data, new = self.data, dict(zip(self.data.classes, labels, strict=True))
        if all(type(old) is type(label) and old == label for old, label in new.items()):
            return self
        if tuple(labels) not in self._relabelled:
            data = replace(data, y=data.y.map(new), positive=new[data.positive])
            y_test = None if self.y_test is None else pd.Series(self.y_test).map(new).to_numpy()
            self._relabelled[tuple(labels)] = replace(self, data=data, y_test=y_test)
        return self._relabelled[tuple(labels)]

    @cached_property
    def _relabelled(self) -> dict[tuple[Any, ...], "Split"]:
        return {}

    @cached_property
    def truth(self) -> NDArray[np.int32]:
        return label_codes(self.y_test, self.data)


@dataclass(frozen=True, eq=False)
class Fit:
    """What one method, or the SVDDs, gave on one split. After a failure there is only `error`.

    Attributes
    ----------
    predicted : ndarray of int
        Positions in the data's classes. A cost or a budget replaces the method's own choice.
    score : ndarray or None
        The positive class's margin or log odds, if the estimator has either.
    probability : ndarray or None
        The positive class's, if the run or the method itself calibrates on the training rows.
    probabilities : ndarray or None
        Every class's, if a metric asks for them: the method's own, unless it is calibrated.
    values : mapping
        Each metric's value, by its key.
    seconds : float
        The processor time that the fit would take alone, with nothing shared.
    warnings : tuple of (category, message)
        Those that the user's own estimator gave.
    model : estimator or None
        The fitted estimator. Workers do not send it back.
    regions, covered : ndarray or None
        Each test row's `Region`, and whether its own class's boundary holds it. They come from
        `locate`, and from a scheme with parameters of its own.
    """

    error: str | None = None
    predicted: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    score: Floats | None = None
    probability: Floats | None = None
    probabilities: Floats | None = None
    values: Mapping[str, float] = field(default_factory=dict)
    seconds: float = np.nan
    notes: tuple[str, ...] = ()
    warnings: tuple[tuple[type[Warning], str], ...] = ()
    model: Any = None
    regions: NDArray[np.int8] = field(default_factory=lambda: np.empty(0, np.int8))
    covered: Mask = field(default_factory=lambda: np.empty(0, bool))

    @property
    def in_overlap(self) -> Mask:
        return self.regions == Region.OVERLAP


def fit_and_score(
    contender: Contender,
    split: Split,
    settings: Settings,
    metrics: Mapping[str, Metric],
    *,
    calibrate: bool | None = None,
) -> Fit:
    """Fit one method, and measure `metrics` on the test rows.

    It is calibrated if `calibrate` says so or, by default, if the settings need that.
    """
    calibrate = settings.calibrates if calibrate is None else calibrate
    try:
        with _within_limits(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            labels = labels_for(contender, split.data.classes)
            own = split.relabelled(labels)
            fit = _fit(contender, own, settings, metrics, calibrate)
            fit = _scored(fit, np.argsort(labels, kind="stable"), split, settings, metrics)
    except Exception as error:  # Whatever it is, it must not stop the other methods.
        return Fit(Notice(describe_error(error), _hint(contender, error)))
    unconverged = (str(each.message) for each in caught if each.category is ConvergenceWarning)
    given = [(each.category, str(each.message)) for each in caught if contender.runs_users_code]
    return replace(
        fit,
        notes=tuple(dict.fromkeys([*fit.notes, *unconverged])),
        warnings=tuple(dict.fromkeys(given)),
    )


def calibrated(
    model: Any, settings: Settings, data: Dataset, budget: float | None, seed: int
) -> CalibratedThresholdClassifier:
    """The model, calibrated on inner folds, with the threshold for any cost or budget."""
    return CalibratedThresholdClassifier(
        model,
        cost=settings.cost,
        budget=budget,
        positive=data.positive,
        cv=INNER_FOLDS,
        random_state=seed,
    )


def ranker(model: CalibratedThresholdClassifier, one_scale: bool = True) -> Any:
    """What ranks the rows: the method or, to put a scheme's sub-models on one scale, the whole."""
    return model if one_scale and isinstance(model.estimator_, Scheme) else model.estimator_


def locate(split: Split, settings: Settings) -> Fit:
    """Where the test rows lie, by the SVDDs of the training rows."""
    try:
        with _within_limits():
            train, test = split.preprocessed
            detector, _ = detect(train, settings.detector.build(train.classes))
            fit = Fit(notes=(APPROXIMATE_SVDD,) if detector.approximate_ else (), model=detector)
            return _with_regions(fit, detector, test, split.y_test)
    except ValueError as error:
        return Fit(describe_error(error))


def _with_regions(fit: Fit, detector: OverlapDetector, test: Rows, truth: Labels | None) -> Fit:
    inside = test.ask(detector, "membership")
    covered = (inside & (np.asarray(truth).reshape(-1, 1) == detector.classes_)).any(axis=1)
    return replace(fit, regions=regions_of(inside).astype(np.int8), covered=covered)


def labels_for(contender: Contender, classes: Sequence[Any]) -> Sequence[Any]:
    """The classes as a user's estimator expects them: a file's 0 and 1 are numbers, not text.

    They stay text if its parameters name one as text, as in ``pos_label="1"``.
    """
    if not contender.runs_users_code:
        return classes
    learner = contender.base_learner
    estimator = learner.factory() if learner else contender.definition.build(cast(Any, None))
    if needs_codes(estimator) and not contender.definition.shares_fits:  # Schemes see to it.
        return range(len(classes))
    parameters = repr([getattr(each, "__dict__", each) for each in estimator.get_params().values()])
    if not all(isinstance(each, str) and repr(each) not in parameters for each in classes):
        return classes
    if set(classes) == {"False", "True"}:
        return [False, True]
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", each) for each in classes)
    return [int(each) for each in classes] if whole else classes


@contextmanager
def _within_limits() -> Iterator[None]:
    with one_thread(), config_context(working_memory=128):
        yield


def _scored(
    fit: Fit, order: Indices, split: Split, settings: Settings, metrics: Mapping[str, Metric]
) -> Fit:
    """`order` has the place in the split's classes of each class that the model was given."""
    predicted, data = order.astype(np.int32)[fit.predicted], split.data
    every = None if fit.probabilities is None else fit.probabilities[:, np.argsort(order)]
    values = {}
    if metrics:
        known = split.truth, predicted, len(data.classes), data.classes.index(data.positive)
        scores = fit.score, fit.probability, settings.cost
        outcome = Outcome(*known, *scores, classes=data.classes, probabilities=every)
        values = {key: metric.value(outcome) for key, metric in metrics.items()}
    return replace(fit, predicted=predicted, probabilities=every, values=values)


def _fit(
    contender: Contender,
    split: Split,
    settings: Settings,
    metrics: Mapping[str, Metric],
    calibrate: bool,
) -> Fit:
    data = split.data
    train, test = split.preprocessed if contender.preprocess else split.raw
    aim = {**METRICS, **metrics}[settings.tune_metric]
    model = contender.build(EstimatorFactory(settings, data, train, split.seed, aim))
    if takes_kernel(model) and not contender.preprocess:
        train, test = (side.with_columns(split.train) for side in (train, test))
    every_class = any(each.needs_probabilities for each in metrics.values())
    borrows = every_class and not (calibrate or hasattr(model, "predict_proba"))
    if calibrate := calibrate or borrows:
        model = calibrated(model, settings, data, split.budget, split.seed)
    # A shared fit's time is charged to every method that uses it, not only to the first.
    start = thread_time() + train.seconds_saved
    fit_on(model, train)
    seconds = thread_time() + train.seconds_saved - start

    method = model.estimator_ if calibrate else model
    score = probability = probabilities = None
    if has_scores(method) and any(each.ranks for each in metrics.values()):
        scorer = ranker(model) if calibrate else model
        score = positive_score(scorer, as_input(scorer, test), data.positive)
        if np.isnan(score).any():
            raise InputError("Its scores are not numbers. Do any features vary?")
    is_calibrated = calibrate or calibrates_itself(model)
    if is_calibrated or every_class:
        own = model.predict_proba(as_input(model, test))
        table = np.zeros((len(own), len(data.classes)))  # The training rows may lack a class.
        table[:, label_codes(model.classes_, data)] = own
        probability = table[:, data.classes.index(data.positive)].copy() if is_calibrated else None
        probabilities = table if every_class else None
    decider = model if settings.sets_threshold else method
    predicted = label_codes(decider.predict(as_input(decider, test)), data)
    notes = (*fit_notes(method), *([BORROWED_PROBABILITIES] if borrows else []))
    fit = Fit(None, predicted, score, probability, probabilities, {}, seconds, notes, model=model)
    detector = getattr(method, "detector_", None)
    if contender.params and isinstance(detector, OverlapDetector):
        return _with_regions(fit, detector, test, split.y_test)
    return fit


def label_codes(labels: Any, data: Dataset) -> NDArray[np.int32]:
    """Each label's index in the data's classes."""
    labels = np.ravel(labels)
    classes = np.array(data.classes, dtype=object if data.labels.dtype == object else None)
    codes = np.searchsorted(classes, labels).clip(max=len(classes) - 1)
    if (unknown := labels[classes[codes] != labels]).size:
        raise InputError(
            "It predicted ",
            Private(repr(unknown.item(0))),
            ", which is not a class. Is it a classifier?",
        )
    return codes.astype(np.int32)


def _hint(contender: Contender, error: Exception) -> str:
    if contender.key is not None or not contender.preprocess:
        return ""
    if isinstance(error, PreprocessingError):
        return " To skip it, pass preprocess=False."
    if isinstance(error, InputError) or not re.search("column|dataframe", str(error), re.I):
        return ""
    return " (It was given preprocessed numbers. To give it X as it is, pass preprocess=False.)"
