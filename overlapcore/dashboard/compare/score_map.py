"""The score map: a method's cross-validated score over a grid of its two main settings."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import product
from threading import Event

import pandas as pd
import streamlit as st

from overlapcore.dashboard.compare.controls import (
    chosen_metric,
    find_job,
    forecast,
    needs_starting,
    start_job,
)
from overlapcore.dashboard.compare.overview import choose_contender, chosen_level, describe_spec
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.progress import duration, status, watch
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, for_page
from overlapcore.dashboard.core.state.jobs import Job
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.contenders import OWN_LEARNER, Contender
from overlapcore.experiments.evidence import describe_folds, level_name, too_few_rows
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import rank
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.plotting.marks import tiles
from overlapcore.plotting.theme import OVERLAP, Figure
from overlapcore.reports.comparison_figures import category_axis
from overlapcore.text import counted

MAP = "map"


@dataclass(frozen=True)
class Axis:
    """A field of the spec, and the values to try."""

    field: str
    label: str
    values: tuple[float, ...]


_SCHEME_AXES = (
    Axis("width", "width", (0.15, 0.25, 0.35, 0.5, 1.0, 2.0)),
    Axis("nu", "ν (nu)", (0.01, 0.05, 0.1, 0.2, 0.4)),
)
_COMMITTEE_AXES = (
    Axis("gamma", "γ (gamma)", (0.001, 0.01, 0.03, 0.1, 0.3, 1.0)),
    Axis("C", "C", (0.1, 1.0, 10.0, 100.0)),
)


def map_axes() -> dict[str, tuple[Axis, Axis]]:
    """The methods that have a map, each with its x and y. The first is the default."""
    return dict.fromkeys(("separating", *SCHEMES), _SCHEME_AXES) | {"sce-svm": _COMMITTEE_AXES}


@dataclass(frozen=True, eq=False)
class ScoreMap:
    """The cells finished so far, all on the same folds.

    The best cell is optimistic: it is chosen on the folds that score it.
    """

    spec: ExperimentSpec
    cells: tuple[Results, ...] = ()

    @property
    def contender(self) -> Contender:
        return self.spec.contenders[0]

    @property
    def axes(self) -> tuple[Axis, Axis]:
        return map_axes()[self.contender.method]

    @property
    def cell_specs(self) -> list[ExperimentSpec]:
        x, y = self.axes
        pairs = product(y.values, x.values)
        alone = self.spec.replace(add_baselines=False)
        return [alone.replace(**{x.field: across, y.field: up}) for up, across in pairs]

    @property
    def progress(self) -> float:
        x, y = self.axes
        return len(self.cells) / (len(x.values) * len(y.values))

    def table(self, metric: str) -> pd.DataFrame:
        """Mean scores, with y down and x across; missing where unfinished or failed."""
        x, y = self.axes
        table = pd.DataFrame(index=y.values, columns=x.values, dtype=float)
        for cell in self.cells:
            (standing,) = rank(cell, metric, cell.levels[0])
            table.loc[getattr(cell.spec, y.field), getattr(cell.spec, x.field)] = standing.mean
        return table


def map_spec(spec: ExperimentSpec, contender: Contender, level: Level) -> ExperimentSpec:
    """One method at one level of a comparison, on that comparison's folds."""
    return spec.replace(
        # The map varies these, so a change to them must not ask for another map.
        **{axis.field: axis.values[0] for axis in map_axes()[contender.method]},
        methods=[contender.method],
        learners=[contender.learner] if METHODS[contender.method].takes_learner else [],
        ratios=[level.ratio] if level.thinned else [],
        kept=[] if level.kept is None else [level.kept],
        tune_svm=spec.tune_svm and contender.learner != OWN_LEARNER,
        regions=False,
        add_baselines=False,
    )


