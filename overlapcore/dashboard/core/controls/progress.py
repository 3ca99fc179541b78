"""A job's time: a forecast before it starts, and its progress while it runs."""

from collections.abc import Callable, Hashable
from time import monotonic

import streamlit as st

from overlapcore.dashboard.core.page import attempt, channel, for_page, visitor
from overlapcore.dashboard.core.state.jobs import EVERYONE, JOBS, Job, State
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.estimator_factory import INNER_FOLDS, TUNED_C, TUNED_GAMMA
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import Family
from overlapcore.experiments.plan import Plan
from overlapcore.models.bounded_svc import ROWS_A_CLASS
from overlapcore.models.svdd import EXACT_UP_TO

# Seconds on one core. Rows are counted in thousands, and features in twenties.
_PER_METHOD = 0.004
_PREPROCESSING = 0.003
_SVDD_PER_ROW_PAIR = 0.006
_APPROXIMATE_SVDD = 0.04
_TUNED_SVDDS = 25
_SEARCHED_FITS = len(TUNED_C) * len(TUNED_GAMMA) * (INNER_FOLDS - 1)

_POLL_SECONDS = 0.7


def processor_seconds(plan: Plan) -> float:
    """The work on one core of an ordinary machine. It may be out by a factor of three or more."""
    return plan.settings.repeats * sum(
        level.folds * _fold_seconds(plan, level) for level in plan.levels
    )


def _fold_seconds(plan: Plan, level: Level) -> float:
    settings, data = plan.settings, plan.dataset
    quotas = level.quotas(data.counts, data.positive).values()
    sizes = [rows * (1 - 1 / level.folds) / 1000 for rows in quotas]
    features = 0.3 + 0.7 * data.X.shape[1] / 20
    svdds = sum(
        _SVDD_PER_ROW_PAIR * size**2
        if settings.exact or size * 1000 <= EXACT_UP_TO["auto"]
        else _APPROXIMATE_SVDD * size
        for size in sizes
    )
    families = {each.definition.family for each in plan.contenders}
    detectors = 1 if settings.regions or Family.SCHEME in families else 0
    if any(each.key == "separating-tuned" for each in plan.contenders):
        detectors += _TUNED_SVDDS
    fits = sum(
        (_PER_METHOD + features * _fit_seconds(contender, sizes, settings.exact))
        * (_SEARCHED_FITS if settings.tune_svm and contender.has_rbf_svm else 1)
        * (INNER_FOLDS if settings.calibrates and contender.key != "reference" else 1)
        for contender in plan.contenders
    )
    return fits + features * (_PREPROCESSING * sum(sizes) + svdds * detectors)


def _fit_seconds(contender: Contender, sizes: list[float], exact: bool) -> float:
    method, rows = contender.definition, sum(sizes)
    if method.is_committee:
        # Every row meets every member's support vectors, which are about as many as the rows.
        return method.cost * rows * (1 + min(sizes) + rows / 50)
    if (learner := contender.base_learner) is None:
        return method.cost * max(rows, 0.5)
    if contender.has_rbf_svm and not exact:
        rows = min(rows, len(sizes) * ROWS_A_CLASS / 1000)
    # A rare class means few support vectors, or few splits.
    balance = 0.15 + 0.85 * min(sizes) / max(sizes)
    return method.cost * learner.cost * rows**learner.growth * balance


def find_job(kind: str, request: Hashable) -> Job | None:
    """This visitor's job, if it has been started. The tab waits for it until its next run."""
    key = visitor().id, kind, request
    channel().run.jobs.add(key)
    return JOBS.find(*key)


def watch(job: Job, draw: Callable[[Job], None]) -> None:
    """Draw a job again and again while it is active, then rerun the page once."""
    polling = job.active

    @st.fragment(run_every=_POLL_SECONDS if polling else None)
    def poll() -> None:
        if polling and not job.active:
            st.rerun()
        attempt(lambda: draw(job))  # The shell never sees a fragment's error.

    poll()


def status(job: Job) -> None:
    """Progress and a Cancel button, or how the job ended if it ended early."""
    done = getattr(job.result, "progress", 0.0)  # Not every kind of job reports progress.
    if job.state == State.FAILED:
        st.error(for_page(job.error))
    elif job.state == State.CANCELLED:
        st.markdown(f":orange-badge[Cancelled at {done:.0%}]", width="content")
    elif job.active:
        with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
            st.progress(done, _progress_text(job, done), width=270)
            if job.visitor != EVERYONE:
                st.button("Cancel", key=f"cancel-{job.kind}", on_click=JOBS.cancel, args=[job])


def _progress_text(job: Job, done: float) -> str:
    if job.state == State.WAITING:
        ahead = JOBS.ahead_of(job)
        return f"Waiting: {ahead} ahead in the queue" if ahead else "Starting"
    spent = monotonic() - job.started
    if done == 0:
        return f"Running for {spent:.0f} s"
    return f"{done:.0%} done, {duration(spent * (1 - done) / done)} left"


def duration(seconds: float) -> str:
    """An estimated time in words, coarsely rounded."""
    if seconds < 8:
        return "a few seconds"
    if seconds < 90:
        return f"about {max(10, round(seconds, -1)):.0f} seconds"
    if seconds < 5400:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:,.0f} hours"
