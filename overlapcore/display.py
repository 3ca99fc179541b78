"""How a result shows itself at the prompt and in a notebook.

`overlapcore.reports` lays results out, and so imports them. It is imported here only on use.
"""

from importlib import import_module
from types import ModuleType
from typing import Any


def from_reports(module: str) -> ModuleType:
    return import_module(f"overlapcore.reports.{module}")


class Displayed:
    """Prints as a short table with its findings. A notebook adds the figure."""

    def plot(self, *args: Any, **kwargs: Any) -> Any:
        """Draw the main figure.

        Parameters
        ----------
        *args, **kwargs
            A comparison takes a ``metric``. A study also takes ``at``, a level such as "5:1".
            A scheme's tuning takes ``show``: "score", "overlap" or "coverage".

        Returns
        -------
        plotly.graph_objects.Figure
        """
        return from_reports("notebook").plot(self, *args, **kwargs)

    def __repr__(self) -> str:
        return from_reports("notebook").short_text(self)

    def _repr_html_(self) -> str:
        return from_reports("notebook").short_html(self)

    def _ipython_display_(self) -> None:
        from_reports("notebook").show(self)
