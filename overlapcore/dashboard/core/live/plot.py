"""The live plot: any Plotly figure, with its caption and numbers, redrawn in place.

Given a function in place of a scene, it follows every slider on the page during a drag: see
``channel.py``. The browser's side is ``static/plot.js``.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly
from sklearn import config_context

from overlapcore.dashboard.core.live.channel import Handler, component, visitor_channel
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.link import visitor_link
from overlapcore.dashboard.core.state.option_controls import control_of
from overlapcore.dashboard.core.state.settings import Number
from overlapcore.dashboard.core.state.visitor import acting_for
from overlapcore.errors import InputError
from overlapcore.notices import worded
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import ClassStyle, Figure

_NOTHING: Figure = {"data": [], "layout": {axis: {"visible": False} for axis in ("xaxis", "yaxis")}}


@dataclass(frozen=True)
class Scene:
    """A figure, the computed sentence under it (plain text), and the numbers beside it."""

    figure: Figure | go.Figure
    caption: str = ""
    readouts: Sequence[Readout] = ()


@dataclass(frozen=True)
class Brush:
    """Turns the pointer into a paintbrush. `on_event` gets each piece of a stroke, in order."""

    classes: Mapping[str, ClassStyle]
    on_event: Handler
    can_undo: bool


def page_title(text: str) -> None:
    """Draw the page's heading, which a saved web page carries too."""
    st.title(text, anchor=False)
    visitor_channel().title = text


def plot(
    scene: Scene | Callable[[], Scene],
    *,
    key: str,
    height: int | None = None,
    sliders: Callable[[], Sequence[Number]] = tuple,
    on_pick: Handler | None = None,
    brush: Brush | None = None,
) -> None:
    """Draw a scene. The zoom is kept while the data set and the axes stay the same.

    The functions given here also run between reruns, so they must not call Streamlit. They may
    read settings and the selected data, and a control that they draw only gives its value.

    Parameters
    ----------
    scene
        A scene or, for one plot on a page, a function that computes it from the settings.
    height
        In pixels. By default the plot fills the rest of the window.
    sliders
        Gives the settings to show beside the plot.
    on_pick
        Called with a clicked point's ``x``, ``y`` and ``customdata``. The page then runs again.
    """
    channel, is_live = visitor_channel(), callable(scene)
    fixed = {"key": key, "height": height, "picks": on_pick is not None, "brush": _brush(brush)}
    fixed["live"] = is_live
    if handler := (brush.on_event if brush else on_pick):
        channel.handlers[key] = handler

    def message(*, explain: bool) -> tuple[bytes, list[Number], InputError | None]:
        settings, controls, error = [], [], None
        try:
            # The settings are valid already, and checking them takes longer than a small fit.
            with config_context(skip_parameter_validation=True):
                data = selected_data.data_sliders() if is_live else ()
                settings = [*sliders(), *data]
                # The data's sliders are in the sidebar, and show here only while that is closed.
                controls = [channel.slider(each) | {"spare": each in data} for each in settings]
                shown = scene() if callable(scene) else scene
        except InputError as raised:
            # The sliders stay, since one of them may be the way out.
            caption = worded(raised.notice, control_of) if explain else ""
            shown, error = Scene(_NOTHING, caption), raised
        state = {"sliders": controls, "failed": error is not None}
        picture = {"dataKey": _data_key(painting=bool(brush)), "scene": _scene(shown)}
        return _json(fixed | state | picture), settings, error

    def redraw() -> bytes:
        body, _, error = message(explain=True)
        if error:
            channel.outdated = channel.changed
        return body

    with acting_for(channel.visitor, visitor_link().for_plot()):
        body, settings, error = message(explain=False)
    if is_live:
        channel.redraw, channel.redraw_is_of_this_run = redraw, True
        channel.plot_sliders = settings
    component("plot")(key=f"plot-{key}", data=f"{channel.started}\n".encode() + body)
    if error:
        visitor_link().depend_on_everything()
        raise error


def _data_key(*, painting: bool) -> str | None:
    """Changes with the data set. None stands for no change: a first stroke keeps the zoom."""
    if painting and selected_data.DATA.value == selected_data.PAINTED:
        return None
    return selected_data.selection()


def _json(message: dict[str, Any]) -> bytes:
    return to_json_plotly(message, engine="orjson").encode()


def _scene(scene: Scene) -> dict[str, Any]:
    figure = scene.figure.to_dict() if isinstance(scene.figure, go.Figure) else scene.figure
    layout = {name: part for name, part in figure.get("layout", {}).items() if name != "template"}
    return {
        "data": figure["data"],
        "layout": layout,
        "caption": scene.caption,
        "readouts": [asdict(readout) for readout in scene.readouts],
    }


def _brush(brush: Brush | None) -> dict[str, Any] | None:
    if brush is None:
        return None
    colours = {name: style.colour for name, style in brush.classes.items()}
    return {"colours": colours, "canUndo": brush.can_undo}
