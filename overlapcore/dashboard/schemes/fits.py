"""The plain learner and every scheme, fitted on one hold-out, with their sub-models."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from overlapcore.arrays import Floats, Labels
from overlapcore.dashboard.core.fits.holdout import Holdout, ProjectedHoldout
from overlapcore.dashboard.schemes.quick_svc import QuickSVC
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import SCHEMES
from overlapcore.experiments.metrics import Outcome
from overlapcore.models.detector import DetectorSettings, Region, regions_of
from overlapcore.models.rows import Rows, as_input, fit_on
from overlapcore.models.schemes.base import PlainClassifier, Scheme
from overlapcore.models.schemes.submodel import SubModel

PLAIN = "plain"


@dataclass(frozen=True)
class SchemeSettings:
    """`learner` is a key of `LEARNERS`; `first_class` is the hierarchical scheme's A."""

    learner: str = "svm"
    detector: DetectorSettings = DetectorSettings()  # noqa: RUF009 (frozen)
    first_class: str | None = None
    one_against_all: bool = False
    seed: int = 0
    C: float = 1.0
    gamma: float | str = "scale"


@dataclass(frozen=True, eq=False)
class SchemeRun:
    """Fitted models and their predictions for the test rows, by their keys in `METHODS`."""

    holdout: Holdout
    plain: PlainClassifier
    schemes: Mapping[str, Scheme]
    predicted: Mapping[str, Labels]
    deciders: Mapping[str, Labels]
    """For each scheme, the sub-model that decided each test row."""

    @property
    def models(self) -> dict[str, Any]:
        return {PLAIN: self.plain, **self.schemes}

    @property
    def detector(self) -> Any:
        return self.schemes["separating"].detector_

    @property
    def train_in_overlap(self) -> NDArray[np.bool_]:
        return self.schemes["separating"].in_overlap_

    @property
    def test_in_overlap(self) -> NDArray[np.bool_]:
        return regions_of(self._test_membership) == Region.OVERLAP

    @property
    def coverage(self) -> float:
        """The share of test rows inside their own class's boundary."""
        own = self.holdout.test_labels[:, None] == self.detector.classes_
        return float((self._test_membership & own).any(axis=1).mean())

    @cached_property
    def _test_membership(self) -> NDArray[np.bool_]:
        return self.detector.membership(self.holdout.test)

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        truth, positive = self.holdout.test_labels, self.holdout.positive
        return {
            key: Outcome.of(truth, predicted, positive) for key, predicted in self.predicted.items()
        }

    def predict_all(self, X: Floats) -> list[Labels]:
        """Each of `models`' predictions. A sub-model that several share is asked once."""
        rows = Rows(X, shared=True)
        return [model.predict(as_input(model, rows)) for model in self.models.values()]

    def wrong(self, method: str) -> NDArray[np.bool_]:
        return self.predicted[method] != self.holdout.test_labels

    def errors(self) -> pd.DataFrame:
        """Each method's wrong test rows, in the columns `inside` and `outside` the overlap."""
        inside = self.test_in_overlap
        counts = [
            (self.wrong(key)[inside].sum(), self.wrong(key)[~inside].sum()) for key in self.models
        ]
        return pd.DataFrame(counts, index=list(self.models), columns=["inside", "outside"])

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


def run_schemes(holdout: Holdout, settings: SchemeSettings) -> SchemeRun:
    """Fit on the training rows, sharing what the schemes have in common, and classify the rest."""
    learner = _learner(holdout, settings)
    train = Rows(holdout.train, holdout.train_labels, holdout.train_groups, shared=True)
    test = Rows(holdout.test, shared=True)
    detector = settings.detector.build()
    schemes = {key: kind(learner, detector) for key, kind in SCHEMES.items()}
    schemes["hierarchical"].set_params(first_class=settings.first_class)
    plain = PlainClassifier(learner)
    models = {key: fit_on(model, train) for key, model in {PLAIN: plain, **schemes}.items()}
    predicted = {key: model.predict(as_input(model, test)) for key, model in models.items()}
    deciders = {key: scheme.route(as_input(scheme, test)) for key, scheme in schemes.items()}
    return SchemeRun(holdout, plain, schemes, predicted, deciders)


def is_readable(learner: str) -> bool:
    """Whether the learner can print itself as a tree or as rules."""
    return hasattr(LEARNERS[learner].build(), "describe")


def rules_text(model: Any, classes: tuple[str, ...], features: tuple[str, ...]) -> str:
    """A tree or rule set fitted on a `ProjectedHoldout`, with thresholds in the table's units."""
    if isinstance(model, OneVsRestClassifier):
        # With two classes there is one model, which stands for the second.
        owners = classes[-len(model.estimators_) :]
        return "\n\n".join(
            f"{name} against the rest\n{rules_text(part, (f'not {name}', name), features)}"
            for name, part in zip(owners, model.estimators_, strict=True)
        )
    if not isinstance(model, Pipeline):
        return f"always: {classes[model.class_prior_.argmax()]}"
    # A model that has the overlap as a class knows its classes only by number.
    named = copy(model[-1])
    named.classes_ = np.array(classes)
    return named.describe(features)


def _learner(holdout: Holdout, settings: SchemeSettings) -> Any:
    kind = LEARNERS[settings.learner]
    learner = kind.build(seed=settings.seed)
    learner.set_params(**{name: getattr(settings, name) for name in kind.takes})
    if isinstance(holdout, ProjectedHoldout) and type(learner) is SVC:
        learner = QuickSVC(**learner.get_params())
    if isinstance(holdout, ProjectedHoldout) and is_readable(settings.learner):
        # Scaling changes no tree or rule, so these learn in the units that the reader knows.
        units = FunctionTransformer(
            lambda X: holdout.projection.original_units(holdout.scaler.inverse_transform(X))
        )
        learner = make_pipeline(units, learner)
    return OneVsRestClassifier(learner) if settings.one_against_all else learner
