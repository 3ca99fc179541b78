"""The papers' experiments as steps of the engine, which saves each as it ends."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from functools import cache, partial
from pathlib import Path

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.source import Source
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_source
from overlapcore.papers import store
from overlapcore.papers.experiments import EXPERIMENTS
from overlapcore.papers.jobs import ScoreRow
from overlapcore.papers.protocol import RerunJob, plan_jobs
from overlapcore.studies import checkpoints
from overlapcore.studies.checkpoints import Step, StepResult, digest, run_steps

_COLUMNS = ["experiment", "dataset", *ScoreRow._fields]


class Rerun:
    """A resumable rerun. Each mode, seed and software version has its own folder under `out`.

    A job's file is named after its settings and its data, so work is only ever reused for the
    very same computation.
    """

    def __init__(self, out: Path, mode: str = "full", seed: int = 0) -> None:
        self.mode, self.seed = mode, seed
        self.versions = checkpoints.current_versions()
        self.folder = out / f"papers-{mode}-seed{seed}-{digest(self.versions)}"
        self._planned = plan_jobs(mode, seed)
        self._load = cache(load_source)

    def skipped(self, experiments: Iterable[str] = EXPERIMENTS) -> tuple[str, ...]:
        """The data sets of these experiments that are not available."""
        sources = (job.source for job in plan_jobs(self.mode, self.seed, experiments))
        return tuple(dict.fromkeys(each.name for each in sources if not _available(each)))

    def run(
        self,
        executor: Executor,
        experiments: Iterable[str] = EXPERIMENTS,
        on_progress: Callable[[int, int], object] = lambda done, total: None,
    ) -> store.Run:
        """Finish these experiments. The result also holds any others that the folder has."""
        start = time.perf_counter()
        self.folder.mkdir(parents=True, exist_ok=True)
        wanted = plan_jobs(self.mode, self.seed, experiments)
        wanted = [job for job in wanted if _available(job.source)]
        # The largest tables go first, so that no core is left alone with one at the end.
        wanted.sort(key=lambda job: -self._load(job.source).X.size)
        others = (job for job in self._planned if job not in wanted and self._was_begun(job))
        results = {job: saved for job in others if (saved := self._step(job).saved())}
        on_progress(0, len(wanted))
        steps = {job: self._step(job) for job in wanted}
        for done, (job, result) in enumerate(run_steps(steps, executor), 1):
            results[job] = result
            on_progress(done, len(wanted))
        return self._gather(results, time.perf_counter() - start)

    def _gather(self, results: dict[RerunJob, StepResult], seconds: float) -> store.Run:
        done = [results[job] for job in self._planned if job in results and not results[job].error]
        failures = {
            f"{job.experiment} on {job.source.name}: {result.error}"
            for job, result in results.items()
            if result.error
        }
        record = store.Record(
            mode=self.mode,
            seed=self.seed,
            versions=self.versions,
            skipped=self.skipped(),
            failures=tuple(sorted(failures)),
            jobs=len(done),
            planned_jobs=len(self._planned),
            resumed_jobs=sum(each.resumed for each in done),
            cpu_seconds=round(sum(each.seconds for each in done), 1),
            wall_seconds=round(seconds, 1),
        )
        parts = [each.tables["scores"] for each in done]
        scores = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        return store.Run(record, scores.reindex(columns=_COLUMNS).round(6))

    def _job_folder(self, job: RerunJob) -> Path:
        return self.folder / "jobs" / f"{job.experiment}-{job.source.name}"

    def _was_begun(self, job: RerunJob) -> bool:
        """If not, there is no need to load its data."""
        return self._job_folder(job).is_dir() and _available(job.source)

    def _step(self, job: RerunJob) -> Step:
        data = self._load(job.source)
        file = self._job_folder(job) / f"{digest(job, data.fingerprint)}.json.gz"
        return Step(partial(_job_scores, job, data), file)


def _available(source: Source) -> bool:
    return source.kind == "generated" or CATALOGUE[source.name].available


def _job_scores(job: RerunJob, dataset: Dataset) -> StepResult:
    scores = pd.DataFrame(job.work.scores(dataset))
    return StepResult({"scores": scores.assign(experiment=job.experiment, dataset=dataset.name)})
