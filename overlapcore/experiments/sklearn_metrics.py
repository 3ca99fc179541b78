"""Any scikit-learn scorer as a metric.

A scorer is given a stand-in that repeats the model's held-out answers. So a tuning can score
resamples of those answers, as it does for the built-in metrics.
"""

import warnings
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.metaestimators import available_if

from overlapcore.arrays import Floats, Labels
from overlapcore.errors import InputError, describe_error
from overlapcore.experiments.metrics import METRICS, Metric
from overlapcore.experiments.outcome import Outcome


class ScorerKey(str):
    """The name of a user's scorer in tables. It carries the scorer, so `METRICS` can look it up."""

    scorer: Any


def metric_key(metric: Any) -> str:
    """The key for a metric's name, which is checked, or for a scorer."""
    if isinstance(metric, str) and METRICS[metric]:
        return metric
    if not callable(metric):
        raise InputError(f"metric must be a name or a scikit-learn scorer, not {metric!r}.")
    name = getattr(getattr(metric, "_score_func", metric), "__name__", type(metric).__name__)
    if keywords := ", ".join(f"{k}={v!r}" for k, v in getattr(metric, "_kwargs", {}).items()):
        name += f"({keywords})"
    if getattr(metric, "_sign", 1) < 0:
        name = f"neg_{name}"
    key = ScorerKey(f"your {name}" if name in METRICS else name)
    key.scorer = metric
    return key


def scorer_metric(key: str) -> Metric | None:
    """None if the key neither carries a scorer nor names one."""
    if isinstance(key, ScorerKey):
        scorer, of_positive = key.scorer, _lacks_positive_class(key.scorer)
    elif key in get_scorer_names():
        scorer, of_positive = get_scorer(key), True
    else:
        return None
    # Only a scorer from make_scorer says what it will ask for.
    asks_for = np.atleast_1d(getattr(scorer, "_response_method", "predict_proba")).tolist()
    return Metric(
        str(key),
        "A scikit-learn scorer. Higher is better.",
        partial(_score, scorer, of_positive),
        ranks=asks_for != ["predict"],
        lowest=-np.inf,
        highest=np.inf,
        scorer=scorer,
        needs_probabilities="predict_proba" in asks_for,
    )


def _lacks_positive_class(scorer: Any) -> bool:
    """Whether it describes one class, and leaves open which."""
    if not hasattr(scorer, "_score_func") or {"pos_label", "labels"} & set(scorer._kwargs):
        return False
    return "pos_label" in signature(scorer._score_func).parameters


def _score(scorer: Any, of_positive: bool, outcome: Outcome) -> float:
    """With `of_positive` and two classes, the scorer sees 1 for the positive class and else 0."""
    labels = np.array(outcome.classes)
    if of_positive and len(labels) == 2:
        labels = (np.arange(2) == outcome.positive).astype(int)
    try:
        # A tuning calls it thousands of times.
        with (
            warnings.catch_warnings(action="ignore"),
            config_context(skip_parameter_validation=True),
        ):
            return float(scorer(_Answers(outcome, labels), None, labels[outcome.truth]))
    except Exception as error:
        if isinstance(error, ValueError) and not outcome.confusion.sum(axis=1).all():
            return np.nan  # Many scorers refuse rows that lack a class.
        hint = "" if hasattr(scorer, "_score_func") else _ONLY_ANSWERS
        raise InputError("The scorer failed. ", describe_error(error), hint) from error


_ONLY_ANSWERS = (
    " It is called as scorer(model, X, y), and can use only y and the model's predictions. "
    "Wrap a function of true and predicted classes in make_scorer."
)


class _Answers(ClassifierMixin, BaseEstimator):
    """A classifier that repeats an outcome, with these `labels` for its classes."""

    def __init__(self, outcome: Outcome, labels: Labels) -> None:
        self.outcome, self.labels, self.classes_ = outcome, labels, np.sort(labels)

    def predict(self, X: None) -> Labels:
        return self.labels[self.outcome.predicted]

    @available_if(lambda self: self.outcome.probabilities is not None)
    def predict_proba(self, X: None) -> Floats:
        return np.asarray(self.outcome.probabilities)[:, np.argsort(self.labels)]

    @available_if(lambda self: self.outcome.score is not None and len(self.labels) == 2)
    def decision_function(self, X: None) -> Floats:
        is_last = self.labels[self.outcome.positive] == self.classes_[-1]
        return np.asarray(self.outcome.score) * (1 if is_last else -1)
