"""The Tune page's jobs, and what it draws of them: the headline, the surface and the next steps."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import streamlit as st

from overlapcore.dashboard.core.controls import runs
from overlapcore.dashboard.core.controls.blocks import show_sections
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.fit_settings import predict_query
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.progress import find_job
from overlapcore.dashboard.core.controls.report_button import report_button
from overlapcore.dashboard.core.page import choices, for_page, session, visitor
from overlapcore.dashboard.core.state.jobs import EVERYONE, JOBS, QUICK_SECONDS, Job, State
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.model_settings import (
    COMPARED_LEARNERS,
    COMPARED_METHODS,
    RATIOS,
)
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.core.state.spec_fields import chosen_metric
from overlapcore.dashboard.tune import search
from overlapcore.dashboard.tune.choices import SURFACE, WINDOW, Task
from overlapcore.dashboard.tune.scene import answer, surface_scene
from overlapcore.errors import InputError
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.tuning import Tuning
from overlapcore.reports.tuning_layout import tuning_layout

_KIND = "tuning"
_WORK_OF_A_CELL = 0.4
"""As a share of a comparison's, since the cells share distances, kernels and sub-models."""
_SECONDS_FOR_A_FIRST_SURFACE = 1.0
_SURFACE_HEIGHT = 272
_FIRST_WINDOW = 6
"""The ratio of a zoomed axis's two ends. Each further zoom takes its square root."""


@dataclass(frozen=True)
class Search:
    """A task's newest job, and the finished tuning that it started from, if any."""

    task: Task
    job: Job
    is_done: bool
    """As this run of the page found it. The job may end at any moment after."""
    earlier: Tuning | None = None

    @property
    def tuning(self) -> Tuning | None:
        """The cells so far, by the chosen metric."""
        found = self.job.result.tuning if self.job.result else self.earlier
        if found is None or not found.cells:
            return None
        return search.judged(found, chosen_metric(self.task.state), self.task.follows_a_tuning)


def window_of(task: Task) -> search.Ranges:
    """Empty unless the surface is zoomed in."""
    window = {}
    for (name, slider), axis in zip(task.sliders.items(), WINDOW, strict=True):
        ends = task.state[axis]
        if len(ends) != 2 or ends[0] < slider.low or ends[1] > slider.high:
            return {}
        window[name] = ends[0], ends[1]
    return window


def started_search(task: Task) -> Search | None:
    """A search that is not long starts unasked. A long one gets a forecast and a button."""
    spec, data, asked = task.untuned, task.table, runs.was_asked()
    if remedy := spec.why_unmeasured(chosen_metric(task.state)):
        raise InputError(remedy)
    limits = {name: (each.low, each.high) for name, each in task.sliders.items()}
    window, work = window_of(task), round(search.CELLS * _WORK_OF_A_CELL)
    cost = runs.forecast(spec, data, work)

    def started(
        request: tuple[object, ...],
        run: Callable[..., search.Surface],
        earlier: Tuning | None = None,
    ) -> Search:
        # A whole class opens the page's example, which holds nobody's data.
        owner = EVERYONE if spec == _opening_spec() and not window else visitor().id
        job = find_job(_KIND, request) or JOBS.find(owner, _KIND, request)
        size, is_quick = int(cost.predictions / _WORK_OF_A_CELL), cost.seconds <= QUICK_SECONDS
        if job is None or asked:
            job = JOBS.start(Job(owner, _KIND, request, run, is_quick, size, asked))
        return Search(task, job, job.state == State.DONE, earlier)

    request = spec, data.fingerprint, *limits
    if cost.seconds > runs.LONG_SECONDS and not (asked or find_job(_KIND, request)):
        runs.show_forecast(spec, data, work)
        runs.run_button(None)
        return None
    found = started(request, partial(search.usual_surface, spec, data, limits))
    tuning = found.tuning if found.is_done else None
    if tuning is None or not (window or search.wider_grid(tuning, limits)):
        return found
    refine = partial(search.refined_surface, tuning, limits, window)
    return started((request, tuning.metric, *window.values()), refine, tuning)


@cache
def _opening_spec() -> ExperimentSpec:
    return Task(Snapshot(Link("tune"))).untuned


def await_first_surface(found: Search) -> None:
    """A short wait here is quicker than the page's next look at the job."""
    deadline = time.monotonic() + _SECONDS_FOR_A_FIRST_SURFACE
    while found.job.active and not found.tuning and time.monotonic() < deadline:
        time.sleep(0.03)


def show_headline(found: Search, job: Job) -> None:
    if tuning := found.tuning:
        so_far = "**Still searching. So far:** " if job.active else "**So far:** "
        st.markdown(("" if found.is_done else so_far) + for_page(answer(tuning)))
        if found.is_done and tuning.low_recall:
            st.markdown(f":orange-badge[Take note] {for_page(tuning.low_recall)}")
    elif job.active:
        st.markdown("Cross-validating a first few settings…")


def show_surface(found: Search, job: Job) -> None:
    if tuning := found.tuning:
        task = found.task
        window = window_of(task) if found.is_done else {}
        grid = search.zoomed_grid(window) if window else tuning.grid
        show = task.state[SURFACE] if task.is_scheme else SURFACE.default
        plot(surface_scene(task, tuning, show, grid), key="surface", height=_SURFACE_HEIGHT)


def show_actions(task: Task, tuning: Tuning) -> None:
    help = "Move the ring to the star. The setting goes with you to every other page."
    best = task.choosing(tuning.best_params)
    st.button("Use the best", help=help, on_click=session().change, args=[best])
    st.button("Zoom in", help="Try finer settings around the ring.", on_click=_zoom_in)
    if window_of(task):
        whole = dict.fromkeys(each.key for each in WINDOW)
        st.button("Zoom out", on_click=session().change, args=[whole])
    own = predict_query(tuning.spec, tuning.contender)
    _link_with_best("data", "Predict with the best", own, task, tuning)


def _link_with_best(page: str, label: str, own: dict[str, str], task: Task, tuning: Tuning) -> None:
    """It carries these rows and the best setting, wherever the ring is."""
    best = {key: text for key, text in task.choosing(tuning.best_params).items() if text}
    query, icon = task.state.link.example | choices() | best | own, ":material/arrow_forward:"
    st.page_link(f"pages/{page}.py", label=f"**{label}**", icon=icon, query_params=query)


def _zoom_in() -> None:
    task = Task(session().snapshot())
    window = window_of(task)
    for (name, slider), axis in zip(task.sliders.items(), WINDOW, strict=True):
        ratio = max(math.sqrt(window[name][1] / window[name][0]), 1.5) if window else _FIRST_WINDOW
        middle = task.state[slider] or task.scale_gamma
        low = min(max(middle / math.sqrt(ratio), slider.low), slider.high / ratio)
        session().choose(axis, (float(f"{low:.3g}"), float(f"{low * ratio:.3g}")))


def show_details(task: Task, tuning: Tuning) -> None:
    compared = {
        COMPARED_METHODS.key: task.method,
        COMPARED_LEARNERS.key: task.learner,
        RATIOS.key: RATIOS.format(tuning.spec.ratios),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        _link_with_best("compare", "Compare the best", compared, task, tuning)
        download_button("Save its spec", tuning.spec.to_json, "spec.json")
        report_button(tuning, "tuning")
    with st.expander("The gains, and how they were scored"):
        for section in ("finding", "levels", "method"):
            show_sections(tuning_layout(tuning), section)
