"""The tab "Who wins where": its controls, its job, and the way from a cell to that cell's data."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from overlapcore.dashboard.compare.controls import UNLABELLED
from overlapcore.dashboard.compare.overview import baseline_choice, choose_contender, contender_of
from overlapcore.dashboard.compare.winner_scenes import (
    bayes_scene,
    centre_of,
    gain_scene,
    winners_scene,
)
from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.progress import duration, find_job, status, watch
from overlapcore.dashboard.core.controls.runs import LONG_SECONDS, forecast, needs_starting
from overlapcore.dashboard.core.fits.holdout_view import score_choice
from overlapcore.dashboard.core.lessons.library import LESSON_KEY
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import choices, for_page, visitor
from overlapcore.dashboard.core.state import model_settings, selected_data
from overlapcore.dashboard.core.state.jobs import JOBS, QUICK_SECONDS, Job
from overlapcore.dashboard.core.state.link import VERSION
from overlapcore.dashboard.core.state.model_settings import KEPT, LEARNER, METRIC
from overlapcore.dashboard.core.state.session import Session
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import SCHEMES
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.winner_map import (
    DRAWS,
    FRESH_ROWS,
    OVERLAPS,
    PLACES,
    RATIOS,
    Cell,
    CellSpec,
    Place,
    WinnerMap,
    map_spec,
    mapped_metrics,
    run_winner_map,
)

WINNERS = "winners"
CELLS = Choice(
    "cells",
    "Cells show",
    "The clear winner, one method's gain over its baseline, or its distance from the Bayes rule.",
    "gain",
    {"winner": "Winner", "gain": "Gain", "bayes": "Distance from Bayes"},
)
_CELL_OVERLAP = Choice(
    "cell-overlap", "The cell's overlap", "", "0.5", {f"{x:g}": f"Overlap {x:g}" for x in OVERLAPS}
)
_CELL_RATIO = Choice(
    "cell-ratio", "The cell's imbalance", "", "3", {f"{x:g}": f"{x:g}:1" for x in RATIOS}
)
_LEFT_BEHIND = LESSON_KEY, "scheme", "panels"
"""An earlier choice of what Schemes shows might hide a cell's method."""
_TYPICAL: Place = 0.5, 3
_FOLDS_IN_A_DRAW = 2
"""A draw takes about as long as this many folds, since it tests far more rows."""


def show_winners(spec: ExperimentSpec) -> None:
    if spec.source.kind != "generated":
        st.info(
            "This map draws the data again at every overlap and imbalance, which only generated "
            "data allows. Choose Rings or Gaussians, for example, in the sidebar."
        )
        return
    spec = map_spec(spec)
    with st.container(horizontal=True, vertical_alignment="center", key="run-row"):
        cells = widgets.buttons(CELLS, **UNLABELLED)
        scores = score_choice(mapped_metrics(spec), spec.main_metric)
        metric = widgets.select(scores, width=150, **UNLABELLED)
        shown, over = _choose_methods(spec.contenders, cells)
        with widgets.more_settings():
            widgets.box(model_settings.COST, format="%g")
        job = _job(spec, METRICS[metric].ranks)
    draw = partial(_draw, spec, metric, cells, shown, over)
    with st.container():
        if job:
            watch(job, draw)
        else:
            draw(None)
    _cell_link(spec, metric, shown)
    made = spec.source.generator
    st.caption(
        f"Each cell trains on {DRAWS} draws of {made.rows:,} rows, from seed {made.seed} up, and "
        f"scores each on {FRESH_ROWS:,} or more fresh rows. Cells are tested one by one, so a lone "
        "clear cell may be chance: trust a region. Hover over a cell for every method's score."
    )


def _choose_methods(
    contenders: tuple[Contender, ...], cells: str
) -> tuple[Contender | None, Contender | None]:
    """Whose gain or distance the cells show, and what a gain is over."""
    if cells == "winner":
        return None, None
    options = [each for each in contenders if each.baseline or cells == "bayes"] or contenders
    first = next((each for each in options if each.key == "separating"), options[0])
    shown = choose_contender("mapped", options, first)
    if cells == "bayes":
        return shown, None
    against = widgets.select(baseline_choice(contenders), width=230, **UNLABELLED)
    return shown, contender_of(against, contenders) or shown.baseline


@lru_cache(64)
def _known_cells(_spec: ExperimentSpec, _ranks: bool) -> dict[Place, Cell]:
    """Shared by all visitors, since generated data is not private. A class computes a map once."""
    return {}


