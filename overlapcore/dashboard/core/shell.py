"""What surrounds every page: the link, the sidebar, the data's name and error messages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import get_args

import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.sidebar import FORGOTTEN, sidebar
from overlapcore.dashboard.core.internals import came_by_history
from overlapcore.dashboard.core.lessons import library, panel, save_menu
from overlapcore.dashboard.core.lessons.lesson_file import Lesson, LessonPage
from overlapcore.dashboard.core.live.channel import STATIC, Run
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import attempt, channel, component, for_page, session, visitor
from overlapcore.dashboard.core.state import own_data, selected_data
from overlapcore.dashboard.core.state.link import VERSION, Changes, Link
from overlapcore.dashboard.core.state.moved import moved
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.models.kernel import one_thread

_WITHOUT_SIDEBAR = {"papers"}
_TABS_WITH_THEIR_OWN_DATA = {"study"}
_VERSION = Choice("v", "the link's version", "", VERSION, {VERSION: VERSION})
_TOUR = {
    "": "",
    "overlap": "find where the classes overlap",
    "schemes": "four ways to treat that region",
    "hyperplanes": "how imbalance moves a boundary",
    "ensemble": "whether a committee cures imbalance",
    "tune": "what the best settings gain",
    "compare": "every method on the same data",
    "papers": "which published claims hold",
}
_NEXT = dict(pairwise(_TOUR))


def show(path: str, page: Callable[[], object], paths: Sequence[str] = ()) -> None:
    """Run the `page` at `path`, with all that the `paths` share.

    The link is decided first. Every part is then drawn from one snapshot of it, into its own place,
    and none changes it. Last comes what depends on what the page showed.
    """
    _decide_link(path)
    run = channel().begin_run()
    state, lesson = run.state, library.lesson_in(run.state.link, visitor())
    if target := moved(state.link):
        session().ask_browser(moved=f"{target.page}?{target.query({})}")
        _tell_browser(state, paths)
        return
    with_data = state.link.chosen.get(f"{path}-tab") not in _TABS_WITH_THEIR_OWN_DATA
    st.html(_stylesheet())
    # Drawn even when empty: an element that came and went would remount the plots below it.
    notices, reminder = st.container(key="notices"), st.container(key="lesson-reminder")
    header = st.container(key="data-name", horizontal=True, vertical_alignment="center")
    body, lesson_slot = st.container(key="page"), st.sidebar.container(key="lesson")

    if with_data:
        with notices:
            _say_what_is_missing(state, lesson)
    taught = lesson if lesson and library.page_of(lesson) == path else None
    if taught:
        panel.show(taught, lesson_slot, reminder)
    if path not in _WITHOUT_SIDEBAR:
        widgets.add_more_settings(is_open=bool(taught))  # Its task may name any control.
        with widgets.sidebar():
            attempt(partial(sidebar, with_data=with_data))
    with body, one_thread():
        attempt(page)
    if following := _NEXT.get(path):
        label = f":primary[**Next: {following.title()}**], {_TOUR[following]} →"
        with st.container(key="next-page"):
            st.page_link(f"pages/{following}.py", label=label)

    with header:
        _header(run)
    if damaged := _settle_link(run):
        names = md(", ".join(damaged))
        notices.warning(f"Part of this link could not be read. Using the default for: {names}.")
    _tell_browser(state, paths)


def _decide_link(path: str) -> None:
    # Any use of Streamlit's state may stop the run, so none comes within a change.
    tab, query = session(), st.query_params.to_dict()
    if path != tab.link.page or came_by_history():
        tab.update(partial(_arrived, path, query, tab.visitor))
    library.hand_over(tab.link, tab.visitor)
    if library.is_about_other_data(tab.link, tab.visitor):
        panel.close()
        st.toast("The lesson has closed, because it is about other data.")


def _arrived(path: str, query: Mapping[str, str], who: own_data.Visitor, earlier: Link) -> Link:
    """An address with a query replaces the choices, and one without carries them."""
    link = Link(path, earlier.chosen)
    if query:
        # After Back the defaults are today's, and differ only if the visitor's table has changed.
        link = Link.parse(path, query, with_defaults=earlier.page is None)
    return selected_data.keep_own_selected(library.expanded(link, who), earlier, who)


def _settle_link(run: Run) -> list[str]:
    """Drop what could not be read, and return its labels. Outdated defaults become choices."""
    link, damaged = run.state.link, []
    changes: Changes = {}
    for setting in (run.asked | {_VERSION.key: _VERSION}).values():
        if (text := setting.chosen_text(link)) is None:
            continue
        try:
            setting.parse(text)
        except ValueError:
            damaged.append(setting.label)
            changes[setting.key] = None
        else:
            if setting.key not in link.chosen:
                changes[setting.key] = text
    session().change(changes)
    if not selected_data.is_missing(run.state):  # Or the page has yet to read them.
        session().update(lambda link: replace(link, defaults={}))
    return damaged


def _header(run: Run) -> None:
    state, instead = run.state, run.shown_data
    is_example = bool(state.link.example) and not instead
    name = md(instead or selected_data.title(state))
    st.markdown(f"{'Example' if is_example else 'Data'}: **{name}**", width="stretch")
    if not (instead or (state.table and state.link.page == "data")):
        # Always drawn: if it came with the first change, that change would need a rerun.
        help = "Go back to this page's own example, and its settings. The browser's Back undoes it."
        label = "Reset settings" if is_example else "Use the example"
        st.button(label, key="example", help=help, type="tertiary", on_click=_start_again)
    as_lesson = state.link.page in get_args(LessonPage)
    if (as_lesson or run.plot_sliders) and not selected_data.is_missing(state):
        save_menu.show(as_lesson=as_lesson)


def _start_again() -> None:
    """Drop every choice that this page reads, but stay on its tab."""
    link = session().link
    dropped = {*channel().run.asked, *link.data_bound, library.LESSON_KEY} - {f"{link.page}-tab"}
    if not dropped.isdisjoint(link.chosen):
        session().ask_browser(remember=f"?{link.query(channel().used())}")
    session().change(selected_data.back_to_example(link) | dict.fromkeys(dropped))


def _awaits_browser(state: Snapshot) -> bool:
    """Whether the missing data may yet come from the browser's storage."""
    return selected_data.is_missing(state) and not channel().run.heard


