"""How a method is fitted: the controls that Compare, Tune and the Data page share."""

from contextlib import nullcontext
from typing import Any

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import sliders
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state import model_settings
from overlapcore.dashboard.core.state.model_settings import (
    AGAINST_REST,
    BUDGET,
    COST,
    SWITCHES,
    DetectorControls,
)
from overlapcore.dashboard.core.state.settings import Choice, Switch
from overlapcore.dashboard.core.state.spec_fields import metric_choice
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.methods import PREDICTING_METHODS
from overlapcore.experiments.spec import ExperimentSpec

PREDICT_WITH = Choice(
    "method",
    "Method",
    "The Compare page shows which method suits this data.",
    "best",
    {"best": "The answer's best model"}
    | {key: model_settings.METHOD_LABELS[key] for key in PREDICTING_METHODS},
)
SAMPLE_ROWS = 10_000
FIT_ON_SAMPLE = Switch(
    "fit-sample",
    f"Fit on a sample of {SAMPLE_ROWS:,} rows",
    "A stratified sample is much quicker, and the result says that it was used.",
    False,
)


def decision_controls(**options: Any) -> None:
    widgets.box(COST, format="%g", **options)
    widgets.box(BUDGET, **options)


def score_controls(label_visibility: str = "collapsed") -> None:
    """The score. A cost is beside it if the score needs one, and otherwise folded away."""
    widgets.select(metric_choice(current()), width=150, label_visibility=label_visibility)
    needs_cost = current().link.chosen.get(model_settings.METRIC.key) == "cost"
    with nullcontext() if needs_cost else widgets.more_settings():
        decision_controls(width=160 if needs_cost else "stretch")


def scheme_controls(data: Dataset | None) -> None:
    """A study has no one data set, and so no class with values of its own."""
    if data:
        detector = DetectorControls(current(), data.classes)
        widgets.select(detector.scope)
    sliders(*detector.sliders if data else (model_settings.NU, model_settings.WIDTH))
    widgets.toggle(SWITCHES["weighted"], wrap=True)
    widgets.toggle(SWITCHES["one_against_all"], wrap=True)
    widgets.toggle(model_settings.EXACT, wrap=True)


def svm_controls() -> None:
    sliders(model_settings.C, model_settings.GAMMA)
    widgets.buttons(model_settings.VOTING)
    widgets.select(model_settings.TUNE_METRIC)
    widgets.toggle(SWITCHES["tune_svm"], wrap=True)


def predict_query(spec: ExperimentSpec, contender: Contender) -> dict[str, str]:
    """What the Data page needs, beyond the visitor's choices, to predict with a contender."""
    own = {
        "data-tab": "predict",
        PREDICT_WITH.key: contender.method,
        # Another method of the comparison may have been the reason for two classes.
        AGAINST_REST.key: AGAINST_REST.format(spec.against_rest is not None),
        FIT_ON_SAMPLE.key: FIT_ON_SAMPLE.format(False),
    }
    if contender.base_learner:
        own[model_settings.LEARNER.key] = contender.learner
    return own
