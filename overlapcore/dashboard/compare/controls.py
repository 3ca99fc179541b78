"""The controls of the Compare page, and the spec that they stand for."""

from dataclasses import replace

import streamlit as st

from overlapcore.dashboard.core import protocol, selected_data
from overlapcore.dashboard.core.controls import (
    COMPARED_LEARNERS,
    COMPARED_METHODS,
    EXACT,
    GAMMA,
    VOTING,
    C,
    DetectorControls,
    gamma_value,
)
from overlapcore.dashboard.core.protocol import SWITCHES
from overlapcore.dashboard.core.settings import Choice
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.plan import binary_only
from overlapcore.experiments.spec import ExperimentSpec

_FEWEST_SAMPLED = 100


def main_controls(data: Dataset) -> Dataset:
    """Draw the row of controls. Returns the data as the methods will see it."""
    methods = COMPARED_METHODS.select(width="stretch", wrap=True)
    COMPARED_LEARNERS.select(width=185, wrap=True)
    levels = protocol.KEPT if _by().value == "kept" else protocol.RATIOS
    levels.select(width=250, wrap=True, placeholder="As the data is")
    chosen = len(data.classes) > 2 and protocol.AGAINST_REST.value
    task = data
    if chosen or binary_only((METHODS[key] for key in methods), data):
        task = selected_data.two_class_dataset()
    with st.popover("More"):
        _more(data)
    return task


def chosen_spec(data: Dataset, task: Dataset) -> ExperimentSpec:
    detector = DetectorControls(data.classes).settings(task)
    by_share, sample = _by().value == "kept", protocol.SAMPLE.value
    return ExperimentSpec(
        source=data.source,
        methods=COMPARED_METHODS.value,
        learners=COMPARED_LEARNERS.value,
        ratios=() if by_share else protocol.RATIOS.value,
        kept=protocol.KEPT.value if by_share else (),
        folds=protocol.FOLDS.value,
        repeats=protocol.REPEATS.value,
        seed=selected_data.SEED.value,
        against_rest=None if task.classes == data.classes else task.positive,
        sample=max(sample, _FEWEST_SAMPLED) if 0 < sample < len(data.y) else None,
        tune_metric=protocol.TUNE_METRIC.value,
        nu=detector.nu,
        width=detector.width,
        exact=detector.exact,
        C=float(C.value),
        gamma=gamma_value(),
        voting=VOTING.value,
        **{field: switch.value for field, switch in SWITCHES.items()},
    )


def _by() -> Choice:
    """A link that gives only shares kept means them."""
    return replace(protocol.BY, default="kept") if protocol.KEPT.value else protocol.BY


def _more(data: Dataset) -> None:
    folds, schemes, svm = st.container(width=660).columns(3)
    with folds:
        protocol.FOLDS.box()
        protocol.REPEATS.box()
        protocol.SAMPLE.box()
        _by().buttons()
        SWITCHES["thin_training_only"].toggle(wrap=True)
        if len(data.classes) > 2:
            protocol.AGAINST_REST.toggle(wrap=True)
    with schemes:
        detector = DetectorControls(data.classes)
        detector.scope.select()
        for setting in detector.sliders:
            setting.slider()
        SWITCHES["weighted"].toggle(wrap=True)
        SWITCHES["one_against_all"].toggle(wrap=True)
        EXACT.toggle(wrap=True)
    with svm:
        C.select()
        GAMMA.select()
        VOTING.buttons()
        protocol.TUNE_METRIC.select()
        SWITCHES["tune_svm"].toggle(wrap=True)
