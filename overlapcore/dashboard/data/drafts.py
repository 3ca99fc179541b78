"""An upload waits as a draft, and becomes the visitor's data only when it is accepted."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from uuid import uuid4

import streamlit as st

from overlapcore.dashboard.core.controls.files import file_control
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import for_page, session, visitor
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.option_controls import DRAFT_KEY, STEP_KEY
from overlapcore.dashboard.core.state.own_data import UPLOADED, OwnTable
from overlapcore.dashboard.core.state.store import STORE
from overlapcore.dashboard.data.draft import Draft, Upload
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io import limits

FORMATS = "CSV, TSV, xlsx, Parquet, ARFF, KEEL, LIBSVM or UCI .data"
_DRAFT = "draft-"
_MOST_SET_ASIDE = 3
_ENDED = "review-ended"
"""The session state's key for how the review that was last drawn has ended, if it has."""


def pending() -> Draft | None:
    """The upload that is being checked, if any."""
    return STORE.get(visitor().id, _draft_name())


def in_review() -> Draft | None:
    """The pending draft or else, if the data in use is a file, the draft that it came from."""
    table = session().table()
    return pending() or (table.origin if table and table.kind == UPLOADED else None)


def _draft_name() -> str:
    return f"{_DRAFT}{session().link.chosen.get(DRAFT_KEY)}"


def update(draft: Draft, size: int = 0) -> None:
    """Make this the pending draft. Its full `size` is known only once it is read."""
    if not pending():
        session().change({DRAFT_KEY: uuid4().hex[:8]})
    keep(_draft_name(), draft, size or len(draft.upload.content))


def begin_review() -> None:
    st.session_state.pop(_ENDED, None)


def edit(change: Callable[[Draft], Draft]) -> None:
    """An edit may arrive after the press that followed it, and must not reopen the review.

    A table editor also reports again, with no edits, a moment after it has been redrawn.
    """
    ended = st.session_state.get(_ENDED)
    if ended != "left" and (draft := in_review()):
        changed = change(draft)
        if changed.options != draft.options:
            update(changed)
            if ended == "accepted":
                accept()


def leave(to: str | None = None) -> None:
    """Go to another draft, or to the data in use. This one is set aside if it holds choices, or
    if it is readable and only gives way.
    """
    if draft := pending():
        is_edited = draft.options != _saved_options(draft.upload)
        if not (is_edited or (to and isinstance(draft.dataset, Dataset))):
            STORE.remove(visitor().id, _draft_name())
    session().change({DRAFT_KEY: to})
    st.session_state[_ENDED] = "left"
    if session().link.chosen.get(STEP_KEY) in ("upload", "more", "rows"):
        session().change({STEP_KEY: None})


def keep(name: str, value: object, size: int) -> None:
    """Keep a file for this visitor, or say why not."""
    try:
        STORE.put(visitor().id, name, value, size)
    except InputError as error:
        STORE.remove(visitor().id, name)
        st.toast(for_page(error), duration="infinite")


def uploader() -> None:
    def receive(name: str, content: bytes) -> None:
        leave(uuid4().hex[:8])
        update(Draft.of(name, content, _saved_options(Upload(name, content))))

    st.markdown("It needs a row for each case, and one column that holds each row's class.")
    file_control("Your own table", f"The limits are {limits.SUMMARY}.", receive)
    st.caption(f"{FORMATS}, as it is. Text, gaps and ID columns are fine.")


def resume_buttons() -> None:
    """The way back to the latest drafts that were set aside."""
    kept = STORE.of(visitor().id)
    names = [name for name in kept if name.startswith(_DRAFT) and name != _draft_name()]
    for name in sorted(names[-_MOST_SET_ASIDE:]):
        label, help = f"Go back to {md(kept[name].title)}", "It is as you left it."
        with st.container(horizontal=True, width="content", gap="xsmall"):
            st.button(label, key=name, help=help, on_click=leave, args=[name.removeprefix(_DRAFT)])
            discard = partial(STORE.remove, visitor().id, name)
            st.button("Discard it", key=f"discard-{name}", type="tertiary", on_click=discard)


def _saved_options(upload: Upload) -> ReadOptions:
    """How this browser had the same file read: for the table in the address, or else last."""
    wanted = selected_data.selection(session().link).partition(":")[2]
    for id in (wanted if wanted.startswith(upload.digest) else "", upload.digest):
        with suppress(KeyError, TypeError, ValueError):
            return ReadOptions(**visitor().recall(f"reading-{id}")["options"])
    return ReadOptions()


def accept() -> None:
    """Use the draft, if it can be read: a control may have changed in the instant of the click."""
    draft = in_review()
    if draft is None or not isinstance(draft.dataset, Dataset):
        return
    digest, before = draft.upload.digest, session().table()
    read_again = before.data if before and before.id.startswith(digest) else None
    STORE.remove(visitor().id, _draft_name())
    leave()
    try:
        table = visitor().keep(
            OwnTable(UPLOADED, draft.id, draft.title, draft.dataset, draft), draft.nbytes
        )
    except InputError as error:
        st.toast(for_page(error), duration="infinite")
        return
    for id in (draft.id, digest):
        visitor().save(f"reading-{id}", {"options": asdict(draft.options)})
    session().update(lambda link: selected_data.use_own(link, table, read_again))
    st.session_state[_ENDED] = "accepted"


def ignore(columns: tuple[str, ...]) -> None:
    """Read the file in use without these columns, for the same label."""
    if draft := in_review():
        update(draft.with_roles(dict.fromkeys(columns, "ignore")).with_options(label=draft.label))
        accept()
