"""The controls of the Compare page, and the spec that they stand for."""

from dataclasses import replace

import streamlit as st

from overlapcore.data.dataset import Dataset
from overlapcore.experiments.plan import binary_only
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.ui import current
from overlapcore.ui.compare import settings
from overlapcore.ui.compare.settings import SWITCHES
from overlapcore.ui.detector import EXACT, DetectorControls
from overlapcore.ui.svm_settings import GAMMA, C, gamma_value

_FEWEST_SAMPLED = 100


def main_controls(data: Dataset) -> Dataset:
    """Draw the row of controls. Returns the data as the methods will see it."""
    methods = settings.METHODS.select(width="stretch", wrap=True)
    settings.LEARNERS.select(width=185, wrap=True)
    levels = settings.KEPT if _by().value == "kept" else settings.RATIOS
    levels.select(width=250, wrap=True, placeholder="As the data is")
    chosen = len(data.classes) > 2 and settings.AGAINST_REST.value
    task = data
    if chosen or binary_only(methods, data):
        task = current.two_class_dataset()
    with st.popover("More"):
        _more(data)
    return task


def chosen_spec(data: Dataset, task: Dataset) -> ExperimentSpec:
    detector = DetectorControls(data.classes).settings(task)
    by_share, sample = _by().value == "kept", settings.SAMPLE.value
    return ExperimentSpec(
        source=data.source,
        methods=settings.METHODS.value,
        learners=settings.LEARNERS.value,
        ratios=() if by_share else settings.RATIOS.value,
        kept=settings.KEPT.value if by_share else (),
        folds=settings.FOLDS.value,
        repeats=settings.REPEATS.value,
        seed=current.SEED.value,
        against_rest=None if task.classes == data.classes else task.positive,
        sample=max(sample, _FEWEST_SAMPLED) if 0 < sample < len(data.y) else None,
        tune_metric=settings.TUNE_METRIC.value,
        nu=detector.nu,
        width=detector.width,
        exact=detector.exact,
        C=float(C.value),
        gamma=gamma_value(),
        voting=settings.VOTING.value,
        **{field: switch.value for field, switch in SWITCHES.items()},
    )


def _by() -> settings.Choice:
    """A link that gives only shares kept means them."""
    return replace(settings.BY, default="kept") if settings.KEPT.value else settings.BY


def _more(data: Dataset) -> None:
    protocol, schemes, svm = st.container(width=660).columns(3)
    with protocol:
        settings.FOLDS.box()
        settings.REPEATS.box()
        settings.SAMPLE.box()
        _by().buttons()
        SWITCHES["thin_training_only"].toggle(wrap=True)
        if len(data.classes) > 2:
            settings.AGAINST_REST.toggle(wrap=True)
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
        settings.VOTING.buttons()
        settings.TUNE_METRIC.select()
        SWITCHES["tune_svm"].toggle(wrap=True)
