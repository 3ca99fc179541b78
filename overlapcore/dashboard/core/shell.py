"""What surrounds every page: the server's routes, the link, the sidebar and error messages."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, get_args

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from streamlit import net_util
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import Page
from streamlit.runtime.state import SafeSessionState

from overlapcore.dashboard.core.lessons import handout, lesson_form, library
from overlapcore.dashboard.core.lessons.lesson_file import Lesson, LessonPage
from overlapcore.dashboard.core.live import channel
from overlapcore.dashboard.core.live.channel import ROUTE, STATIC, component
from overlapcore.dashboard.core.markdown import for_page, md
from overlapcore.dashboard.core.state import own_data, selected_data
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.link import open_page, visitor_link
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.core.state.store import STORE
from overlapcore.dashboard.core.state.visitor import acting_for, visitor_id
from overlapcore.errors import OUT_OF_MEMORY, InputError
from overlapcore.models.kernel import thread_pools
from overlapcore.reports.document import PLOTLY_JS

_WITHOUT_SIDEBAR = {"papers"}
_TABS_WITH_THEIR_OWN_DATA = {"study"}


def show(page: Page, paths: Sequence[str] = ()) -> None:
    """Run a page, with the sidebar, notices and address bar that all the `paths` share."""
    link = visitor_link()
    earlier = dict(link.chosen)
    channel.begin_run(page.url_path)
    # Any use of Streamlit's state may stop the run, which must not leave the link half changed.
    with acting_for(visitor_id(), link):
        library.prepare(arrived=open_page(page.url_path))
        selected_data.keep_own_selected(earlier)
        selected_data.open_example()
    st.html(_stylesheet())
    # Drawn even when empty: an element that came and went would remount the plots below it.
    notices = st.container(key="notices")
    has_sidebar = page.url_path not in _WITHOUT_SIDEBAR
    uses_data = link.chosen.get(f"{page.url_path}-tab") not in _TABS_WITH_THEIR_OWN_DATA
    awaited = selected_data.is_missing() and not own_data.heard_from_browser()
    lesson = library.open_lesson()
    if uses_data:
        with notices:
            _say_what_is_missing(page.url_path, lesson, awaited=awaited)
    library.show(lesson, page.url_path)
    with st.sidebar:
        if has_sidebar:
            _attempt(lambda: selected_data.sidebar(with_data=uses_data))
    data_name = st.container(key="data-name", horizontal=True, vertical_alignment="center")
    with st.container(key="page"):
        _attempt(page.run)
    if not selected_data.is_missing():
        link.offered.clear()
    instead = channel.visitor_channel().shown_data
    name = f"**{md(instead or selected_data.title())}**"
    is_example = selected_data.is_example() and not instead
    data_name.markdown(f"{'Example' if is_example else 'Data'}: {name}", width="stretch")
    if has_sidebar and not (instead or selected_data.own_table()):
        # Always drawn: if it came with the first change, that change would need a rerun.
        help = "Go back to this page's own example, and its settings."
        label = "Reset" if is_example else "Example"
        data_name.button(label, key="example", help=help, type="tertiary", on_click=_start_again)
    can_save = page.url_path in get_args(LessonPage) or handout.is_offered()
    if can_save and not selected_data.is_missing():
        with data_name:
            _save_menu(page.url_path)
    if link.damaged:
        names = md(", ".join(dict.fromkeys(link.damaged)))
        notices.warning(f"Part of this link could not be read. Using the default for: {names}.")
        link.damaged.clear()
    component("storage")(
        key="storage",
        data=own_data.message_to_browser() | {"awaited": awaited, "paths": list(paths)},
        on_saved_change=lambda: own_data.hear_from_browser(st.session_state["storage"]["saved"]),
    )
    library.tell_browser()
    channel.end_run(ready=not awaited)


def _start_again() -> None:
    """Drop every choice that this page reads, but stay on its tab."""
    link = visitor_link()
    for key in list(link.used):
        if key != f"{link.page}-tab":
            link.chosen.pop(key, None)
    link.forget_data_bound()
    library.close()
    selected_data.use_example()


def _say_what_is_missing(page: str, lesson: Lesson | None, *, awaited: bool) -> None:
    kind = selected_data.DATA.value
    if why := library.why_missing():
        st.warning(why)
        st.button("Carry on without it", on_click=library.close)
    elif awaited and kind == own_data.PAINTED:
        st.info("Looking for your painting in this browser…")
    elif selected_data.is_missing():
        needs = lesson.needs if lesson and kind == own_data.UPLOADED else None
        st.warning(
            f"This lesson needs the file **{md(needs.name)}**, exactly as its author had it. "
            "It is not part of the lesson, so ask them for it."
            if needs
            else selected_data.why_missing()
        )
        if page != "data" and kind != own_data.CARRIED:
            st.page_link("pages/data.py", label="**Upload the file on the Data page**")
    elif lesson and lesson.needs and page == "data":
        st.page_link(f"pages/{lesson.page}.py", label=":primary[**Go on to the lesson**]")


def _save_menu(page: str) -> None:
    """Filled only while it is open, so that the page does not depend on what it reads."""
    menu = st.popover("Save", type="tertiary", key="save", on_change="rerun")
    if menu.open:
        with menu, st.container(key="save-menu", horizontal=True, gap="medium"):
            with st.container(key="save-web-page", gap="xsmall", width=220):
                handout.button()
            if page in get_args(LessonPage):
                with st.container(gap="xsmall", width=340):
                    lesson_form.form(page)


def shows_instead(name: str) -> None:
    """Name what this page shows, if that is not the selected data."""
    channel.visitor_channel().shown_data = name


def tabbed_stage(tab: Choice) -> tuple[str, DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """A teaching page's layout: the open tab, and places for controls, picture and tab content.

    The first tab's content is under the picture. Any other's is beside it, so that both are in
    view with the sliders. The picture is outside the tabs, and so keeps its zoom.
    """
    with st.container(key="tab-strip"):
        name, _ = tab.tabs()
    controls = st.container(horizontal=True, vertical_alignment="center", key="stage-controls")
    with st.container(key="stage"):
        picture = st.container(key="picture")
        return (
            name,
            controls,
            picture,
            st.container(key="below" if name == tab.default else "beside"),
        )


@cache
def _stylesheet() -> str:
    return f"<style>{(STATIC / 'style.css').read_text(encoding='utf-8')}</style>"


def _attempt(draw: Callable[[], None]) -> None:
    try:
        draw()
    except selected_data.MissingData:
        pass  # `show` says so, above the page.
    except InputError as error:
        st.error(for_page(error))
    except MemoryError:
        st.error(OUT_OF_MEMORY)


def routes() -> list[BaseRoute]:
    """The live plot's scripts and scenes. Pages need nothing from outside the server."""
    prefix = "/".join(filter(None, [st.get_option("server.baseUrlPath").strip("/"), ROUTE]))
    return [
        Route(f"/{prefix}/plotly.min.js", lambda _: FileResponse(str(PLOTLY_JS))),
        WebSocketRoute(f"/{prefix}/socket", channel.serve_socket),
        Mount(f"/{prefix}", StaticFiles(directory=STATIC)),
    ]


