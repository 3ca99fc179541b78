"""The plain learner and some methods, fitted on one hold-out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier

from overlapcore.arrays import Floats, Indices, Labels, Mask
from overlapcore.dashboard.core.fits.holdout import Holdout
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError, describe_error
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.fitting import calibrated
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.settings import Settings
from overlapcore.models.bounded_svc import svm_notes
from overlapcore.models.detector import DetectorSettings, Region, regions_of
from overlapcore.models.resampled import resample
from overlapcore.models.rows import Rows, as_input, fit_on
from overlapcore.models.schemes.base import Scheme
from overlapcore.models.schemes.learner import detect
from overlapcore.models.schemes.submodel import SubModel
from overlapcore.notices import Notice
from overlapcore.text import counted

PLAIN = "plain"
_MOST_TREES, _USUAL_TREES = 400, 100
"""In one model, and for one class."""


class SchemeSettings(Settings):
    """`learner` is a key of `LEARNERS`; `first_class` is the hierarchical scheme's A."""

    learner: str = "svm"
    first_class: str | None = None
    methods: tuple[str, ...] = tuple(SCHEMES)
    """The keys in `METHODS` of what is fitted beside the plain learner."""


@dataclass(frozen=True, eq=False)
class SchemeRun:
    """Fitted models by their keys in `METHODS`, the plain learner first, and their SVDDs."""

    holdout: Holdout
    train: Rows
    test: Rows
    models: Mapping[str, Any]
    failures: Mapping[str, Notice]
    """Why each of the other methods that were asked for could not be fitted."""
    detector: Any
    train_in_overlap: Mask

    @property
    def schemes(self) -> dict[str, Scheme]:
        return {key: model for key, model in self.models.items() if isinstance(model, Scheme)}

    @cached_property
    def predicted(self) -> dict[str, Labels]:
        return dict(zip(self.models, self.predict(self.models, self.test), strict=True))

    @cached_property
    def deciders(self) -> dict[str, Labels]:
        """For each scheme, the sub-model that decided each test row."""
        return {key: each.route(as_input(each, self.test)) for key, each in self.schemes.items()}

    def membership(self, rows: Rows) -> Mask:
        return rows.ask(self.detector, "scores") >= 0

    @property
    def test_in_overlap(self) -> Mask:
        return regions_of(self.membership(self.test)) == Region.OVERLAP

    @property
    def coverage(self) -> float:
        """The share of test rows inside their own class's boundary."""
        own = self.holdout.test_labels[:, None] == self.detector.classes_
        return float((self.membership(self.test) & own).any(axis=1).mean())

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        truth, positive = self.holdout.test_labels, self.holdout.positive
        return {
            key: Outcome.of(truth, predicted, positive) for key, predicted in self.predicted.items()
        }

    @property
    def stopping_note(self) -> str:
        """If a fit was cut short or sampled, sentences to follow a caption's last."""
        models, trees = list(self.models.values()), _trees_a_class(self.holdout)
        note = "".join(f" {each}" for each in svm_notes(models))
        if trees < _USUAL_TREES and any(any(_growing_by_class(model)) for model in models):
            note += (
                f" For speed, a class gets {counted(trees, 'tree')}. Compare grows {_USUAL_TREES}."
            )
        return note

    def predict(self, methods: Iterable[str], rows: Rows) -> list[Labels]:
        """Each method's predictions. A sub-model that several share is asked once."""
        return [self.models[key].predict(as_input(self.models[key], rows)) for key in methods]

    def wrong(self, method: str) -> Mask:
        return self.predicted[method] != self.holdout.test_labels

    def errors(self, method: str) -> tuple[int, int]:
        """Its wrong test rows inside the overlap, and outside it."""
        wrong, inside = self.wrong(method), self.test_in_overlap
        return int(wrong[inside].sum()), int(wrong[~inside].sum())

    def constant_prediction(self, model: SubModel) -> str | None:
        """The label, if a sub-model trained on several predicts one for all its training rows."""
        predicted = np.unique(model.predict(self.holdout.train[model.rows]))
        return str(predicted[0]) if len(predicted) == 1 < len(model.classes) else None

    def flow(self, scheme: str) -> pd.DataFrame:
        """For each sub-model, the test rows that it `decided`, and how many it got `wrong`."""
        wrong, rows = self.wrong(scheme), {}
        for model in self.schemes[scheme].models_:
            own = self.deciders[scheme] == model.name
            rows[model.name] = own.sum(), wrong[own].sum()
        return pd.DataFrame.from_dict(rows, "index", columns=["decided", "wrong"])

    def resampling(self, method: str) -> tuple[Indices, Rows]:
        """The training rows that a sampler removed, and the rows that it made."""
        after = resample(self.models[method].sampler, self.train)
        made = _unmatched(after, self.train)
        return _unmatched(self.train, after), Rows(after.X[made], after.y[made])


