"""The files that a command is about to write."""

from pathlib import Path

from overlapcore.errors import InputError


def check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    """Refuse before the run, and without touching what a file already holds."""
    for position, path in enumerate(outputs):
        if path.resolve() in [other.resolve() for other in (*inputs, *outputs[:position])]:
            raise InputError(f"{path} is named twice, and would be overwritten. Use another name.")
        existed = path.exists() or path.is_symlink()
        try:
            path.open("ab").close()
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        if not existed:
            path.unlink()
