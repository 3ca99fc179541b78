"""The named data sets: bundled, from scikit-learn, or kept in the user's data folder."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from time import monotonic
from typing import Any
from urllib.request import urlopen

import pandas as pd
from sklearn import datasets

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.limits import check_bytes
from overlapcore.io.readers.files import read_path, read_table
from overlapcore.io.table import cells_from_frame
from overlapcore.io.writing import write_file
from overlapcore.notices import Option, Private, private_path, unnamed, worded
from overlapcore.paths import SAMPLE_DATA

LABEL = "label"
_LIBSVM_SETS = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary"
_OPENML_FILES = "https://openml.org/data/v1/download"
_DEFAULT_FOLDER = "~/.cache/overlapcore"
_SILENT_SECONDS = 20
_DOWNLOAD_SECONDS = 120


def data_folder() -> Path:
    """Where the sets that cannot be bundled are looked for, and downloaded to."""
    return Path(os.environ.get("OVERLAPCORE_DATA") or _DEFAULT_FOLDER).expanduser()


@dataclass(frozen=True)
class Entry(ABC):
    """One named set. `shape` is rows by features."""

    name: str
    title: str
    description: str
    shape: tuple[int, int]

    @property
    def available(self) -> bool:
        """Whether it can be loaded without a download."""
        return True

    @abstractmethod
    def cells(self) -> pd.DataFrame:
        """The features, then the class in a column called ``label``, all as text."""


@dataclass(frozen=True)
class Bundled(Entry):
    """A CSV that ships with the package."""

    def cells(self) -> pd.DataFrame:
        return read_path(
            SAMPLE_DATA / f"{self.name}.csv", ReadOptions(encoding="utf-8", delimiter=",", header=1)
        ).cells


@dataclass(frozen=True)
class FromScikitLearn(Entry):
    """A set that ships with scikit-learn."""

    load: Callable[..., Any]

    def cells(self) -> pd.DataFrame:
        bunch = self.load(as_frame=True)
        return cells_from_frame(bunch.data.assign(**{LABEL: bunch.target_names[bunch.target]}))


@dataclass(frozen=True)
class External(Entry):
    """A set that we may not redistribute."""

    columns: tuple[str, ...]
    class_sizes: tuple[tuple[str, int], ...]
    home: str
    """Where a person can get the file."""
    suffix: str
    """The extension to save that file with."""
    url: str
    """The file itself."""

    @property
    def available(self) -> bool:
        return self._file() is not None

    def cells(self) -> pd.DataFrame:
        file = self._file()
        if file is None:
            raise InputError(
                f"{self.name} is not bundled. Download it", Option("download"), ". ", self.by_hand()
            )
        cells = read_path(file, ReadOptions()).without_empty_parts().cells
        return self._checked(cells, private_path(file))

    def download(self) -> None:
        """Fetch the set from its public home, check it, and keep it in the data folder."""
        try:
            fetched = read_table(_fetch(self.url), self.name + self.suffix, ReadOptions())
        except (OSError, ValueError, HTTPException) as error:
            raise InputError(
                f"{self.name} could not be downloaded (", _cause(error), "). ", self.by_hand()
            ) from error
        table = self._checked(fetched.without_empty_parts().cells, "The download")
        try:
            data_folder().mkdir(parents=True, exist_ok=True)
            write_file(data_folder() / f"{self.name}.csv", table.to_csv(index=False).encode())
        except (OSError, InputError) as error:
            raise InputError(
                f"{self.name} cannot be saved (",
                _cause(error),
                "). Set OVERLAPCORE_DATA to a folder that you can write to.",
            ) from error

    def _file(self) -> Path | None:
        files = (data_folder() / f"{self.name}{suffix}" for suffix in (".csv", self.suffix, ""))
        return next((file for file in files if file.is_file()), None)

    def by_hand(self) -> str:
        """Where to get the file and where to put it, with no path that is this machine's own."""
        return (
            f"Offline, get it from {self.home} and save it as {self.name}{self.suffix} in the "
            f"data folder: {_DEFAULT_FOLDER}, unless OVERLAPCORE_DATA names another."
        )

    def _checked(self, table: pd.DataFrame, origin: str | Private) -> pd.DataFrame:
        """Check the table, and rename its columns and classes to the catalogue's names.

        Classes are matched by size, because copies of a set spell them differently.
        """
        labels = table.iloc[:, -1].astype("str")
        sizes = labels.value_counts()
        name_of_size = {size: name for name, size in self.class_sizes}
        if table.shape[1] - 1 != self.shape[1] or sorted(sizes) != sorted(name_of_size):
            raise InputError(
                origin,
                f" is not {self.name}: it has {len(table)} rows, {table.shape[1] - 1} "
                f"features and {len(sizes)} classes, where {self.shape[0]} rows, {self.shape[1]} "
                f"features and classes of {' and '.join(map(str, name_of_size))} were expected.",
            )
        features = table.iloc[:, :-1].set_axis(list(self.columns), axis="columns")
        return features.assign(**{LABEL: labels.map(sizes).map(name_of_size)})