def _unmatched(rows: Rows, others: Rows) -> Indices:
    """The positions of the rows that have no equal among the others. Each equal is used once."""
    left, unmatched = Counter(zip(map(bytes, others.X), others.y, strict=True)), []
    for position, row in enumerate(zip(map(bytes, rows.X), rows.y, strict=True)):
        left[row] -= 1
        if left[row] < 0:
            unmatched.append(position)
    return np.array(unmatched, dtype=np.intp)


@cached
def run_schemes(data: Dataset, holdout: Holdout, settings: SchemeSettings) -> SchemeRun:
    """Fit on the training rows. Only what a moved slider changes is fitted again."""
    without_svdds = settings.replace(**vars(DetectorSettings()), first_class=None, methods=())
    plain, fitted_on = _plain_learner(data, holdout, without_svdds)
    train = fitted_on.fork(_with_svdds(data, holdout, settings.detector))
    models, failures = {PLAIN: plain}, {}
    for key in settings.methods:
        try:
            models[key] = _fitted(key, data, holdout, train, settings)
        except InputError as error:
            failures[key] = error.notice
    if failures.keys() >= set(settings.methods):
        raise InputError(failures[settings.methods[0]])
    svdds = detect(train, settings.detector.build(data.classes))
    test = Rows(holdout.test, holdout.test_labels, shared=True)
    return SchemeRun(holdout, train, test, models, failures, *svdds)


@cached
def _plain_learner(data: Dataset, holdout: Holdout, settings: SchemeSettings) -> tuple[Any, Rows]:
    train = _training_rows(holdout)
    return _fitted(PLAIN, data, holdout, train, settings), train


@cached
def _with_svdds(data: Dataset, holdout: Holdout, settings: DetectorSettings) -> Rows:
    detect(train := _training_rows(holdout), settings.build(data.classes))
    return train


def _training_rows(holdout: Holdout) -> Rows:
    return Rows(holdout.train, holdout.train_labels, holdout.train_groups, shared=True)


def _fitted(
    key: str, data: Dataset, holdout: Holdout, train: Rows, settings: SchemeSettings
) -> Any:
    """As `compare` builds and fits it."""
    learner = LEARNERS[settings.learner]
    aim = METRICS[settings.tune_metric]
    model = METHODS[key].build(EstimatorFactory(settings, data, train, settings.seed, aim, learner))
    if key == "hierarchical":
        model.set_params(first_class=settings.first_class)
    if (trees := _trees_a_class(holdout)) < _USUAL_TREES:
        for part, parameter in _growing_by_class(model):
            part.set_params(**{parameter: trees})
    if settings.sets_threshold:
        model = calibrated(model, settings, data, settings.budget_share(len(data.y)), settings.seed)
    try:
        return fit_on(model, train)
    except ValueError as error:
        raise InputError(f"{METHODS[key].label} failed. ", describe_error(error)) from error


def _trees_a_class(holdout: Holdout) -> int:
    """A hundred for each of 26 classes would keep a picture waiting for 20 seconds.

    Fewer rows make a small tree hardly any quicker, so a draft has fewer trees as well.
    """
    trees = _MOST_TREES // len(np.unique(holdout.train_labels))
    return max(trees // 3 if holdout.is_draft and trees < _USUAL_TREES else trees, 1)


def _growing_by_class(model: Any) -> Iterator[tuple[Any, str]]:
    """The parts of a model that grow trees for each class, and the parameter that counts them."""
    for part in (model, *model.get_params().values()):
        if isinstance(part, HistGradientBoostingClassifier):
            yield part, "max_iter"
        elif isinstance(part, OneVsRestClassifier) and isinstance(
            part.estimator, RandomForestClassifier
        ):
            yield part.estimator, "n_estimators"


def is_readable(learner: str) -> bool:
    """Whether the learner can print itself as a tree or as rules."""
    return hasattr(LEARNERS[learner].build(), "describe")


def rules_text(learner: Any, holdout: Holdout, rows: Indices, targets: Labels) -> str:
    """The tree or rules that a sub-model learnt from these rows, in the table's units.

    Scaling changes no tree or rule, so it is fitted again on the unscaled rows.
    """
    centres, scales = holdout.units
    X: Floats = centres + scales * holdout.train[rows]
    return _described(clone(learner).fit(X, targets), holdout.features)


def _described(model: Any, features: tuple[str, ...]) -> str:
    if isinstance(model, DummyClassifier):
        return f"always: {model.classes_[model.class_prior_.argmax()]}"
    if not isinstance(model, OneVsRestClassifier):
        return model.describe(features)
    texts = []
    # With two classes there is one model, which stands for the second.
    for name, part in zip(model.classes_[::-1], model.estimators_[::-1], strict=False):
        part.classes_ = np.array([f"not {name}", name])
        texts.append(f"{name} against the rest\n{part.describe(features)}")
    return "\n\n".join(reversed(texts))
