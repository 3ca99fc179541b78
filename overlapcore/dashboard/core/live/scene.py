"""What a plot shows, as a function of a snapshot. The browser's side is ``static/plot.js``."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import orjson
import plotly.graph_objects as go
from plotly.utils import PlotlyJSONEncoder
from sklearn import config_context

from overlapcore.dashboard.core.live.draft import Draft
from overlapcore.dashboard.core.state.option_controls import control_of
from overlapcore.dashboard.core.state.selected_data import data_sliders
from overlapcore.dashboard.core.state.settings import Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.errors import InputError
from overlapcore.models.kernel import one_thread
from overlapcore.notices import worded
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import Figure

_JSON_OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY
_NOTHING: Figure = {"data": [], "layout": {axis: {"visible": False} for axis in ("xaxis", "yaxis")}}

Sliders = Callable[[Snapshot], Sequence[Number]]


@dataclass(frozen=True)
class Scene:
    """A figure, with the answer above it in one sentence (plain text), and numbers beside it."""

    figure: Figure | go.Figure
    caption: str = ""
    readouts: Sequence[Readout] = ()
    draft: Draft | None = None
    lacks_a_number: bool = False
    note: str = ""
    """A small line under the figure, on what was computed."""


class Frame(NamedTuple):
    """A plot's message for the browser, and what went into it."""

    json: bytes
    state: Snapshot
    sliders: Sequence[Number]
    cells: object
    error: InputError | None
    """Why it is empty, if it is."""
    needs_rerun: bool
    """To report the error on the page, or to complete the scene."""


@dataclass(frozen=True)
class Plot:
    """A scene or, if the plot is live, the function that computes it."""

    scene: Scene | Callable[[Snapshot], Scene]
    sliders: Sliders | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """For the browser, as they are."""
    opening: Frame | None = None
    """What the page's run drew."""

    def redraw(self, state: Snapshot) -> Frame:
        """The frame for a change between two runs. It may be a draft."""
        assert self.opening
        before, sliders = self.opening.state, self.opening.sliders
        hurried = replace(state, hurried=any(s.refits and state[s] != before[s] for s in sliders))
        return self.frame(hurried, known_cells=self.opening.cells)

    def frame(self, state: Snapshot, *, explain: bool = True, known_cells: object = None) -> Frame:
        """If the scene fails, the sliders stay, since one of them may be the way out."""
        is_live, error = callable(self.scene), None
        spare = data_sliders(state) if is_live else ()
        sliders: list[Number] = []
        try:
            # The settings are valid already, and checking them takes longer than a small fit.
            with config_context(skip_parameter_validation=True), one_thread():
                sliders = [*(self.sliders(state) if self.sliders else ()), *spare]
                scene = self.scene(state) if callable(self.scene) else self.scene
        except InputError as raised:
            caption = worded(raised.notice, partial(control_of, state.link)) if explain else ""
            scene, error = Scene(_NOTHING, caption), raised
        shown = _as_json(scene)
        meta = shown["layout"].get("meta", {})
        if (cells := meta.get("cells")) and cells == known_cells:  # They are half of a frame.
            shown["layout"]["meta"] = meta | {"cells": None}
        # The data's sliders are in the sidebar, and show here only while that is closed.
        controls = [
            each.slider(state[each]) | {"spare": each.folded or each in spare} for each in sliders
        ]
        message = {"live": is_live, "failed": error is not None, "sliders": controls}
        message = {**self.options, **message, "scene": shown}
        json = orjson.dumps(message, PlotlyJSONEncoder().default, _JSON_OPTIONS)
        needs_rerun = bool(error or scene.draft or scene.lacks_a_number)
        return Frame(json, state, sliders, cells, error, needs_rerun)


def _as_json(scene: Scene) -> dict[str, Any]:
    figure = scene.figure.to_dict() if isinstance(scene.figure, go.Figure) else scene.figure
    layout = {name: part for name, part in figure.get("layout", {}).items() if name != "template"}
    shown = {
        "data": figure["data"],
        "layout": layout,
        "caption": scene.caption,
        "note": scene.note,
        "readouts": [asdict(readout) for readout in scene.readouts],
    }
    return (scene.draft.marked(shown) if scene.draft else shown) | {"isDraft": bool(scene.draft)}
