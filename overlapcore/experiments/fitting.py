"""What a worker does: fit some methods on one fold's training rows, and predict its test rows."""

import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from time import thread_time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.errors import InputError, describe_error
from overlapcore.experiments.calibration import (
    decision_rule,
    is_calibrated,
    own_probabilities,
    platt_probabilities,
    standard_margins,
)
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.metrics import Outcome, has_scores, positive_score
from overlapcore.experiments.plan import Fold, Plan
from overlapcore.models.detector import Region, regions_of
from overlapcore.models.kernel import thread_pools
from overlapcore.models.schemes.rows import TrainingRows
from overlapcore.models.sharing import Memo, sharing

APPROXIMATE_SVDD = "The SVDDs are approximate, since a class is large. They can be forced exact."
_SPLIT_NOTES = {
    "none": "Inner folds chose not to split.",
    "two": "Inner folds favoured two regions, with ν = {nu:g} and width {width:g}.",
    "by class": "Inner folds favoured regions by class, with ν = {nu:g} and width {width:g}.",
}


@dataclass(frozen=True, eq=False)
class Task:
    """One unit of work: some contenders on one fold.

    If `regions` is set, it also records which of the fold's test rows lie in the overlap.
    """

    fold: Fold
    contenders: tuple[Contender, ...]
    regions: bool


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One method on one fold's test rows. If it failed, there is only `error`.

    Attributes
    ----------
    predicted : ndarray of int
        Positions in the data's classes. A cost or a budget replaces the method's own choice.
    score : ndarray or None
        The positive class's margin or probability, if the estimator has either.
    values : mapping
        Each metric's value, by its key.
    seconds : float
        The processor time that the fit would take alone, with nothing shared.
    probability : ndarray or None
        The positive class's, if the run or the method itself calibrates on the training rows.
    """

    error: str | None = None
    predicted: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    score: Floats | None = None
    values: Mapping[str, float] = field(default_factory=dict)
    seconds: float = np.nan
    notes: tuple[str, ...] = ()
    probability: Floats | None = None


@dataclass(frozen=True, eq=False)
class RowRegions:
    """For each test row: is it in the overlap, and is it inside its own class's boundary?"""

    in_overlap: Mask
    covered: Mask


@dataclass(frozen=True, eq=False)
class TaskResult:
    """A result for each of a task's contenders, in their order."""

    fits: tuple[FoldResult, ...]
    regions: RowRegions | None = None
    notes: tuple[str, ...] = ()


def run_task(plan: Plan, task: Task) -> TaskResult:
    """Fit and score a task's contenders, sharing preprocessing and fits between them.

    It uses one thread, because the order of a parallel sum can change a prediction.
    """
    data, fold = plan.dataset, task.fold
    raw = data.take(fold.train), data.take(fold.test)
    needed = task.regions or any(each.preprocess for each in task.contenders)
    with thread_pools().limit(limits=1), config_context(working_memory=128):
        try:
            prepared: Any = preprocessed(*raw) if needed else None
        except Exception as error:  # The methods that take X as it is can still run.
            prepared = InputError(f"Preprocessing failed. {describe_error(error)}")
        tables = raw + (prepared if isinstance(prepared, tuple) else ())
        with sharing(*(part for table in tables for part in (table.X, table.labels))) as memo:
            fits = tuple(
                _evaluate(each, prepared if each.preprocess else raw, plan, fold, memo)
                for each in task.contenders
            )
            return (
                TaskResult(fits, *_test_regions(prepared, plan))
                if task.regions
                else TaskResult(fits)
            )


