"""The tab that maps a method's score over its two main settings."""

import streamlit as st

from overlapcore.data.dataset import Dataset
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.maps import MAP_AXES, ScoreMap, map_spec
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import Level
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.figures.compare import map_figure
from overlapcore.ui.compare import running
from overlapcore.ui.compare.overview import arm_key
from overlapcore.ui.compare.settings import METRIC
from overlapcore.ui.compare.wording import describe
from overlapcore.ui.jobs import JOBS, Job
from overlapcore.ui.live import Scene, plot
from overlapcore.ui.settings import LenientChoice
from overlapcore.ui.text import md


def show_map(visitor: str, spec: ExperimentSpec | None, data: Dataset, level: Level | None) -> None:
    """`spec` is None if the controls cannot be run. `level` is the one that the results show."""
    owner = visitor, "map"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if spec is not None:
            _offer(visitor, spec, data, level)

    def draw(job: Job) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            running.status(owner, job)
        if job.result is not None:
            _show(job.result)

    if job := JOBS.find(owner):
        running.watch(job, draw)


def _offer(visitor: str, spec: ExperimentSpec, data: Dataset, shown: Level | None) -> None:
    two_classes = len(data.classes) == 2 or spec.against_rest is not None
    methods = [key for key in MAP_AXES if two_classes or not METHODS[key].binary_only]
    every = spec.replace(methods=methods, learners=spec.learners or list(LEARNERS))
    arms = {arm_key(arm): arm for arm in every.arms}
    labels = {key: arm.label for key, arm in arms.items()}
    help = "A scheme is mapped over ν and the width, and SCE-SVM over C and γ."
    arm = arms[LenientChoice("map", "Map of", help, next(iter(arms)), labels).select(width=320)]
    levels = running.forecast(spec, data).levels
    wanted = map_spec(spec, arm, shown if shown in levels else levels[-1])
    if st.button("Compute the map"):
        running.start_map(visitor, running.Request(wanted, data.fingerprint), data)
    st.caption(f"It takes {running.duration(running.map_forecast(wanted, data).seconds)}.")


def _show(found: ScoreMap) -> None:
    metric, (x, y), first = METRIC.value, found.axes, found.cells[0]
    scores = found.table(metric).stack().dropna()
    if scores.empty:
        st.error(md(f"{found.arm.label}: {first.fits['error'].dropna().iloc[0]}"))
        return
    up, across = scores.idxmax()
    caption = (
        f"{METRICS[metric].label} of {found.arm.label} at {first.levels[0].label} is highest "
        f"({scores.max():.3f}) at {y.label} = {up:g}, {x.label} = {across:g}. The best cell is "
        "optimistic, since the same folds chose it and scored it; tuning on inner folds is not."
    )
    plot(Scene(map_figure(found, metric), caption), key="map", height=360)
    notes = dict.fromkeys(note for cell in found.cells for note in cell.notes)
    st.caption(md(" ".join([f"For {describe(found.spec, mapped=True)}.", *notes])))
