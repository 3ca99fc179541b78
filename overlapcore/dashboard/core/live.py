"""The live plot: any Plotly figure, redrawn in place, with sliders that report during a drag.

A Streamlit rerun rebuilds the whole page, which takes longer than fitting and drawing. So during a
drag the browser can fetch scenes from a plain HTTP endpoint, and Streamlit reruns once, when the
drag pauses. The browser's side is in ``static/``.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly
from starlette.requests import Request
from starlette.responses import Response

from overlapcore.dashboard.core.link import Link, visitor_link
from overlapcore.dashboard.core.settings import Number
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
    scene_json: Callable[..., bytes]
    link: Link


# Weak references, so that an endpoint and its data are freed when the session ends.
_by_token: WeakValueDictionary[str, _Endpoint] = WeakValueDictionary()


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
        Inside a fragment: rerun the whole page once dragging or painting has stopped.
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
        and _register_endpoint(key, sliders, lambda *values: _json(_scene(scene_at(*values)))),
        "film": film and _slider(film.setting) | {"labels": list(film.labels)},
        "brush": brush and _brush(brush),
        "picks": on_pick is not None,
        "reportsRest": refresh_page,
        "replyTo": request.get("id"),
        "address": visitor_link().address(),
    }
    component("plot")(key=widget, data=_json(message), on_request_change=receive)
    if st.session_state.pop(refresh, False):
        st.rerun()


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
        for slider, value in zip(endpoint.sliders, values, strict=True):
            endpoint.link.chosen[slider.key] = slider.format(value)
        body = endpoint.scene_json(*values)
    except ValueError:
        return Response(status_code=422)
    return Response(body, media_type="application/json", headers=_HEADERS)


def _register_endpoint(
    key: str, sliders: Sequence[Number], scene_json: Callable[..., bytes]
) -> str:
    """Returns the secret token with which `serve_scene` finds and calls `scene_json`."""
    token = st.session_state.setdefault(f"token-{key}", secrets.token_urlsafe(24))
    endpoint = _Endpoint(sliders, scene_json, visitor_link())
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
