"""Save as a web page: the live plot and one slider, in a file that needs no server.

The file carries the live plot's own scripts. Only their channel is swapped, for
``static/frames.js``, which looks up scenes that are computed here beforehand.
"""

import gzip
import re
import time
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import orjson

from overlapcore import __version__
from overlapcore.dashboard.core.live.channel import STATIC
from overlapcore.dashboard.core.live.scene import Plot
from overlapcore.dashboard.core.state.selected_data import DATA
from overlapcore.dashboard.core.state.settings import Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.errors import InputError
from overlapcore.reports.document import html_document, json_element, plotly_js

MOST_BYTES = 7_900_000
_SECONDS = 30
# Every 64th of the slider's stops is computed first, then every 32nd, and so on.
_STRIDES = (64, 32, 16, 8, 4, 2, 1)

_IMPORT = re.compile(r'(?<=from ")\./(?=\w+\.js")')
_START = """
import show from "plot.js";
import { channel } from "channel.js";
const parentElement = document.querySelector("main");
const data = await channel.open();
const draw = () => show({ parentElement, data });
parentElement.replaceChildren();
draw();
matchMedia("(prefers-color-scheme: dark)").onchange = draw;
"""

Message = dict[str, Any]


def web_page(plot: Plot, state: Snapshot, setting: Number, title: str, data: str) -> bytes:
    """The plot as it stands now. The slider gets as many stops as time and the file's size allow.

    They are evenly spaced along its track, and include its present value.
    """
    frames: dict[float, Message] = {}
    readings: list[list[str]] = []
    deadline, page = time.monotonic() + _SECONDS / 2, b""
    stops, start, zooms = setting.stops(), state[setting], state.link.zooms
    for stride in _STRIDES:
        for value in {start, *stops[::stride], stops[-1]} - set(frames):
            frame = plot.frame(state.choosing(setting, value))
            frames[value] = orjson.loads(frame.json)
            readings.append(_readings(frame.state))
        # A setting that was left alone may follow the slider, as a threshold follows C.
        fixed = [text for text in readings[0] if all(text in others for others in readings)]
        finer = _document(title, data, setting, dict(sorted(frames.items())), start, zooms, fixed)
        if len(finer) > MOST_BYTES:
            break
        page = finer
        if time.monotonic() > deadline:  # The next stride would take as long again.
            break
    if not page:
        raise InputError("This picture is too detailed for a web page of 8 MB.")
    return page


def _readings(state: Snapshot) -> list[str]:
    """Every setting that a scene has read, but for the data's name, which is in the heading."""
    read = [each for each in state.asked.values() if each.key != DATA.key]
    return [f"{each.label}: {each.in_words(state[each])}" for each in read]


def _document(
    title: str,
    data: str,
    setting: Number,
    frames: Mapping[float, Message],
    start: float,
    zooms: Mapping[str, str],
    fixed: Sequence[str],
) -> bytes:
    values, opening = list(frames), frames[start]
    track = {"stops": values, "labels": list(map(setting.shown, values))}
    slider = {"key": setting.key, "label": setting.label, "help": "", "plays": True} | track
    messages = (
        _with_one_slider(frame, slider | {"position": position, "shown": setting.shown(value)})
        for position, (value, frame) in enumerate(frames.items())
    )
    packed = b64encode(gzip.compress(b"\n".join(messages), compresslevel=6, mtime=0)).decode()
    held = " · ".join(fixed)
    body = [
        f"<h1>{escape(title)}</h1>",
        f"<p>Data: {escape(data)}</p>",
        # The script replaces this, so it shows only where scripts do not run.
        f"<main><p>{escape(opening['scene']['caption'])}</p>",
        "<p>To see the picture, open this file in a web browser, not in a preview.</p></main>",
        f"<footer>The slider's {len(values)} stops were computed by overlapcore {__version__}.",
        f"Held fixed: {escape(held)}.</footer>" if held else "</footer>",
        json_element("frames", {"start": values.index(start), "zooms": zooms, "packed": packed}),
        f'<script type="importmap">{orjson.dumps({"imports": _modules()}).decode()}</script>',
    ]
    css = "".join(map(_read, ("style.css", "handout.css")))
    return html_document(title, css, "\n".join(body), [plotly_js()], _START).encode()


def _with_one_slider(frame: Message, slider: Message) -> bytes:
    """Clicks and strokes need the server."""
    return orjson.dumps(frame | {"sliders": [slider], "picks": False, "brush": None})


def _modules() -> dict[str, str]:
    """The scripts as data URLs, by the plain names that they then import each other by."""
    code = {path.name: _read(path.name) for path in sorted(STATIC.glob("*.js"))}
    code["channel.js"] = code.pop("frames.js")
    encoded = {name: b64encode(_IMPORT.sub("", text).encode()) for name, text in code.items()}
    return {name: f"data:text/javascript;base64,{text.decode()}" for name, text in encoded.items()}


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