def _announce() -> None:
    """Print where the dashboard is, in place of Streamlit's welcome message."""
    host = st.get_option("server.address")
    hosts = ["localhost", net_util.get_internal_ip()] if host in (None, "0.0.0.0", "::") else [host]
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    port, path = st.get_option("server.port"), st.get_option("server.baseUrlPath").strip("/")
    for name in map(str, hosts):
        address = f"[{name}]" if ":" in name else name
        print(f"The dashboard is at {scheme}://{address}:{port}/{path}", flush=True)


@cache
def _let_callbacks_finish() -> None:
    """Streamlit stops a callback at its next use of the session state if another rerun is asked
    for, and never calls it again. An upload, a choice or a press would be lost.
    """
    run_callbacks = SafeSessionState.on_script_will_rerun

    def uninterrupted(state: SafeSessionState, *args: Any, **kwargs: Any) -> None:
        stop_if_asked = vars(state)["_yield_callback"]
        vars(state)["_yield_callback"] = lambda: None
        try:
            run_callbacks(state, *args, **kwargs)
        finally:
            vars(state)["_yield_callback"] = stop_if_asked

    SafeSessionState.on_script_will_rerun = uninterrupted  # type: ignore[assignment,method-assign]


async def _expire_unused_data() -> None:
    while True:
        await asyncio.sleep(60)
        STORE.expire()
        JOBS.expire()


@asynccontextmanager
async def lifespan(_app: object, prepare: Callable[[], object]) -> AsyncIterator[None]:
    """`prepare` starts the background work that pages open on."""
    # Streamlit would ask an outside service for this machine's public address when a WebSocket
    # comes from an unknown origin. No setting stops that without allowing every origin.
    net_util.get_external_ip = cache(lambda: None)
    # Starlette would move an upload of over 1 MB to a temporary file. 0 means never.
    MultiPartParser.spool_max_size = 0
    _let_callbacks_finish()
    _announce()
    # Idle BLAS threads spin after every small product, on cores that other visitors need.
    thread_pools().limit(limits=1, user_api="blas")
    # A full collection would walk through all the libraries, and stall a drag for a moment.
    gc.freeze()
    prepare()
    expiry = asyncio.create_task(_expire_unused_data())
    try:
        yield
    finally:
        expiry.cancel()
        JOBS.close()