def _job(spec: ExperimentSpec, ranks: bool) -> Job | None:
    """The job for this map. It starts without being asked, unless it is long or was stopped."""
    job, known = find_job(WINNERS, (spec, ranks)), _known_cells(spec, ranks)
    if not needs_starting(job):
        return job
    rows, _ = CellSpec(spec, *_TYPICAL).rows(0)
    cost = forecast(spec.replace(folds=DRAWS), rows, len(PLACES) - len(known))
    seconds = _FOLDS_IN_A_DRAW * cost.seconds
    if (job or seconds > LONG_SECONDS) and not st.button(
        f"Compute the map ({duration(seconds)})", key="compute-winners", type="primary"
    ):
        return job
    work, quick = partial(run_winner_map, spec, ranks=ranks, known=known), seconds <= QUICK_SECONDS
    # No list leads back to a map, so it ends with its page. Its finished cells stay known.
    return JOBS.start(Job(visitor().id, WINNERS, (spec, ranks), work, quick))


def _draw(
    spec: ExperimentSpec,
    metric: str,
    cells: str,
    shown: Contender | None,
    over: Contender | None,
    job: Job | None,
) -> None:
    with st.container(key="run-status"):
        if job:
            status(job)
    found: WinnerMap = (job and job.result) or WinnerMap(spec)
    position = found.contenders.index
    if shown is None:
        scene = winners_scene(found, metric)
    elif cells == "bayes":
        scene = bayes_scene(found, metric, position(shown))
    elif over is None or over == shown:
        st.info("A gain needs two methods. Add one under Methods, or choose another baseline.")
        return
    else:
        scene = gain_scene(found, metric, position(shown), position(over))
    plot(scene, key="winners", on_pick=partial(_open_cell, found, metric, shown))
    errors = {at: error for cell in found.cells.values() for at, error in cell.errors.items()}
    for at, error in errors.items():
        failed = sum(at in cell.errors for cell in found.cells.values())
        label = found.contenders[at].label
        where = f"failed in {failed} of the cells, and is left out there"
        st.warning(f"{md(label)} {where}: {for_page(error)}")


def _open_cell(
    found: WinnerMap, metric: str, shown: Contender | None, tab: Session, point: Mapping[str, Any]
) -> str | None:
    """Opens on the method that is shown, or else on the cell's best."""
    place = next((at for at in found.cells if centre_of(at) == (point["x"], point["y"])), None)
    if place is None:
        return None
    best = [found.contenders[at] for at, _ in found.cells[place].ranking(metric)]
    subject = shown or next(iter(best), None)
    page, query = _destination(tab.link.chosen, found.spec, place, metric, subject)
    return f"{page}?{urlencode(query)}"


def _page_for(spec: ExperimentSpec, metric: str, subject: Contender | None) -> str:
    """A teaching page if it can show this method and score, as they were mapped."""
    if subject is None or spec.cost or spec.weighted or spec.tune_svm:
        return "compare"
    if subject.key == "sce-svm":
        return "ensemble"
    return "compare" if METRICS[metric].ranks else "schemes"


def _cell_link(spec: ExperimentSpec, metric: str, shown: Contender | None) -> None:
    """The keyboard's way into a cell."""
    with st.container(horizontal=True, vertical_alignment="center"):
        overlap = widgets.select(_CELL_OVERLAP, width=150, **UNLABELLED)
        ratio = widgets.select(_CELL_RATIO, width=100, **UNLABELLED)
        page, query = _destination(choices(), spec, (float(overlap), float(ratio)), metric, shown)
        icon = ":material/arrow_forward:"
        st.page_link(f"pages/{page}.py", label="Open this cell", icon=icon, query_params=query)


def _destination(
    chosen: Mapping[str, str],
    spec: ExperimentSpec,
    place: Place,
    metric: str,
    subject: Contender | None,
) -> tuple[str, dict[str, str]]:
    """A page, and the visitor's choices with the cell's first draw, its score and its learner."""
    made = replace(spec.source.generator, overlap=place[0], ratio=place[1])
    numbers = selected_data.OVERLAP, selected_data.RATIO, selected_data.ROWS, selected_data.NOISE
    query = {"v": VERSION, **chosen, selected_data.DATA.key: spec.source.name, METRIC.key: metric}
    query |= {each.key: each.format(getattr(made, each.key)) for each in numbers}
    drawn = (each for each in (subject, *spec.contenders) if each and each.learner in LEARNERS)
    if first := next(drawn, None):
        query[LEARNER.key] = first.learner
    query = {key: text for key, text in query.items() if key not in _LEFT_BEHIND}
    if subject and subject.key not in ("plain", *SCHEMES):
        query["panels"] = subject.method
    if (page := _page_for(spec, metric, subject)) == "compare":
        query |= {"compare-tab": "ranking", model_settings.RATIOS.key: "", KEPT.key: ""}
    return page, query
