"""A number that goes with a figure, on a page or in a saved report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Readout:
    """A number beside the plot. All of it is shown as plain text. A scene's first is large."""

    label: str
    value: str
    detail: str = ""
    help: str = ""
