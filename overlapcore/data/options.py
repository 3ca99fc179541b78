"""What the user may decide about how a file is read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Every field left at its default is worked out from the file."""

    label: str | None = None
    positive: str | None = None
