"""From a name or a file to a `Dataset`."""

from dataclasses import fields
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.origin import Origin
from overlapcore.data.source import GeneratorSettings, ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE, LABEL, External
from overlapcore.io.inference import infer_dataset
from overlapcore.io.readers.files import read_path
from overlapcore.io.table import Table, cells_from_frame, table_from_frame
from overlapcore.notices import Private


def load_dataset(
    name_or_path: str | PathLike[str] | pd.DataFrame,
    label: str | None = None,
    *,
    download: bool = False,
    **options: Any,
) -> Dataset:
    """Read a named set, a generated set, a file or a DataFrame, and work out its columns' roles.

    Parameters
    ----------
    name_or_path : str, path or DataFrame
        A name is looked up first, so write ``./wine`` for a file with a set's name. A
        DataFrame is read as a Parquet file would be; its index is not used.
    label : str, optional
        The column that holds the class. By default it is inferred.
    download : bool, default=False
        Whether a catalogue set that is not on this machine may be downloaded.
    **options
        `positive`, `numeric`, `category`, `ignore`, `group`, `time`, `merge`, `leave_out` and the
        other fields of `ReadOptions`. A generator takes those of `GeneratorSettings`.

    Returns
    -------
    Dataset
        Its `notices` say what was guessed or left out, and `ignored` names the unused columns.
        Its X and y remember its groups and times, for `compare` and `diagnose`.

    See Also
    --------
    Preprocessor : Turns the result's X into standardised numbers.

    Examples
    --------
    >>> import pandas as pd
    >>> from overlapcore import load_dataset
    >>> load_dataset("haberman").counts
    {'died': 81, 'survived': 225}
    >>> load_dataset("vehicle", merge={"opel": "car", "saab": "car"}, leave_out="bus").counts
    {'car': 429, 'van': 199}
    >>> table = pd.DataFrame({"age": [31, 45, 27, 52], "plan": list("abab"), "left": [0, 0, 1, 0]})
    >>> load_dataset(table, label="left").counts
    {'0': 3, '1': 1}
    """
    if isinstance(name_or_path, pd.DataFrame):
        source = Source("memory", "the table", options=_read_options(label=label, **options))
        data = infer_dataset(table_from_frame(name_or_path), source)
    elif isinstance(name_or_path, str | PathLike):
        data = load_source(find_source(name_or_path, label=label, **options), download=download)
    else:
        raise InputError(
            f"Give a name, a path or a DataFrame, not a {type(name_or_path).__name__}."
        )
    Origin.attach(data)
    return data


def load_source(source: Source, *, download: bool = False) -> Dataset:
    """Load a source. Only one whose kind is "file" is ever taken for a path."""
    if source.kind == "memory":
        raise InputError("This spec is for a table that was in memory. Give it that data again.")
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
    """Resolve a name to a catalogue set, a generator or a file.

    It accepts any path, so pass it only names from the local user, never from a web visitor.
    """
    name = fspath(name_or_path)
    if name_or_path in CATALOGUE:
        return Source("catalogue", name, options=_read_options(**options))
    if name_or_path in GENERATORS:
        settings = {
            f.name: options.pop(f.name) for f in fields(GeneratorSettings) if f.name in options
        }
        return Source("generated", name, GeneratorSettings(**settings), _read_options(**options))
    if not Path(name).exists():
        raise InputError(
            "There is no file or data set ",
            Private(repr(name), repr(Path(name).name), folder=True),
            f". The data sets are {', '.join([*CATALOGUE, *GENERATORS])}.",
        )
    return Source("file", name, options=_read_options(**options))


def _read_options(**options: Any) -> ReadOptions:
    known = [each.name for each in fields(ReadOptions)]
    if unknown := [name for name in options if name not in known]:
        raise InputError(
            f"There is no option {unknown[0]!r} for this data. Choose from {', '.join(known)}."
        )
    return ReadOptions(**options)


def _plain_table(cells: pd.DataFrame, label: str) -> Table:
    return Table(cells, label=label, typed=tuple(cells))