def _say_what_is_missing(state: Snapshot, lesson: Lesson | None) -> None:
    kind, page = state[selected_data.DATA], state.link.page
    if why := library.why_missing(state.link, visitor()):
        st.warning(why)
        st.button("Carry on without it", on_click=panel.close)
    elif _awaits_browser(state) and kind == own_data.PAINTED:
        st.info("Looking for your painting in this browser…")
    elif selected_data.is_missing(state):
        needs = lesson.needs if lesson and kind == own_data.UPLOADED else None
        st.warning(
            f"This lesson needs the file **{md(needs.name)}**, exactly as its author had it. "
            "It is not part of the lesson, so ask them for it."
            if needs
            else selected_data.why_missing(state)
        )
        if page != "data" and kind != own_data.CARRIED:
            st.page_link("pages/data.py", label="**Upload the file on the Data page**")
    elif lesson and lesson.needs and page == "data":
        st.page_link(f"pages/{lesson.page}.py", label=":primary[**Go on to the lesson**]")


def _tell_browser(state: Snapshot, paths: Sequence[str]) -> None:
    line, saved, awaited = channel(), visitor().saved, _awaits_browser(state)
    errors, line.errors = line.errors, []
    for error in dict.fromkeys(errors):  # Of clicks and strokes.
        st.toast(for_page(error))
    storage = {"texts": dict(saved.texts), "heard": line.run.heard, "awaited": awaited}
    component("storage")(
        key="storage",
        data=storage | {"forgotten": st.session_state.get(FORGOTTEN), "paths": list(paths)},
        on_saved_change=lambda: visitor().hear_from_browser(st.session_state["storage"]["saved"]),
    )
    message = line.end_run(ready=not awaited)
    component("channel")(key="address", data=message, on_rerun_change=lambda: None)


@cache
def _stylesheet() -> str:
    return f"<style>{(STATIC / 'style.css').read_text(encoding='utf-8')}</style>"
