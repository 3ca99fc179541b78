"""What a page's script can reach: its snapshot, and in a callback the session to change."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from overlapcore.dashboard.core.internals import connection_check
from overlapcore.dashboard.core.live.channel import ROUTE, Channel
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.state.link import VERSION
from overlapcore.dashboard.core.state.option_controls import control_of
from overlapcore.dashboard.core.state.own_data import COOKIE, Visitor
from overlapcore.dashboard.core.state.selected_data import MissingData
from overlapcore.dashboard.core.state.session import Session
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.notices import worded

# WebKit fails on a top-level await in a module that two others import, so this has none.
# A browser remembers that an import failed, so only a reload recovers from a cut during one.
_LOADER = """export default async (component) => {
  const url = new URL("%s", document.baseURI);
  const { default: draw } = await import(url.href).catch(async (error) => {
    const isServed = async () => (await fetch(url).catch(() => null))?.ok;
    const [{ type }] = performance.getEntriesByType("navigation");
    if (type === "reload" && (await isServed())) throw error;
    while (!(await isServed())) await new Promise((go) => setTimeout(go, 1000));
    location.reload();
    return new Promise(() => {});
  });
  return draw(component);
};"""


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session(Visitor.of(st.context.cookies.get(COOKIE)))
    return st.session_state["session"]


def channel() -> Channel:
    if "channel" not in st.session_state:
        st.session_state["channel"] = Channel(session(), connection_check())
    return st.session_state["channel"]


def current() -> Snapshot:
    """The snapshot that this run draws. A callback needs `session`, which may be newer."""
    return channel().run.state


def visitor() -> Visitor:
    return session().visitor


def choices() -> dict[str, str]:
    """The query for a link to another page, which has its own defaults."""
    channel().run.reads_everything = True
    return {"v": VERSION} | dict(sorted(current().link.chosen.items()))


def page_title(text: str) -> None:
    """Draw the page's heading, which a saved web page carries too."""
    st.title(text, anchor=False)
    channel().run.title = text


def shows_instead(name: str) -> None:
    """Name what this page shows, if that is not the selected data."""
    channel().run.shown_data = name


def in_words(message: str | InputError) -> str:
    """A notice or an error, with each of its options named by its control."""
    notice = message.notice if isinstance(message, InputError) else message
    return worded(notice, partial(control_of, session().link))


def for_page(message: str | InputError) -> str:
    """As `in_words`, for Markdown."""
    return md(in_words(message))


def attempt(draw: Callable[[], object]) -> None:
    """Draw a part of the page, or in its place what is wrong with its input."""
    try:
        draw()
    except MissingData:
        pass  # The shell says so, above the page.
    except InputError as error:
        st.error(for_page(error))
    except MemoryError:
        st.error(OUT_OF_MEMORY)


def component(module: str) -> Any:
    """A Streamlit component whose code is ``live/static/<module>.js``.

    Streamlit resends inline code with every redraw, so only the import is inline.
    """
    return st.components.v2.component(
        f"overlapcore_{module}",
        js=_LOADER % f"{ROUTE}/scripts/{module}.js",
        # Plotly puts its styles in the document's head, out of a shadow root's reach.
        isolate_styles=False,
    )