def run_map(
    spec: ExperimentSpec,
    dataset: Dataset,
    executor: Executor | None = None,
    *,
    on_progress: Callable[[ScoreMap], object] | None = None,
    cancel: Event | None = None,
) -> ScoreMap:
    """Fill in the map of a spec from `map_spec`. The arguments are those of `run_experiment`."""
    found = ScoreMap(spec)
    for cell_spec in found.cell_specs:
        cell = run_experiment(cell_spec, dataset, executor, cancel=cancel)
        if not cell.complete:
            break
        found = replace(found, cells=(*found.cells, cell))
        if on_progress is not None:
            on_progress(found)
    return found


def map_figure(found: ScoreMap, metric: str) -> Figure:
    table, (x, y) = found.table(metric), found.axes
    text = table.map(lambda score: "" if pd.isna(score) else f"{score:.3f}").to_numpy().tolist()
    trace = tiles(table.to_numpy(), OVERLAP, text) | {
        "x": [f"{value:g}" for value in x.values],
        "y": [f"{value:g}" for value in y.values],
        "hovertemplate": f"{x.label} %{{x}}, {y.label} %{{y}}: %{{text}}<extra></extra>",
    }
    return {
        "data": [trace],
        "layout": {"xaxis": category_axis(x.label), "yaxis": category_axis(y.label)},
    }


def show_map(spec: ExperimentSpec, data: Dataset) -> None:
    """The map for the page's settings and data."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = _choose_map(spec, data)
        job = find_job(MAP, wanted, data)
        if needs_starting(job):
            cost = forecast(wanted, data, len(ScoreMap(wanted).cell_specs))
            if st.button("Compute the map"):
                start_job(MAP, run_map, wanted, data, cost)
                st.rerun()
            st.caption(f"It takes {duration(cost.seconds)}.")
    if job:
        watch(job, _draw)


def _choose_map(spec: ExperimentSpec, data: Dataset) -> ExperimentSpec:
    two_classes = len(data.classes) == 2 or spec.against_rest is not None
    methods = [key for key in map_axes() if two_classes or not METHODS[key].binary_only]
    learners = spec.learners or list(LEARNERS)
    every = spec.replace(methods=methods, learners=learners, add_baselines=False)
    help = "A scheme is mapped over ν and the width, and SCE-SVM over C and γ."
    contender = choose_contender("map", "Map of", help, every.contenders, width=320)
    return map_spec(spec, contender, chosen_level(forecast(spec, data).levels))


def _draw(job: Job) -> None:
    status(job)
    if job.result is not None:
        _show_scores(job.result)


def _show_scores(found: ScoreMap) -> None:
    metric, first = chosen_metric(current()), found.cells[0]
    scores = found.table(metric).stack().dropna()
    if scores.empty:
        undefined = f"{METRICS[metric].label} is undefined on these folds."
        reason = next(iter(first.fits["error"].dropna()), undefined)
        st.error(f"{md(found.contender.label)}: {for_page(reason)}")
        return
    caption = _caption(found, metric, scores)
    plot(Scene(map_figure(found, metric), caption), key="map")
    notes = dict.fromkeys(note for cell in found.cells for note in cell.notes)
    st.caption(" ".join(map(for_page, [f"For {describe_spec(found.spec, mapped=True)}.", *notes])))


def _caption(found: ScoreMap, metric: str, scores: pd.Series) -> str:
    (x, y), first = found.axes, found.cells[0]
    level = first.levels[0]
    subject = (
        f"{METRICS[metric].label} of {found.contender.label} at {level_name(first, level)}, on "
        f"{describe_folds(first, level)}"
    )
    if found.progress < 1:
        return f"{subject}. The map is unfinished, with {counted(len(found.cells), 'cell')} done."
    if scarce := too_few_rows(first, metric, level):
        return f"{subject}. With only {scarce}, no cell can be called the best."
    up, across = (METRICS[metric].sign * scores).idxmax()
    best = f"{scores[up, across]:.3f}"
    ties = int((scores.map("{:.3f}".format) == best).sum()) - 1
    tied = f", tied with {counted(ties, 'other cell')}" if ties else ""
    return (
        f"{subject}, is best ({best}) at {y.label} = {up:g}, {x.label} = {across:g}{tied}. "
        "The best cell is optimistic, since the same folds chose it and scored it; tuning on "
        "inner folds is not."
    )