def preprocessed(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """Both data sets after a `Preprocessor` that is fitted on the training rows."""
    preprocessor = Preprocessor()
    X = preprocessor.fit_transform(train.X, train.labels)
    return replace(train, X=X), replace(test, X=preprocessor.transform(test.X))


def fit_with_groups(model: Any, X: Any, y: Any, groups: Any) -> None:
    """Fit, and pass the groups on to any splitter inside the model that asks for them."""
    with config_context(enable_metadata_routing=True):
        if groups is not None and _asks_for_groups(model, "fit"):
            model.fit(X, y, groups=groups)
            return
    # A search over an estimator without metadata routing still takes groups in the older way.
    directly = groups is not None and _asks_for_groups(getattr(model, "cv", None), "split")
    model.fit(X, y, **{"groups": groups} if directly else {})


def _asks_for_groups(thing: Any, method: str) -> bool:
    try:
        return bool(get_routing_for_object(thing).consumes(method, ["groups"]))
    except NotImplementedError:  # AdaBoost, and anything that contains it.
        return False


def calibrated_probabilities(
    contender: Contender, factory: EstimatorFactory, model: Any, X: Any, classes: Sequence[Any]
) -> tuple[Floats, Floats]:
    """Every class's probability for X, and for held-out training rows.

    `model` is the contender, fitted on the factory's training rows. Only those calibrate it.
    """
    if is_calibrated(model):
        return own_probabilities(model, X, classes)

    def held_out_margins(known: Indices, unseen: Indices) -> Floats:
        train, test = factory.training.take(known), factory.training.take(unseen)
        # Another search could choose another C, whose margins have another scale.
        searched = isinstance(model, GridSearchCV)
        again = (
            clone(model.best_estimator_)
            if searched
            else contender.build(replace(factory, training=train))
        )
        if _takes_kernel(contender, again):
            train, test = _with_columns(known, train, test)
        fit_with_groups(again, train.X, train.labels, _keys(contender, train))
        return standard_margins(again, train, test.X, classes)

    margins = standard_margins(model, factory.training, X, classes)
    return platt_probabilities(margins, held_out_margins, factory.training, classes, factory.seed)


def _takes_kernel(contender: Contender, model: Any) -> bool:
    """Whether the columns of its X stand for rows too."""
    as_given = not contender.preprocess and isinstance(model, BaseEstimator)
    return as_given and get_tags(model).input_tags.pairwise


def _with_columns(columns: Indices, *sides: Dataset) -> list[Dataset]:
    return [replace(side, X=_safe_indexing(side.X, columns, axis=1)) for side in sides]


def _keys(contender: Contender, train: Dataset) -> Any:
    return train.groups if contender.key is None else train.split_keys


def fit_notes(model: Any) -> list[str]:
    """What a fitted model chose on inner folds, fell back on, or approximated."""
    notes = []
    if isinstance(model, GridSearchCV):
        chosen = (
            f"{name.rpartition('__')[2]} = {value:{'.3g' if isinstance(value, float) else ''}}"
            for name, value in model.best_params_.items()
        )
        notes.append(f"Inner folds chose {', '.join(chosen)}.")
        model = model.best_estimator_
    if "regions" in (params := getattr(model, "best_params_", {})):
        notes.append(_SPLIT_NOTES[params["regions"]].format(**params))
    notes += map(str, getattr(model, "fallbacks_", ()))
    notes += getattr(model, "approximations_", ())
    if getattr(getattr(model, "detector_", None), "approximate_", False):
        notes.append(APPROXIMATE_SVDD)
    return notes


def _evaluate(
    contender: Contender,
    rows: tuple[Dataset, Dataset] | InputError,
    plan: Plan,
    fold: Fold,
    memo: Memo,
) -> FoldResult:
    """Fit and score one contender. `rows` is (train, test), or the error from preprocessing."""
    if isinstance(rows, InputError):
        return FoldResult(
            describe_error(rows) + " To skip it, pass preprocess=False." * (contender.key is None)
        )
    (train, test), data, settings = rows, plan.dataset, plan.settings
    copy_if_needed = (lambda array: array) if contender.trusted else deepcopy
    try:
        metrics = plan.metrics.value
        factory = EstimatorFactory(
            settings,
            train,
            len(data.y),
            settings.seed + fold.repeat,
            metrics[settings.tune_metric],
        )
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            # A shared fit's time is charged to every method that uses it, not only to the first.
            start = thread_time() + memo.seconds_saved
            model = contender.build(factory)
            if _takes_kernel(contender, model):
                train, test = _with_columns(fold.train, *rows)
                factory = replace(factory, training=train)
            keys = _keys(contender, train)
            fit_with_groups(model, copy_if_needed(train.X), copy_if_needed(train.labels), keys)
            seconds = thread_time() + memo.seconds_saved - start
            score = (
                positive_score(model, copy_if_needed(test.X), data.positive)
                if has_scores(model)
                else None
            )
            predicted = label_codes(model.predict(copy_if_needed(test.X)), data)
            if score is not None and np.isnan(score).any():
                raise InputError("Its scores are not numbers. Do any features vary?")
            positive = data.classes.index(data.positive)
            probability = score if is_calibrated(model) else None
            if settings.calibrates:
                probabilities, held_out = calibrated_probabilities(
                    contender, factory, model, copy_if_needed(test.X), data.classes
                )
                probability = probabilities[:, positive].copy()
                if settings.sets_threshold:
                    rule = decision_rule(held_out, positive, settings.cost, plan.budget_share)
                    predicted = rule(probabilities).astype(np.int32)
        truth, scores = label_codes(test.labels, data), (score, probability, settings.cost)
        outcome = Outcome(truth, predicted, len(data.classes), positive, *scores)
        values = {key: metric.value(outcome) for key, metric in metrics.items()}
        notes = fit_notes(model) + [
            str(w.message) for w in caught if w.category is ConvergenceWarning
        ]
    except Exception as error:  # Whatever it is, it must not stop the other methods.
        return FoldResult(describe_error(error) + _preprocessing_hint(contender, error))
    distinct = tuple(dict.fromkeys(notes))
    return FoldResult(None, predicted, score, values, seconds, distinct, probability)


def label_codes(labels: Any, data: Dataset) -> NDArray[np.int32]:
    """Each label's index in the data's classes."""
    labels = np.ravel(labels)
    classes = np.array(data.classes, dtype=object if data.labels.dtype == object else None)
    codes = np.searchsorted(classes, labels).clip(max=len(classes) - 1)
    if (unknown := labels[classes[codes] != labels]).size:
        raise InputError(
            f"It predicted {unknown.item(0)!r}, which is not a class. Is it a classifier?"
        )
    return codes.astype(np.int32)


def _preprocessing_hint(contender: Contender, error: Exception) -> str:
    wants_table = (
        contender.preprocess and contender.key is None and not isinstance(error, InputError)
    )
    return (
        " (It was given preprocessed numbers. To give it X as it is, pass preprocess=False.)"
        * wants_table
    )


def _test_regions(
    rows: tuple[Dataset, Dataset] | InputError, plan: Plan
) -> tuple[RowRegions | None, tuple[str, ...]]:
    """Where the test rows lie, by SVDDs of the training rows; and notes for the user."""
    try:
        if isinstance(rows, InputError):
            raise rows
        train, test = rows
        wanted = plan.settings.detector.build(train.classes)
        detector, _ = TrainingRows.of(train.X, train.labels).detect(wanted)
    except ValueError as error:
        return None, (f"The overlap is unknown. {describe_error(error)}",)
    inside = detector.membership(test.X)
    covered = (inside & (test.labels[:, None] == detector.classes_)).any(axis=1)
    regions = RowRegions(regions_of(inside) == Region.OVERLAP, covered)
    return regions, (APPROXIMATE_SVDD,) if detector.approximate_ else ()
