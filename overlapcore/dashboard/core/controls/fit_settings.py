"""How a method is fitted: the settings that Compare and the Data page's predictions share."""

from typing import Any

from overlapcore.dashboard.core.live.channel import sliders
from overlapcore.dashboard.core.state import model_settings, selected_data
from overlapcore.dashboard.core.state.link import visitor_link
from overlapcore.dashboard.core.state.model_settings import (
    AGAINST_REST,
    SWITCHES,
    DetectorControls,
    gamma_value,
)
from overlapcore.dashboard.core.state.option_controls import LABELS
from overlapcore.dashboard.core.state.settings import Choice, Number, Switch
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.prediction import DEFAULT_METHOD, PREDICTING_METHODS
from overlapcore.experiments.spec import ExperimentSpec

_THRESHOLD_KEYS = "cut", "threshold"
"""Of the threshold view's slider, on Compare and on Ensemble."""


class _DecisionTerm(Number):
    def set(self, value: float) -> None:
        """A new cost or budget moves the threshold to where it says."""
        super().set(value)
        for key in _THRESHOLD_KEYS:
            visitor_link().chosen.pop(key, None)


COST = _DecisionTerm(
    "cost",
    LABELS["cost"],
    "In false alarms. A row is flagged if its probability is above 1 / (1 + cost). 0 sets none.",
    default=0,
    low=0,
    high=1_000_000,
    step=1.0,
)
BUDGET = _DecisionTerm(
    "budget",
    LABELS["budget"],
    "Flag the likeliest rows, up to this many of the table's. A new file gets the same share. "
    "0 sets no budget.",
    default=0,
    low=0,
    high=10_000_000,
    step=1,
)
PREDICT_WITH = Choice(
    "method",
    "Method",
    "The Compare page shows which method suits this data.",
    DEFAULT_METHOD,
    {key: model_settings.METHOD_LABELS[key] for key in PREDICTING_METHODS},
)
SAMPLE_ROWS = 10_000
FIT_ON_SAMPLE = Switch(
    "fit-sample",
    f"Fit on a sample of {SAMPLE_ROWS:,} rows",
    "A stratified sample is much quicker, and the result says that it was used.",
    False,
)
_FEWEST_SAMPLED = 100


def fit_settings(data: Dataset, task: Dataset) -> dict[str, Any]:
    """The fields of `ExperimentSpec` but the methods, learners, levels, repeats and baselines.

    `task` is the data as the methods will see it, which may be one class against the rest.
    """
    detector, settings = DetectorControls(data.classes).settings(task), shared_settings()
    return settings | {
        "source": data.source,
        "against_rest": None if task.classes == data.classes else task.positive,
        "sample": settings["sample"] if model_settings.SAMPLE.value < len(data.y) else None,
        "nu": detector.nu,
        "width": detector.width,
    }


def shared_settings() -> dict[str, Any]:
    """Those of `fit_settings` that suit any data, with no choice for one class."""
    sample = model_settings.SAMPLE.value
    return {
        "folds": model_settings.FOLDS.value,
        "seed": selected_data.SEED.value,
        "sample": max(sample, _FEWEST_SAMPLED) if sample else None,
        "tune_metric": model_settings.TUNE_METRIC.value,
        "nu": model_settings.NU.value,
        "width": model_settings.WIDTH.value,
        "exact": model_settings.EXACT.value,
        "C": float(model_settings.C.value),
        "gamma": gamma_value(),
        "voting": model_settings.VOTING.value,
        "cost": COST.value or None,
        "budget": BUDGET.value or None,
        **{field: switch.value for field, switch in SWITCHES.items()},
    }


def decision_controls(**options: Any) -> None:
    COST.box(format="%g", **options)
    BUDGET.box(**options)


def scheme_controls(data: Dataset) -> None:
    detector = DetectorControls(data.classes)
    detector.scope.select()
    sliders(*detector.sliders)
    SWITCHES["weighted"].toggle(wrap=True)
    SWITCHES["one_against_all"].toggle(wrap=True)
    model_settings.EXACT.toggle(wrap=True)


def svm_controls() -> None:
    sliders(model_settings.C, model_settings.GAMMA)
    model_settings.VOTING.buttons()
    model_settings.TUNE_METRIC.select()
    SWITCHES["tune_svm"].toggle(wrap=True)


def predict_query(spec: ExperimentSpec, contender: Contender) -> dict[str, str]:
    """The Data page's address for predicting with a contender of the comparison on this page."""
    link = visitor_link()
    own = {
        "data-tab": "predict",
        PREDICT_WITH.key: contender.method,
        # Another method of the comparison may have been the reason for two classes.
        AGAINST_REST.key: AGAINST_REST.format(spec.against_rest is not None),
        FIT_ON_SAMPLE.key: FIT_ON_SAMPLE.format(False),
    }
    if contender.base_learner:
        own[model_settings.LEARNER.key] = contender.learner
    return link.example | link.choices | own
