"""Draw a plot, or sliders. Both follow a drag without a rerun: see ``live/channel.py``."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

import streamlit as st

from overlapcore.dashboard.core.live.channel import Handler
from overlapcore.dashboard.core.live.scene import Frame, Plot, Scene, Sliders
from overlapcore.dashboard.core.page import channel, component, current
from overlapcore.dashboard.core.state.link import ZOOM
from overlapcore.dashboard.core.state.settings import Number, Text
from overlapcore.dashboard.core.state.snapshot import Snapshot

_SECONDS_WITHOUT_A_PICTURE = 1.5


@dataclass(frozen=True)
class Brush:
    """Turns the pointer into a paintbrush. `on_event` gets each piece of a stroke, in order."""

    colours: Mapping[str, str]
    on_event: Handler
    can_undo: bool


def plot(
    scene: Scene | Callable[[Snapshot], Scene],
    *,
    key: str,
    height: int | None = None,
    sliders: Sliders | None = None,
    on_pick: Handler | None = None,
    brush: Brush | None = None,
) -> None:
    """Draw a scene. Its zoom is in the link, and applies while the data and axes stay the same.

    Parameters
    ----------
    scene
        A scene or, for one plot on a page, a function that computes it from a snapshot.
    height
        In pixels. By default the plot fills the rest of the window.
    sliders
        Gives the settings to show beside the plot.
    on_pick
        Called with the session, and a clicked point's ``x``, ``y`` and ``customdata``.
    """
    line, zoom = channel(), Text(ZOOM + key, "Zoom", "", "")
    options = {
        "key": key,
        "height": height,
        "zoomKey": zoom.key,
        "picks": on_pick is not None,
        "brush": brush and {"colours": brush.colours, "canUndo": brush.can_undo},
    }
    # A copy has its own log, so that what only the plot reads needs no rerun.
    drawn, state = Plot(scene, sliders, options), replace(current())
    if callable(scene) and not line.follows_a_hand:
        frame, place = _awaited_frame(drawn, state, key)
    else:
        frame, place = drawn.frame(state, explain=False), nullcontext()
    line.accept(zoom, *frame.sliders)
    if handler := (brush.on_event if brush else on_pick):
        line.handlers[key] = handler
    if callable(scene):
        line.plot, line.plotted = replace(drawn, opening=frame), line.run.started
        line.run.plot_sliders, line.run.plot_asked = frame.sliders, state.asked
    with place:
        _show(frame, key)
    if frame.error:
        line.run.reads_everything = True
        raise frame.error


def _awaited_frame(
    drawn: Plot, state: Snapshot, key: str
) -> tuple[Frame, AbstractContextManager[object]]:
    """A frame, and where to put it. If it is slow to come, a draft holds its place.

    The draft is a plot of its own, so it must not come while a slider is in use.
    """
    place: AbstractContextManager[object] = nullcontext()
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(drawn.frame, state, explain=False)
        if not wait([coming], _SECONDS_WITHOUT_A_PICTURE).done:
            draft = drawn.frame(replace(state, hurried=True))
            is_needed = not (coming.done() or channel().follows_a_hand)
            if is_needed and draft.needs_rerun and not draft.error:
                with (place := st.empty()):
                    _show(draft, f"{key}-draft")
        return coming.result(), place


def _show(frame: Frame, key: str) -> None:
    component("plot")(key=f"plot-{key}", data=f"{channel().run.started}\n".encode() + frame.json)


def sliders(*settings: Number) -> None:
    """Draw sliders here. The page's live plot follows them, and the rest follows at a pause."""
    channel().accept(*settings)
    # With the time, every run puts the sliders back on the settings, even on unchanged ones.
    tracks = [each.slider(current()[each]) for each in settings]
    message = {"time": channel().run.started, "sliders": tracks}
    component("sliders")(key=f"sliders-{settings[0].key}", data=message)
