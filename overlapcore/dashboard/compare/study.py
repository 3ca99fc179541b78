"""The Compare page's tab for a study: the same methods on several data sets."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Lock

import streamlit as st
from cachetools import LRUCache, cached
from loky import cpu_count

from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.compare.controls import UNLABELLED, RunRequest
from overlapcore.dashboard.compare.other_runs import show_other_runs
from overlapcore.dashboard.compare.overview import choose_level, contender_key, contender_of
from overlapcore.dashboard.core.controls import runs, widgets
from overlapcore.dashboard.core.controls.blocks import show_sections
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.fit_settings import score_controls
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.progress import (
    find_job,
    processor_seconds,
    status,
    watch,
)
from overlapcore.dashboard.core.controls.report_button import report_button
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.page import current, for_page, shows_instead, visitor
from overlapcore.dashboard.core.state.jobs import JOBS, QUICK_SECONDS, Job
from overlapcore.dashboard.core.state.settings import Choices, LenientChoice
from overlapcore.dashboard.core.state.spec_fields import chosen_metric
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.settings import Settings
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_dataset
from overlapcore.io.writing import to_csv
from overlapcore.reports.spec_commands import RUN_SPEC
from overlapcore.reports.study_layout import ranks_picture, study_layout
from overlapcore.studies.mean_ranks import MeanRanks
from overlapcore.studies.runner import run_study
from overlapcore.studies.sets import plan_set
from overlapcore.studies.study import TABLE_FILES, Study, study_levels
from overlapcore.text import counted

STUDY = "study"

_DEFAULT_SETS = (
    *("ionosphere", "sonar", "transfusion", "german", "haberman"),
    *("breast-cancer", "glass", "balance", "vehicle", "wine"),
)
_MOST_SETS = 15
"""So many ids of uploaded tables fit in one setting of a link."""
_SIZE_OF_A_SCORE = 8
"""In the units of `Job.size`."""
_LABELS = {
    "ranks.csv": "Mean ranks",
    "pairs.csv": "Pairs",
    "means.csv": "Means by set",
    "deviations.csv": "SDs by set",
}


@dataclass(frozen=True)
class _SetChoices(Choices):
    def parse(self, text: str) -> tuple[str, ...]:
        """A set that is not here stays chosen, or the link would open on another study."""
        return tuple(dict.fromkeys(filter(None, text.split(","))))[:_MOST_SETS]


def show_study(asked: bool) -> None:
    """Raises `InputError` if the chosen sets cannot make a study."""
    controls.run_controls(None)
    datasets = _choose_sets()
    spec = controls.chosen_study(datasets)
    fingerprints = " ".join(each.fingerprint for each in datasets)
    request = RunRequest(spec, fingerprints, current().link.chosen)
    job, seconds = find_job(STUDY, request), _forecast(request, datasets)
    if asked or (job is None and seconds <= QUICK_SECONDS):
        fits = len(datasets) * len(spec.contenders) * spec.folds * spec.repeats
        size = fits * len(spec.ratios or spec.kept or [1]) * len(METRICS) * _SIZE_OF_A_SCORE
        work, quick = partial(run_study, spec, datasets), seconds <= QUICK_SECONDS
        job = JOBS.start(Job(visitor().id, STUDY, request, work, quick, size, asked))

    with st.container(horizontal=True, vertical_alignment="bottom", key="run-row"):
        score_controls()
        choose_level(_level_choice(spec))
        runs.run_button(job)
        show_other_runs(job)
    if job is None:
        runs.show_wait(seconds)
        return
    watch(job, _follow)
    if not job.active and job.result is not None:
        _details(job.result)


def _choose_sets() -> list[Dataset]:
    own = {table.id: table for table in visitor().tables()}
    options = {id: table.title for id, table in own.items()}
    options |= {name: entry.title for name, entry in CATALOGUE.items() if entry.available}
    help = "Upload your own on the Data page, and they appear here."
    setting = _SetChoices("sets", "Data sets", help, _DEFAULT_SETS, options)
    missing = [key for key in current()[setting] if key not in options]
    options |= {key: f"Not here ({number})" for number, key in enumerate(missing, 1)}
    chosen = widgets.multiselect(
        setting, max_selections=_MOST_SETS, placeholder="Choose data sets", wrap=False, **UNLABELLED
    )
    shows_instead(counted(len(chosen), "data set"))
    if missing:
        raise InputError(
            f"This study lacks {counted(len(missing), 'data set')}. A link cannot carry a file: "
            "upload it again on the Data page, or remove it from the list."
        )
    if len(chosen) < 2:
        raise InputError("Choose at least two data sets.")
    # Finding a table counts as a use, which keeps it on the server.
    tables = {key: visitor().find(own[key].kind, key) or own[key] for key in chosen if key in own}
    return [tables[key].data if key in tables else _bundled(key) for key in chosen]


@cached(LRUCache(len(CATALOGUE)), lock=Lock())
def _bundled(name: str) -> Dataset:
    return load_dataset(name)


@cached(LRUCache(512), lambda request, _: (request.spec, request.fingerprint), Lock())
def _forecast(request: RunRequest, datasets: list[Dataset]) -> float:
    spec, seconds = request.spec, 0.0
    for data in datasets:
        with suppress(InputError):  # The study will leave that set out, and say why.
            seconds += processor_seconds(plan_set(spec, spec.contenders, data))
    return seconds / min(cpu_count(), spec.folds)


def _level_choice(settings: Settings) -> LenientChoice:
    labels = {label: f"Answer for {label}" for label in study_levels(settings)}
    return LenientChoice("study-level", "Answer for", "", [*labels][-1], labels)


def _against_choice(study: Study) -> LenientChoice:
    help = "One method's tests need less adjustment. Choose it for a reason other than its scores."
    options = {contender_key(e): f"{e.label} against each rival" for e in study.contenders}
    return LenientChoice("study-test", "Test", help, "pairs", {"pairs": "Every pair"} | options)


def _against(study: Study) -> str | None:
    chosen = contender_of(current()[_against_choice(study)], study.contenders)
    return chosen.label if chosen else None


def _ranking(study: Study) -> MeanRanks:
    rankings = {e.level: e for e in study.rankings(chosen_metric(current()), _against(study))}
    return rankings[current()[_level_choice(study.settings)]]


def _follow(job: Job) -> None:
    with st.container(key="run-status"):
        status(job)
    study = job.result
    if study is None or not study.finished:
        st.caption("Results appear here, set by set." if job.active else "No set finished.")
    elif remedy := study.settings.why_unmeasured(chosen_metric(current())):
        st.info(for_page(remedy))
    else:
        ranking = _ranking(study)
        picture = ranks_picture(study, ranking)
        scene = Scene(picture.figure, ranking.answer, picture.readouts, note=picture.caption)
        plot(scene, key=STUDY, height=picture.height)
        for note in ranking.notes:
            st.warning(for_page(note))
    for problem in study.problems if study else ():
        st.warning(for_page(problem))


def _details(study: Study) -> None:
    metric = chosen_metric(current())
    if not (study.spec and study.finished) or study.settings.why_unmeasured(metric):
        return
    widgets.select(_against_choice(study), width=420)
    part, against = "" if study.complete else "unfinished-", _against(study)
    with st.container(horizontal=True):
        report_button(study, f"{part}study", metric=metric, against=against)
        for name in TABLE_FILES:
            contents = partial(_file, study, metric, against, name)
            download_button(_LABELS.get(name, "LaTeX"), contents, part + name)
        scores, spec = partial(to_csv, study.scores), study.spec.replace(metric=metric).to_json
        download_button("Scores", scores, f"{part}scores.csv")
        download_button("Spec", spec, "spec.json")
    st.caption(f"`{RUN_SPEC}` reruns it, in the folder of your files.")
    show_sections(study_layout(study, [_ranking(study)]), "details")


def _file(study: Study, metric: str, against: str | None, name: str) -> bytes:
    return study.files(metric, against)[name]
