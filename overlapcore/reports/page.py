"""A report's parts, from top to bottom. Every method takes plain text, and escapes it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd

import overlapcore
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import Figure
from overlapcore.reports.document import html_document, json_element, plotly_js
from overlapcore.reports.notebook import html_paragraphs, html_table, standalone

_WIDE_PX, _NARROW_PX = 760, 360
# With the first column, as many as fit across a sheet of A4.
_MOST_COLUMNS = 7
_WITHOUT_ROWS = (
    "This report holds no rows of the data: only summaries, and the names of files, columns, "
    "classes and any categories in its rules. […] stands for a cell that a notice quoted."
)
_WITH_ROWS = "This report may show rows and cells of the data. Share it as you would the data."


class Page:
    def __init__(self, title: str, about: str, *, rows: bool) -> None:
        self.title, self.rows = title, rows
        self._parts = [f"<header><h1>{escape(title)}</h1>{html_paragraphs(about)}</header>"]
        self._figures: list[dict[str, Any]] = []

    def finding(self, verdicts: Iterable[str], *more: str) -> None:
        """What was found, and then whether the report holds rows."""
        self._add("finding", html_paragraphs(*verdicts))
        self.text(*more)
        holds = _WITH_ROWS if self.rows else _WITHOUT_ROWS
        self._add("with-rows" if self.rows else "small", html_paragraphs(holds))

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, *sentences: str) -> None:
        self._parts.append(html_paragraphs(*sentences))

    def small_print(self, *sentences: str) -> None:
        self._add("small", html_paragraphs(*sentences))

    def code(self, text: str) -> None:
        self._parts.append(f"<pre>{escape(text)}</pre>")

    def notices(self, notices: Iterable[str]) -> None:
        self.heading("Notices")
        items = "".join(f"<li>{escape(each)}</li>" for each in dict.fromkeys(notices))
        self._parts.append(f"<ul>{items}</ul>" if items else html_paragraphs("There are none."))

    def numbers(self, readouts: Iterable[Readout]) -> None:
        cards = (
            f'<div title="{escape(each.help)}">{escape(each.label)}<b>{escape(each.value)}</b>'
            f"<small>{escape(each.detail)}</small></div>"
            for each in readouts
        )
        self._add("numbers", "".join(cards))

    def table(self, table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> None:
        """A wide table is cut into several, which all start with its first column."""
        for start in range(1, table.shape[1], _MOST_COLUMNS):
            others = range(start, min(start + _MOST_COLUMNS, table.shape[1]))
            self._add("table", html_table(table.iloc[:, [0, *others]], formats))

    def figure(self, figure: Figure, caption: str, height: float = 300) -> None:
        """`height` is for a figure that gives neither a height nor a shape of its own."""
        drawn = standalone(figure).to_dict()
        layout = drawn["layout"]
        meta = layout.pop("meta", {})
        # Lines that are labelled at their ends need a legend only where it can be clicked.
        if any("legendgroup" in each and "text" in each.get("mode", "") for each in drawn["data"]):
            layout["showlegend"] = False
        narrow = meta.get("narrow", {})
        if "aspect" in meta:
            height = _WIDE_PX * meta["aspect"] + 50
        height = layout.get("height", height)
        phone_height = _NARROW_PX * narrow["aspect"] if narrow else height
        layouts = {
            "wide": layout | {"width": _WIDE_PX, "height": height},
            "narrow": _merged(layout, narrow.get("layout", {}))
            | {"width": _NARROW_PX, "height": phone_height},
        }
        self._figures.append({"data": drawn["data"], "layouts": layouts})
        self._parts.append(
            "<figure><noscript><p>To see this figure, open the file in a browser.</p></noscript>"
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def html(self) -> str:
        static = files(__package__) / "static"
        css, script = ((static / f"report.{end}").read_text("utf-8") for end in ("css", "js"))
        footer = f"<footer>Made by overlapcore {overlapcore.__version__}.</footer>"
        body = "\n".join([*self._parts, footer, json_element("figures", self._figures)])
        scripts: Sequence[str] = [plotly_js()] if self._figures else []
        return html_document(self.title, css, f"<main>\n{body}\n</main>", scripts, script)

    def _add(self, kind: str, html: str) -> None:
        self._parts.append(f'<div class="{kind}">{html}</div>')


def _merged(base: Any, patch: Any) -> Any:
    """`patch` laid over `base`, as `on_phones` describes."""
    if isinstance(base, dict) and isinstance(patch, dict):
        return base | {name: _merged(base.get(name), part) for name, part in patch.items()}
    if isinstance(base, list) and isinstance(patch, list):
        return [*map(_merged, base, patch), *base[len(patch) :], *patch[len(base) :]]
    return patch
