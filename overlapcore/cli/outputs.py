"""The files that a command is about to write."""

from pathlib import Path

import click

from overlapcore.data.source import Source
from overlapcore.errors import InputError

OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip")


def check_outputs(outputs: list[Path | None], source: Source, other: Path | None = None) -> None:
    """Refuse before the run, and without touching what a file already holds.

    The source's file and `other` are inputs, and so must not be written.
    """
    data = Path(source.name) if source.kind == "file" else None
    taken = {path.resolve() for path in (data, other) if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Use another name.")
        taken.add(path.resolve())
        if path.suffix.lower() in _NOT_TEXT:
            raise InputError(f"Cannot write {path}: tables are written as CSV. Use another name.")
        existed = path.exists() or path.is_symlink()
        try:
            path.open("ab").close()
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        if not existed:
            path.unlink()
