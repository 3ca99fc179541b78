"""How a result shows itself at the prompt and in a notebook.

`overlapcore.reports` lays results out, and so imports them. It is imported here only on use.
"""

from importlib import import_module
from types import ModuleType
from typing import Any


def _notebook() -> ModuleType:
    return import_module("overlapcore.reports.notebook")


class Displayed:
    """Prints as a short table with its findings. A notebook adds the figure."""

    def plot(self, *args: Any, **kwargs: Any) -> Any:
        """Draw the main figure.

        Parameters
        ----------
        *args, **kwargs
            A comparison takes a ``metric``. A study also takes ``at``, a level such as "5:1".

        Returns
        -------
        plotly.graph_objects.Figure
        """
        return _notebook().plot(self, *args, **kwargs)

    def __repr__(self) -> str:
        return _notebook().as_text(self)

    def _repr_html_(self) -> str:
        return _notebook().as_html(self)

    def _ipython_display_(self) -> None:
        _notebook().show(self)
