"""A run's scores and its record on disk, and the stored run that ships with the package."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict

from overlapcore.errors import InputError
from overlapcore.io.writing import write_file

STORED_RUN = Path(__file__).with_name("stored")

_RECORD, _SCORES = "run.json", "scores.csv.gz"


class Record(BaseModel):
    """How a run was made.

    Attributes
    ----------
    skipped : tuple of str
        Data sets that were not available.
    failures : tuple of str
        One line for each job that raised an error.
    jobs, planned_jobs, resumed_jobs : int
        Jobs whose scores are here; jobs in the whole protocol; jobs found already done.
    cpu_seconds, wall_seconds : float
        The processor time of all the jobs here, and the elapsed time of the last invocation.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    mode: str
    seed: int
    versions: dict[str, str]
    skipped: tuple[str, ...]
    failures: tuple[str, ...]
    jobs: int
    planned_jobs: int
    resumed_jobs: int
    cpu_seconds: float
    wall_seconds: float


@dataclass(frozen=True, eq=False)
class Run:
    """A rerun's record and scores.

    `scores` has the columns ``experiment`` and ``dataset``, then the fields of `jobs.ScoreRow`.
    """

    record: Record
    scores: pd.DataFrame

    def files(self) -> dict[str, bytes]:
        """What `load` reads. Equal scores give equal bytes: the archive has no timestamp."""
        text = self.scores.to_csv(index=False, lineterminator="\n")
        record = f"{self.record.model_dump_json(indent=2)}\n"
        return {_SCORES: gzip.compress(text.encode(), mtime=0), _RECORD: record.encode()}

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files().items():
            write_file(folder / name, content)

    @classmethod
    def load(cls, folder: Path = STORED_RUN) -> Self:
        try:
            record = Record.model_validate_json((folder / _RECORD).read_bytes())
            scores = pd.read_csv(folder / _SCORES, keep_default_na=False, na_values={"value": [""]})
            return cls(record, scores)
        except (OSError, EOFError, ValueError) as error:
            raise InputError(
                "The saved run is missing, damaged or in another format. "
                "Make it again with overlapcore reproduce."
            ) from error