def _cause(error: Exception) -> Private:
    """It may name a folder. A download's reading options cannot be set, so none is named."""
    text = worded(error.notice, unnamed) if isinstance(error, InputError) else str(error)
    return Private(text.rstrip("."), folder=True)


def _fetch(url: str) -> bytes:
    """A whole text file, within the limits on time and size."""
    content, deadline = bytearray(), monotonic() + _DOWNLOAD_SECONDS
    with urlopen(url, timeout=_SILENT_SECONDS) as response:
        while piece := response.read1(2**16):
            content += piece
            check_bytes(len(content))
            if monotonic() > deadline:
                raise TimeoutError(f"it took over {_DOWNLOAD_SECONDS} seconds")
        # `length` counts the bytes still owed. A cut in a chunked reply has raised already.
        unmeasured = response.length is None and not response.chunked
        if response.length or (unmeasured and not content.endswith(b"\n")):
            raise ConnectionError(f"it was cut off after {len(content):,} bytes")
    return bytes(content)


def _numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))


_ENTRIES = (
    Bundled("ionosphere", "Ionosphere", "Radar returns, good or bad.", (351, 34)),
    Bundled("sonar", "Sonar", "Sonar echoes from a metal cylinder (M) or a rock (R).", (208, 60)),
    Bundled("transfusion", "Blood transfusion", "Whether a donor gave blood again (1).", (748, 4)),
    Bundled("german", "German credit", "Loan applicants, good or bad risks.", (1000, 24)),
    Bundled("glass", "Glass", "Two kinds of window glass (1, 2) and headlamps (7).", (175, 9)),
    Bundled("balance", "Balance scale", "A scale tips left, tips right or balances.", (625, 4)),
    Bundled("vehicle", "Vehicle", "Silhouettes of a bus, a van and two cars.", (846, 18)),
    Bundled("haberman", "Haberman", "Survival five years after breast cancer surgery.", (306, 3)),
    Bundled("letter", "Letter", "The 26 capital letters, in distorted fonts.", (20000, 16)),
    FromScikitLearn(
        "wine",
        "Wine",
        "The chemistry of wines from three cultivars.",
        (178, 13),
        datasets.load_wine,
    ),
    FromScikitLearn(
        "breast-cancer",
        "Breast cancer",
        "Cell nuclei of benign and malignant tumours.",
        (569, 30),
        datasets.load_breast_cancer,
    ),
    External(
        "pima",
        "Pima diabetes",
        "Women who tested positive or negative for diabetes.",
        (768, 8),
        columns=(
            "pregnant",
            "glucose",
            "pressure",
            "triceps",
            "insulin",
            "mass",
            "pedigree",
            "age",
        ),
        class_sizes=(("neg", 500), ("pos", 268)),
        home="https://www.openml.org/d/37",
        suffix=".arff",
        url=f"{_OPENML_FILES}/37/diabetes.arff",
    ),
    External(
        "phoneme",
        "Phoneme",
        "Nasal (0) and oral (1) vowels, by five harmonics.",
        (5404, 5),
        columns=_numbered("h", 5),
        class_sizes=(("0", 3818), ("1", 1586)),
        home="https://www.openml.org/d/1489",
        suffix=".arff",
        url=f"{_OPENML_FILES}/1592281/phoneme.arff",
    ),
    External(
        "fourclass",
        "Fourclass",
        "Two classes in irregular patches of the plane.",
        (862, 2),
        columns=_numbered("x", 2),
        class_sizes=(("-1", 555), ("1", 307)),
        home=f"{_LIBSVM_SETS}/fourclass",
        suffix=".txt",
        url=f"{_LIBSVM_SETS}/fourclass",
    ),
    External(
        "splice",
        "Splice",
        "DNA sequences with and without a splice junction.",
        (1000, 60),
        columns=_numbered("pos", 60),
        class_sizes=(("1", 517), ("-1", 483)),
        home=f"{_LIBSVM_SETS}/splice",
        suffix=".txt",
        url=f"{_LIBSVM_SETS}/splice",
    ),
)

CATALOGUE: dict[str, Entry] = {entry.name: entry for entry in _ENTRIES}
