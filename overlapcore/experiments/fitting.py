"""What a worker does: fit some methods on one fold's training rows, and predict its test rows."""

import warnings
from dataclasses import dataclass, field
from time import thread_time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV

from overlapcore.data.preprocess import Preprocessor
from overlapcore.errors import InputError
from overlapcore.experiments.estimator_factory import build_detector
from overlapcore.experiments.methods import METHODS, Contender, build_estimator
from overlapcore.experiments.metrics import METRICS, Outcome, positive_score
from overlapcore.experiments.plan import Fold, Plan
from overlapcore.models.kernel import thread_pools
from overlapcore.models.sce_svm import SCESVMClassifier
from overlapcore.models.schemes.base import Wrapper
from overlapcore.models.schemes.tuned import SeparatingClassifierCV
from overlapcore.models.sharing import SharedFits, SharedRows

APPROXIMATE_SVDD = "The SVDDs are approximate, since a class is large. They can be forced exact."
_SPLITS = {
    "none": "Inner folds chose not to split.",
    "two": "Inner folds favoured two regions, with ν = {nu:g} and width {width:g}.",
    "by class": "Inner folds favoured regions by class, with ν = {nu:g} and width {width:g}.",
}


@dataclass(frozen=True, eq=False)
class Task:
    """Some methods on one fold. With `regions`, also where the fold's test rows lie."""

    fold: Fold
    contenders: tuple[Contender, ...]
    regions: bool


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One method on one fold's test rows. If it failed, there is only `error`.

    `seconds` is the processor time that the fit would take alone, with nothing shared.
    """

    contender: Contender
    error: str | None = None
    predicted: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    score: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    values: tuple[float, ...] = (np.nan,) * len(METRICS)
    seconds: float = np.nan
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class RowRegions:
    """For each test row: is it in the overlap, and is it inside its own class's boundary?"""

    in_overlap: NDArray[np.bool_]
    covered: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class TaskResult:
    """What came of a task."""

    answers: tuple[FoldResult, ...]
    regions: RowRegions | None = None
    notes: tuple[str, ...] = ()


def run_task(plan: Plan, task: Task) -> TaskResult:
    """One thread, whoever calls, since the order of a parallel sum can change a prediction."""
    with thread_pools().limit(limits=1), config_context(working_memory=128):
        bench = _Bench(plan, task.fold)
        answers = tuple(bench.answer(contender) for contender in task.contenders)
        if not task.regions:
            return TaskResult(answers)
        try:
            return TaskResult(answers, *bench.regions())
        except ValueError as error:
            return TaskResult(answers, notes=(f"The overlap is unknown. {describe_error(error)}",))


def describe_error(error: BaseException) -> str:
    """One line. Only an error that was not written for users is given its type's name."""
    text = " ".join(str(error).split())
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"


class _Bench:
    """One fold's rows, preprocessed once, with the fits that its methods share."""

    def __init__(self, plan: Plan, fold: Fold) -> None:
        self.plan, self.repeat = plan, fold.repeat
        dataset, train, test = plan.dataset, plan.training_rows(fold), fold.test
        preprocessor = Preprocessor()
        X = preprocessor.fit_transform(dataset.X.iloc[train])
        self.shared = SharedFits(X, dataset.labels[train])
        self.test = SharedRows(preprocessor.transform(dataset.X.iloc[test]))
        self.truth = np.searchsorted(self.shared.classes, dataset.labels[test])

    def answer(self, contender: Contender) -> FoldResult:
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", ConvergenceWarning)
                start = self._clock()
                model, notes = self._fit(contender)
                seconds = self._clock() - start
                predicted, score = self._predict(model)
        except Exception as error:  # Whatever it is, it must not stop the other methods.
            return FoldResult(contender, error=describe_error(error))
        classes, positive = self.plan.dataset.classes, self.plan.dataset.positive
        outcome = Outcome(self.truth, predicted, len(classes), classes.index(positive), score)
        values = tuple(metric.compute(outcome) for metric in METRICS.values())
        notes += [str(each.message) for each in caught if each.category is ConvergenceWarning]
        return FoldResult(
            contender, None, predicted, score, values, seconds, tuple(dict.fromkeys(notes))
        )

    def regions(self) -> tuple[RowRegions, tuple[str, ...]]:
        detector, _ = self.shared.detect(build_detector(self.plan.spec))
        inside = detector.membership(self.test.X)
        regions = RowRegions(inside.sum(axis=1) >= 2, inside[np.arange(len(inside)), self.truth])
        return regions, (APPROXIMATE_SVDD,) if detector.approximate_ else ()

    def _clock(self) -> float:
        """A shared fit's time is charged to every method that uses it, not only to the first."""
        return thread_time() + self.shared.seconds_saved

    def _fit(self, contender: Contender) -> tuple[Any, list[str]]:
        plan, shared = self.plan, self.shared
        model = build_estimator(plan.spec, contender, plan.dataset, shared.X, shared.y, self.repeat)
        if isinstance(model, Wrapper):
            model.fit_shared(shared)
        elif METHODS[contender.method].shares_fits:
            fit = shared.fit(model, shared.all_rows, shared.codes)
            if fit.shrunk_k:
                return fit.estimator, [f"k-NN's k was cut to the {fit.shrunk_k} training rows."]
            model = fit.estimator
        else:
            model.fit(shared.X, shared.y)
        return model, fit_notes(model)

    def _predict(self, model: Any) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        rows = self.test if isinstance(model, Wrapper) else self.test.X
        classes, positive = self.shared.classes, self.plan.dataset.positive
        score = positive_score(model, rows, positive)
        if np.isnan(score).any():
            raise InputError("Its scores are not numbers. Do any features vary?")
        if isinstance(model, SCESVMClassifier):
            # Its class is its score's sign, and asking hundreds of members again would be slow.
            predicted = score > 0 if positive == classes[1] else score < 0
        else:
            predicted = np.searchsorted(classes, model.predict(rows))
        return predicted.astype(np.int32), score


def fit_notes(model: Any) -> list[str]:
    """What a fitted model chose on inner folds, fell back on, or approximated."""
    notes = []
    if isinstance(model, GridSearchCV):
        chosen = model.best_params_.items()
        settings = ", ".join(f"{name.rpartition('__')[2]} = {value:.3g}" for name, value in chosen)
        notes.append(f"Inner folds chose {settings}.")
        model = model.best_estimator_
    if isinstance(model, SeparatingClassifierCV):
        notes.append(_SPLITS[model.best_params_["regions"]].format(**model.best_params_))
    notes += getattr(model, "fallbacks_", ())
    if getattr(getattr(model, "detector_", None), "approximate_", False):
        notes.append(APPROXIMATE_SVDD)
    return notes
