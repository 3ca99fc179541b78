"""The Tune page's two pictures: the score surface, and the model at its ring."""

import numpy as np

from overlapcore.dashboard.core.fits.holdout_view import holdout_in, tested_on
from overlapcore.dashboard.core.fits.method_axes import Axes
from overlapcore.dashboard.core.fits.method_fits import SchemeSettings, run_schemes
from overlapcore.dashboard.core.fits.pointing import with_cells
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.settings import Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.tune.choices import Task
from overlapcore.data.dataset import Dataset
from overlapcore.experiments import grids
from overlapcore.experiments.levels import Level
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.tuning import Tuning
from overlapcore.models.schemes.search import Grid
from overlapcore.plotting.panels import Panel, class_keys, grid_cells, maps
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import INK, legend_entry, on_phones
from overlapcore.reports.tuning_figure import surface_figure
from overlapcore.text import counted

_RING = {"symbol": "circle-open", "size": 14, "color": INK, "line": {"width": 2}}


def sliders(state: Snapshot) -> list[Number]:
    return list(Task(state).sliders.values())


def model_scene(state: Snapshot) -> Scene:
    """The model at the sliders' setting, on one split. The surface has the score to go by."""
    task = Task(state)
    spec, method, palette = task.spec, task.method, selected_data.palette(state)
    data = _at_ratio(task.data, spec.ratios[0], spec.seed) if spec.ratios else task.data
    view = holdout_in(state, data, spec.seed, may_refit=False)
    shared = {name: getattr(spec, name) for name in Settings.model_fields}
    settings = SchemeSettings(**shared, learner=task.learner, methods=(method,))
    run = run_schemes(data, view.holdout, settings)
    axes = Axes.of(run, view, palette, method)
    wrong = run.wrong(method)
    title = f"At the ring: <b>{wrong.sum():,}</b> wrong"
    if spec.sets_threshold:  # The two kinds of error do not count alike.
        positive = view.holdout.positive
        missed = wrong[view.holdout.test_labels == positive].sum()
        alarms = wrong[run.predicted[method] == positive].sum()
        title = f"At the ring: <b>{missed:,}</b> missed, {counted(alarms, 'false alarm')}"
    panel = Panel(title, [*axes.behind_methods(testing=True)[method], *axes.test_marks(method)])
    keys = class_keys(data.classes, palette, wrong=True)
    figure = maps([panel], grid_cells(1, 1, top=0.9), axes.frame, keys)
    figure["layout"]["meta"]["narrow"]["aspect"] = 0.75
    note = f"The model at the ring, on one split, with {tested_on(view.holdout)}."
    return Scene(with_cells(figure, data), draft=view.draft, note=note + run.stopping_note)


@cached
def _at_ratio(data: Dataset, ratio: float, seed: int) -> Dataset:
    return data.take(Level(ratio, thinned=True).select(data, np.arange(len(data.y)), seed))


def surface_scene(task: Task, tuning: Tuning, show: str, grid: Grid) -> Scene:
    """`grid` is the part of the tuning to draw."""
    figure = surface_figure(tuning, show, grid)
    up, across = (each.key for each in task.sliders.values())
    marker = {"x": across, "y": up, "scale": task.scale_gamma}
    layout = figure["layout"] | {"margin": {"l": 56, "r": 4, "t": 4, "b": 46}}
    layout["meta"] = {"marker": marker} | on_phones(0.8, {"font": {"size": 13}})
    for axis in ("xaxis", "yaxis"):
        layout[axis] = layout[axis] | {"fixedrange": True}
    lower = " Lower is better." if METRICS[tuning.metric].lower_is_better else ""
    note = f"A cell is a cross-validated setting.{lower} Another method may win."
    ring_key = legend_entry("Your setting: drag it", marker=_RING)
    figure = {"data": [*figure["data"], ring_key], "layout": layout}
    return Scene(figure, readouts=_readouts(tuning), note=note)


def _readouts(tuning: Tuning) -> list[Readout]:
    low, high = tuning.interval
    likely = f"{METRICS[tuning.metric].label}, likely {low:.2f} to {high:.2f}"
    scores = {
        "Tuned, on new rows": (tuning.score, likely),
        "Best cell (optimistic)": (tuning.best_score, grids.describe(tuning.best_params)),
        "Default setting": (tuning.default_score, ""),
        "Plain learner": (tuning.plain_score, ""),
    }
    return [
        Readout(name, f"{score:.3f}", detail)
        for name, (score, detail) in scores.items()
        if not np.isnan(score)
    ]


def answer(tuning: Tuning) -> str:
    """The verdict in brief, unless the score needs one of its warnings."""
    if (gain := tuning.gain_over_default) is None or tuning.follows_a_tuning:
        return tuning.verdict()
    expect = (
        f"expect {METRICS[tuning.metric].label} {tuning.score:.3f} on new rows, against "
        f"{tuning.default_score:.3f} at the default setting."
    )
    if (plain := tuning.gain_over_plain) and (plain.is_nothing or not plain.clear):
        expect += f" That is {plain.in_words} the plain learner."
    if gain.is_nothing:
        return f"Tuning bought nothing: {expect}"
    return f"Tuning {'helps' if gain.clear else 'shows no clear gain'}: {expect}"
