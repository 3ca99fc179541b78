"""The live plot: any Plotly figure, redrawn in place, with sliders that report during a drag."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly

from overlapcore.dashboard.core import scene_endpoint
from overlapcore.dashboard.core.assets import component
from overlapcore.dashboard.core.link import visitor_link
from overlapcore.dashboard.core.settings import Number
from overlapcore.plotting.theme import ClassStyle, Figure


@dataclass(frozen=True)
class Readout:
    """A number beside the plot. All of it is shown as plain text."""

    label: str
    value: str
    detail: str = ""
    help: str = ""


@dataclass(frozen=True)
class Scene:
    """A figure, the computed sentence under it (plain text), and the numbers beside it."""

    figure: Figure | go.Figure
    caption: str = ""
    readouts: Sequence[Readout] = ()


@dataclass(frozen=True)
class Film:
    """One scene for each step of a setting, played and scrubbed in the browser."""

    setting: Number
    scenes: Sequence[Scene]
    labels: Sequence[str]
    """What each step is called, such as "5:1"."""


@dataclass(frozen=True)
class Brush:
    """Turns the pointer into a paintbrush. `on_event` gets each piece of a stroke, in order."""

    classes: Mapping[str, ClassStyle]
    on_event: Callable[[Mapping[str, Any]], None]
    can_undo: bool


def plot(
    content: Scene | Film,
    *,
    key: str,
    height: int = 420,
    sliders: Sequence[Number] = (),
    scene_at: Callable[..., Scene] | None = None,
    on_pick: Callable[[Mapping[str, Any]], None] | None = None,
    brush: Brush | None = None,
    refresh_page: bool = False,
) -> None:
    """Draw a scene or a film. The zoom is kept until the figure's own axis ranges change.

    Parameters
    ----------
    sliders
        Settings to show beside the plot. Read their values before this call, as usual.
    scene_at
        Gives the scene for the sliders' values, in their order, without touching Streamlit or a
        setting. With it, the picture follows a slider without a rerun.
    on_pick
        Called before the next run with a clicked point's ``x``, ``y`` and ``customdata``.
    refresh_page
        Inside a fragment: rerun the whole page once the hand has come to rest.
    """
    film = content if isinstance(content, Film) else None
    scenes = content.scenes if isinstance(content, Film) else [content]
    settings = [*sliders, *([film.setting] if film else [])]
    handlers = {"pick": on_pick, "paint": brush.on_event if brush else None}
    widget, refresh = f"plot-{key}", f"refresh-{key}"

    def receive() -> None:
        request = st.session_state[widget]["request"]
        for setting in settings:
            if setting.key in request["values"]:
                setting.set(request["values"][setting.key])
        for event in request["events"]:
            if event["kind"] == "rest":
                st.session_state[refresh] = True
            elif handler := handlers.get(event["kind"]):
                handler(event)

    request = st.session_state.get(widget, {}).get("request") or {}
    controls = [_slider(setting) for setting in sliders]
    message = {
        "key": key,
        "height": height,
        "scenes": [_scene(scene) for scene in scenes],
        "sliders": controls,
        "sceneToken": scene_at
        and scene_endpoint.register(key, sliders, lambda *values: _json(_scene(scene_at(*values)))),
        "film": film and _slider(film.setting) | {"labels": list(film.labels)},
        "brush": brush and _brush(brush),
        "picks": on_pick is not None,
        "reportsRest": refresh_page,
        "answers": request.get("id"),
        "address": visitor_link().address(),
    }
    component("plot")(key=widget, data=_json(message), on_request_change=receive)
    if st.session_state.pop(refresh, False):
        st.rerun()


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


def _slider(setting: Number) -> dict[str, Any]:
    return asdict(setting) | {"value": setting.value}


def _brush(brush: Brush) -> dict[str, Any]:
    colours = {name: style.colour for name, style in brush.classes.items()}
    return {"colours": colours, "canUndo": brush.can_undo}
