"""Run the papers' experiments on an executor, saving each job as it ends."""

import time
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, as_completed
from functools import cache
from pathlib import Path

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.experiments.fitting import describe_error
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_source
from overlapcore.papers import store
from overlapcore.papers.jobs import ScoreRow
from overlapcore.papers.protocol import EXPERIMENTS, RerunJob, plan_jobs

_COLUMNS = ["experiment", "dataset", *ScoreRow._fields]


class Rerun:
    """A resumable rerun. Each mode, seed and software version has its own folder under `out`.

    A job's file is named after its settings and its data, so work is only ever reused for the
    very same computation.
    """

    def __init__(self, out: Path, mode: str = "full", seed: int = 0) -> None:
        self.mode, self.seed = mode, seed
        self.versions = store.current_versions()
        self.folder = out / f"papers-{mode}-seed{seed}-{store.digest(self.versions)}"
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
        found = {job: part for job in self._planned if (part := self._saved(job)) is not None}
        wanted = plan_jobs(self.mode, self.seed, experiments)
        wanted = [job for job in wanted if _available(job.source)]
        waiting = [job for job in wanted if job not in found]
        # The largest tables go first, so that no core is left alone with one at the end.
        waiting.sort(key=lambda job: -self._load(job.source).X.size)
        futures = {
            executor.submit(run_job, job, self._load(job.source), self.versions): job
            for job in waiting
        }
        done = len(wanted) - len(waiting)
        on_progress(done, len(wanted))
        failures = []
        for future in as_completed(futures):
            job = futures[future]
            if (error := future.exception()) is not None:
                failures.append(f"{job.experiment} on {job.source.name}: {describe_error(error)}")
            else:
                store.write_scores(future.result(), self._file(job))
            on_progress(done := done + 1, len(wanted))
        run = self._gather(sorted(set(failures)), len(found), time.perf_counter() - start)
        run.save(self.folder)
        return run

    def _gather(self, failures: list[str], resumed: int, seconds: float) -> store.Run:
        parts = [part for job in self._planned if (part := self._saved(job)) is not None]
        record = store.Record(
            mode=self.mode,
            seed=self.seed,
            versions=self.versions,
            skipped=self.skipped(),
            failures=tuple(failures),
            jobs=len(parts),
            planned_jobs=len(self._planned),
            resumed_jobs=resumed,
            cpu_seconds=round(sum(part["cpu_seconds"].iloc[0] for part in parts), 1),
            wall_seconds=round(seconds, 1),
        )
        scores = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        return store.Run(record, scores.reindex(columns=_COLUMNS))

    def _job_folder(self, job: RerunJob) -> Path:
        return self.folder / "jobs" / f"{job.experiment}-{job.source.name}"

    def _file(self, job: RerunJob) -> Path:
        key = store.digest(job, self._load(job.source).fingerprint)
        return self._job_folder(job) / f"{key}.csv.gz"

    def _saved(self, job: RerunJob) -> pd.DataFrame | None:
        """The job's scores, unless its file is absent or damaged."""
        if not (self._job_folder(job).is_dir() and _available(job.source)):
            return None
        try:
            return store.read_scores(self._file(job))
        except (OSError, EOFError, ValueError, zlib.error):
            return None


def _available(source: Source) -> bool:
    return source.kind == "generated" or CATALOGUE[source.name].available


def run_job(job: RerunJob, dataset: Dataset, versions: dict[str, str]) -> pd.DataFrame:
    """A job's scores and processor time. A worker with other software refuses it."""
    own = store.current_versions()
    if other := [name for name in versions if own[name] != versions[name]]:
        raise InputError(f"A worker has another version of: {', '.join(other)}.")
    start = time.process_time()
    scores = pd.DataFrame(job.work.scores(dataset))
    seconds = time.process_time() - start
    return scores.assign(experiment=job.experiment, dataset=dataset.name, cpu_seconds=seconds)
