"""From a name or a file to a `Dataset`."""

from os import PathLike
from typing import Any

import pandas as pd

from overlapcore.data.catalogue import CATALOGUE, External
from overlapcore.data.dataset import Dataset, rarest_class
from overlapcore.data.options import ReadOptions
from overlapcore.data.source import Source
from overlapcore.errors import InputError


def load_dataset(
    name_or_path: str | PathLike[str],
    label: str | None = None,
    *,
    download: bool = False,
    **options: Any,
) -> Dataset:
    """Load a catalogue set or a file."""
    return load_source(find_source(name_or_path, label=label, **options), download=download)


def find_source(name_or_path: str | PathLike[str], **options: Any) -> Source:
    """What a name stands for."""
    kind = "catalogue" if name_or_path in CATALOGUE else "file"
    return Source(kind, str(name_or_path), options=ReadOptions(**options))


def load_source(source: Source, *, download: bool = False) -> Dataset:
    """Load a source. Only one whose kind is "file" is ever taken for a path."""
    if source.kind == "generated":
        from overlapcore.data.generators import generate

        return generate(source.name, source.generator)
    if source.kind == "file":
        table = pd.read_csv(source.name)
    elif source.name not in CATALOGUE:
        raise InputError(
            f"There is no data set {source.name!r}. Choose from {', '.join(CATALOGUE)}."
        )
    else:
        entry = CATALOGUE[source.name]
        if download and isinstance(entry, External) and not entry.available:
            entry.download()
        table = entry.table()
    y = table.pop(source.options.label or table.columns[-1]).astype("str")
    return Dataset(table.astype(float), y, source, source.options.positive or rarest_class(y))
