"""The live plot: any Plotly figure, redrawn in place, with sliders that report during a drag.

A Streamlit rerun rebuilds the whole page, which takes longer than fitting and drawing. So during a
drag the browser can fetch scenes from a plain HTTP endpoint, and Streamlit reruns once, when the
drag pauses. The browser's side is in ``static/``.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import plotly.graph_objects as go
import streamlit as st
from cachetools import LRUCache
from plotly.io.json import to_json_plotly
from starlette.requests import Request
from starlette.responses import Response

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.link import Link, visitor_link
from overlapcore.dashboard.core.settings import Number, in_fragment_run
from overlapcore.errors import InputError
from overlapcore.plotting.theme import ClassStyle, Figure

ROUTE = "live-plot"
STATIC = Path(__file__).with_name("static")

# On a reused connection, TCP holds the body back for 40 ms, until the headers are acknowledged.
_HEADERS = {"Cache-Control": "no-store", "Connection": "close"}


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
    """An animation: one scene for each step of a setting, played and scrubbed in the browser."""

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


@dataclass
class _Endpoint:
    sliders: Sequence[Number]
    shown: Sequence[float]
    scene_json: Callable[..., bytes]
    link: Link


# Weak references, so that an endpoint and its data are freed when the session ends.
_by_token: WeakValueDictionary[str, _Endpoint] = WeakValueDictionary()

# The last piece of a stroke from each plot in a browser. One may come again in a later session.
_last_painted: LRUCache[str, int] = LRUCache(10_000)
_last_painted_lock = Lock()


def plot(
    content: Scene | Film,
    *,
    key: str,
    height: int = 420,
    sliders: Sequence[Number] = (),
    scene_at: Callable[..., Scene] | None = None,
    on_pick: Callable[[Mapping[str, Any]], None] | None = None,
    brush: Brush | None = None,
) -> None:
    """Draw a scene or a film. The zoom is kept while the data and the axes stay the same.

    Inside a fragment, the rest of the page follows once dragging or painting has stopped.

    Parameters
    ----------
    sliders
        Settings to show beside the plot. Read their values before this call, as usual.
    scene_at
        Gives the scene for the sliders' values, in their order, without touching Streamlit or a
        setting. With it, the picture follows a slider without a rerun.
    on_pick
        Called before the next run with a clicked point's ``x``, ``y`` and ``customdata``.
    """
    film = content if isinstance(content, Film) else None
    scenes = content.scenes if isinstance(content, Film) else [content]
    settings = [*sliders, *([film.setting] if film else [])]
    widget, received, behind = f"plot-{key}", f"received-{key}", f"behind-{key}"

    def receive() -> None:
        request = st.session_state[widget]["request"]
        for setting in settings:
            if setting.key in request["values"]:
                setting.set(request["values"][setting.key])
        for event in request["events"]:
            if event["kind"] == "pick" and on_pick:
                on_pick(event)
            elif event["kind"] == "paint" and brush:
                _paint_once(brush, request["sender"], event)
        st.session_state[received], st.session_state[behind] = request["id"], True
        if request["rest"] and in_fragment_run():
            st.rerun()

    if not in_fragment_run():
        st.session_state[behind] = False
    controls = [_slider(setting) for setting in sliders]
    message = {
        "key": key,
        "height": height,
        "scenes": [_scene(scene) for scene in scenes],
        "sliders": controls,
        "sceneToken": scene_at
        and _register_endpoint(key, sliders, lambda *values: _json(_scene(scene_at(*values)))),
        "film": film and _slider(film.setting) | {"labels": list(film.labels)},
        "brush": brush and _brush(brush),
        "picks": on_pick is not None,
        "dataKey": _data_key(painting=brush is not None),
        "replyTo": st.session_state.get(received),
        "pageIsBehind": st.session_state.get(behind, False),
        "address": visitor_link().address(),
    }
    component("plot")(key=widget, data=_json(message), on_request_change=receive)


def component(module: str) -> Any:
    """A Streamlit component whose code is ``static/<module>.js``.

    Streamlit resends inline code with every redraw, so only the import is inline.
    """
    return st.components.v2.component(
        f"overlapcore_{module}",
        js=f'const url = new URL("{ROUTE}/{module}.js", document.baseURI);\n'
        "export default (await import(url.href)).default;",
        # Plotly puts its styles in the document's head, out of a shadow root's reach.
        isolate_styles=False,
    )


def serve_scene(request: Request) -> Response:
    """The scene for the sliders in the query. An error has no body: the next rerun explains it."""
    endpoint = _by_token.get(request.headers.get("scene-token", ""))
    if endpoint is None:
        return Response(status_code=404)
    try:
        values = [each.parse(request.query_params.get(each.key, "")) for each in endpoint.sliders]
        # Saved now, because leaving the page cancels the rerun that would save them.
        for slider, value, shown in zip(endpoint.sliders, values, endpoint.shown, strict=True):
            if value != shown or slider.key in endpoint.link.chosen:
                endpoint.link.chosen[slider.key] = slider.format(value)
        body = endpoint.scene_json(*values)
    except ValueError:
        return Response(status_code=422)
    return Response(body, media_type="application/json", headers=_HEADERS)


def _paint_once(brush: Brush, sender: str, event: Mapping[str, Any]) -> None:
    """The browser sends a request again if the reply is lost."""
    with _last_painted_lock:
        if event["number"] <= _last_painted.get(sender, 0):
            return
    brush.on_event(event)
    with _last_painted_lock:
        _last_painted[sender] = event["number"]


def _data_key(painting: bool) -> str | None:
    """Changes when the selected data does. None stands for no change: a stroke keeps the zoom."""
    if painting and selected_data.DATA.value == selected_data.PAINTED:
        return None
    try:
        return selected_data.dataset(even_unfinished=True).fingerprint
    except InputError:
        return ""


def _register_endpoint(
    key: str, sliders: Sequence[Number], scene_json: Callable[..., bytes]
) -> str:
    """Returns the secret token with which `serve_scene` finds and calls `scene_json`."""
    token = st.session_state.setdefault(f"token-{key}", secrets.token_urlsafe(24))
    endpoint = _Endpoint(sliders, [each.value for each in sliders], scene_json, visitor_link())
    _by_token[token] = st.session_state[f"endpoint-{key}"] = endpoint
    return token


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
