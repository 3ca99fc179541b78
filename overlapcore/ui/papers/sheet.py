"""A table laid out as in a paper, whose cells are links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

import streamlit as st

_STYLE = """<style>
.sheet { overflow-x: auto; }
.sheet table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.sheet :is(th, td) { padding: 0.25rem 0.5rem; text-align: right; border-bottom: 1px solid #8884; }
.sheet th:first-child { text-align: left; }
.sheet a { display: block; color: inherit; text-decoration: none; }
.sheet td:has(a:hover, a:focus) { background: #8883; }
.sheet small { opacity: 0.75; font-size: 0.9em; white-space: nowrap; }
</style>"""


@dataclass(frozen=True)
class Cell:
    """Our figure and the printed one, each bold if marked. `query` opens Compare."""

    ours: str
    printed: str = ""
    query: Mapping[str, str] | None = None
    marked: bool = False
    printed_marked: bool = False

    def html(self) -> str:
        text = _bold(self.ours, self.marked)
        if self.printed:
            text += f" <small>({_bold(self.printed, self.printed_marked)})</small>"
        if self.query is not None:
            address = escape(f"compare?{urlencode(self.query, safe=',')}")
            text = f'<a href="{address}" title="Open in Compare">{text}</a>'
        return f"<td>{text}</td>"


def _bold(text: str, bold: bool) -> str:
    return f"<b>{escape(text)}</b>" if bold else escape(text)


def show_sheet(heads: Sequence[str], rows: Mapping[str, Sequence[Cell]]) -> None:
    """The first head stands over the rows' names."""
    top = "".join(f'<th scope="col">{escape(head)}</th>' for head in heads)
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>{"".join(cell.html() for cell in cells)}</tr>'
        for name, cells in rows.items()
    )
    st.html(f'{_STYLE}<div class="sheet"><table><tr>{top}</tr>{body}</table></div>')
