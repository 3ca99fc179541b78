"""Draw a plot, or sliders. Both follow a drag without a rerun: see ``live/channel.py``."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from overlapcore.dashboard.core.live.channel import Handler
from overlapcore.dashboard.core.live.scene import Plot, Scene, Sliders
from overlapcore.dashboard.core.page import channel, component, current
from overlapcore.dashboard.core.state.link import ZOOM
from overlapcore.dashboard.core.state.settings import Number, Text
from overlapcore.dashboard.core.state.snapshot import Snapshot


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
    frame = drawn.frame(state, explain=False)
    line.accept(zoom, *frame.sliders)
    if handler := (brush.on_event if brush else on_pick):
        line.handlers[key] = handler
    if callable(scene):
        line.plot = replace(drawn, opening=frame)
        line.run.plot_sliders, line.run.plot_asked = frame.sliders, state.asked
    component("plot")(key=f"plot-{key}", data=f"{line.run.started}\n".encode() + frame.json)
    if frame.error:
        line.run.reads_everything = True
        raise frame.error


def sliders(*settings: Number) -> None:
    """Draw sliders here. The page's live plot follows them, and the rest follows at a pause."""
    channel().accept(*settings)
    # With the time, every run puts the sliders back on the settings, even on unchanged ones.
    tracks = [each.slider(current()[each]) for each in settings]
    message = {"time": channel().run.started, "sliders": tracks}
    component("sliders")(key=f"sliders-{settings[0].key}", data=message)
