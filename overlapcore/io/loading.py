"""From a name or a file to a `Dataset`."""

from dataclasses import fields
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.source import GeneratorSettings, ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE, LABEL, External
from overlapcore.io.inference import infer_dataset
from overlapcore.io.readers.files import read_path
from overlapcore.io.table import Table, cells_from_frame


def load_dataset(
    name_or_path: str | PathLike[str],
    label: str | None = None,
    *,
    download: bool = False,
    **options: Any,
) -> Dataset:
    """Load a catalogue set, a generated set or a file.

    Parameters
    ----------
    name_or_path : str or path
        A name is looked up first, so write ``./wine`` for a file that is called like a set.
    label : str, optional
        The column that holds the class. By default it is worked out.
    download : bool
        Whether a catalogue set that is not on this machine may be downloaded.
    **options
        The fields of `ReadOptions` and, for a generator, of `GeneratorSettings`.

    Returns
    -------
    Dataset
        Its `notices` say what was guessed or left out, and `ignored` names the unused columns.

    Examples
    --------
    >>> load_dataset("haberman").counts
    {'died': 81, 'survived': 225}
    >>> load_dataset("vehicle", merge={"opel": "car", "saab": "car"}, leave_out="bus").counts
    {'car': 429, 'van': 199}
    """
    return load_source(find_source(name_or_path, label=label, **options), download=download)


def load_source(source: Source, *, download: bool = False) -> Dataset:
    """Load a source. Only one whose kind is "file" is ever taken for a path."""
    if source.kind == "file":
        return infer_dataset(read_path(Path(source.name), source.options), source)
    if source.kind == "generated":
        dataset = generate(source.name, source.generator)
        if source.options == ReadOptions():
            return dataset
        cells = cells_from_frame(dataset.X.join(dataset.y))
        return infer_dataset(_plain_table(cells, dataset.label), source)
    if source.name not in CATALOGUE:
        raise InputError(
            f"There is no data set {source.name!r}. Choose from {', '.join(CATALOGUE)}."
        )
    entry = CATALOGUE[source.name]
    if download and isinstance(entry, External) and not entry.available:
        entry.download()
    return infer_dataset(_plain_table(entry.cells(), LABEL), source)


def find_source(name_or_path: str | PathLike[str], **options: Any) -> Source:
    """What a name typed by the machine's own user stands for: a set, a generator or a file."""
    name = fspath(name_or_path)
    if name_or_path in CATALOGUE:
        return Source("catalogue", name, options=ReadOptions(**options))
    if name_or_path in GENERATORS:
        settings = {
            f.name: options.pop(f.name) for f in fields(GeneratorSettings) if f.name in options
        }
        return Source("generated", name, GeneratorSettings(**settings), ReadOptions(**options))
    if not Path(name).exists():
        raise InputError(
            f"There is no file or data set {name!r}. The data sets are "
            f"{', '.join([*CATALOGUE, *GENERATORS])}."
        )
    return Source("file", name, options=ReadOptions(**options))


def _plain_table(cells: pd.DataFrame, label: str) -> Table:
    return Table(cells, label=label, typed=tuple(cells))
