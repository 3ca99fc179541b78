"""Upload a file, check how it was read, and only then make it the visitor's data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any, get_args
from uuid import uuid4

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.controls.files import file_control
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, for_page, session, visitor
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.option_controls import DRAFT_KEY, LABELS, REOPEN_LABEL
from overlapcore.dashboard.core.state.own_data import UPLOADED, OwnTable
from overlapcore.dashboard.core.state.store import STORE
from overlapcore.dashboard.data.draft import AUTO, Draft, Upload
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io import limits
from overlapcore.io.readers.delimited import DELIMITERS
from overlapcore.io.readers.parquet import is_parquet
from overlapcore.io.roles import Role
from overlapcore.io.table import Table
from overlapcore.reports.diagnosis_figures import short_names
from overlapcore.text import counted

FORMATS = "CSV, TSV, xlsx, Parquet, ARFF, KEEL, LIBSVM or UCI .data"
_DRAFT = "draft-"
_MOST_SET_ASIDE = 3
_PREVIEW_ROWS = 100
_MOST_NOTICES = 12

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252",
    "gb18030": "GB18030",
    "big5": "Big5",
    "cp932": "Shift JIS",
    "cp949": "EUC-KR",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "mac-roman": "Mac Roman",
}
_DECIMALS = {".": "point: 1.5", ",": "comma: 1,5"}
_WIDTH = 135
# Names are cut to fit this many pixels, so that what follows them is in view on a phone too.
_NAME_WIDTH = 170
_LONGEST_NAME = 22


def pending() -> Draft | None:
    """The upload that is being checked, if any."""
    return STORE.get(visitor().id, _draft_name())


def _draft_name() -> str:
    return f"{_DRAFT}{session().link.chosen.get(DRAFT_KEY)}"


def _begin(draft: Draft) -> None:
    _leave(uuid4().hex[:8])
    _update(draft)


def _leave(to: str | None = None) -> None:
    """Go to another draft, or to none. This one is set aside if it holds choices, or if it is
    readable and only gives way.
    """
    if draft := pending():
        is_edited = draft.options != _saved_options(draft.upload)
        if not (is_edited or (to and isinstance(draft.dataset, Dataset))):
            STORE.remove(visitor().id, _draft_name())
    session().change({DRAFT_KEY: to})


def keep(name: str, value: object, size: int) -> None:
    """Keep a file for this visitor, or say why not."""
    try:
        STORE.put(visitor().id, name, value, size)
    except InputError as error:
        STORE.remove(visitor().id, name)
        st.toast(for_page(error), duration="infinite")


def uploader() -> None:
    def receive(name: str, content: bytes) -> None:
        _begin(Draft.of(name, content, _saved_options(Upload(name, content))))

    file_control(
        "Your own table", f"{FORMATS}, as it is. The limits are {limits.SUMMARY}.", receive
    )


def resume_buttons() -> None:
    """The way back to the latest drafts that were set aside."""
    kept = STORE.of(visitor().id)
    names = [name for name in kept if name.startswith(_DRAFT) and name != _draft_name()]
    for name in sorted(names[-_MOST_SET_ASIDE:]):
        label, help = f"Go back to {md(kept[name].title)}", "It is as you left it."
        with st.container(horizontal=True, width="content", gap="xsmall"):
            st.button(label, key=name, help=help, on_click=_leave, args=[name.removeprefix(_DRAFT)])
            discard = partial(STORE.remove, visitor().id, name)
            st.button("Discard it", key=f"discard-{name}", type="tertiary", on_click=discard)


def _saved_options(upload: Upload) -> ReadOptions:
    """How this browser had the same file read: for the table in the address, or else last."""
    wanted = selected_data.selection(session().link).partition(":")[2]
    for id in (wanted if wanted.startswith(upload.digest) else "", upload.digest):
        with suppress(KeyError, TypeError, ValueError):
            return ReadOptions(**visitor().recall(f"reading-{id}")["options"])
    return ReadOptions()


def reopen_button() -> None:
    """A button that reopens the choices made for the visitor's file."""
    if current()[selected_data.DATA] == selected_data.UPLOADED:
        st.button(
            REOPEN_LABEL,
            help="The label, the classes, the columns' roles and the file's layout.",
            on_click=_reopen,
        )


def _reopen() -> None:
    if table := session().table():
        _begin(table.origin)


def _accept() -> None:
    # A control may have changed in the same instant as the click.
    draft = pending()
    if draft is None or not isinstance(draft.dataset, Dataset):
        return
    digest, before = draft.upload.digest, session().table()
    read_again = before.data if before and before.id.startswith(digest) else None
    STORE.remove(visitor().id, _draft_name())
    _leave()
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


def decision_buttons(draft: Draft) -> None:
    with st.spinner("Reading…", show_time=True):
        data = draft.dataset
    if pending() is draft:
        keep(_draft_name(), draft, draft.nbytes)
    st.button(
        "Use this data", type="primary", disabled=not isinstance(data, Dataset), on_click=_accept
    )
    st.button(
        "Cancel",
        help="Keep the data that is in use.",
        on_click=_leave,
    )
    if isinstance(data, Dataset):
        ignored = sum(reason not in ("group", "time") for reason in data.ignored.values())
        st.markdown(
            f"**{counted(len(data.y), 'row')}**, {counted(data.X.shape[1], 'feature')} and "
            f"{len(data.classes)} classes; {counted(ignored, 'column')} ignored."
        )


def show_review(draft: Draft) -> None:
    table, data = draft.upload.table, draft.dataset
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if isinstance(table, Table):
            _label_controls(draft, table)
        layout_controls(draft.upload, draft.options, _change_layout)
    with st.container():
        if isinstance(data, InputError):
            st.error(f"{md(draft.upload.name)}: {for_page(data)} The data in use has not changed.")
        show_notices(data.notices if isinstance(data, Dataset) else getattr(table, "notices", ()))
    if isinstance(table, InputError) or table.cells.empty:
        return
    show_preview(table.cells, height=178)
    left, right = st.columns(2)
    with left:
        _role_editor(draft, table)
    with right:
        _class_editor(draft)


def show_preview(cells: pd.DataFrame, height: int) -> None:
    """The first rows, numbered from 1 as in messages and plots."""
    head = cells.head(_PREVIEW_ROWS)
    st.dataframe(head.set_axis(head.index + 1), height=min(height, 38 + 35 * len(head)))


def _update(draft: Draft) -> None:
    # Its full size is known only once it is read.
    keep(_draft_name(), draft, len(draft.upload.content))


def _on_change(key: str, change: Callable[[Draft, Any], Draft]) -> Callable[[], None]:
    def apply() -> None:
        if draft := pending():
            _update(change(draft, st.session_state[key]))

    return apply


def _change_layout(**changes: Any) -> None:
    if draft := pending():
        _update(draft.with_layout(**changes))


def _label_controls(draft: Draft, table: Table) -> None:
    names, key = list(table.cells), f"label-{draft.upload.id}"
    st.selectbox(
        LABELS["label"],
        names,
        format_func=_shortened(names),
        index=None if draft.label is None else names.index(draft.label),
        key=key,
        help="The column that holds each row's class.",
        on_change=_on_change(key, Draft.with_label),
        width=210,
    )
    if isinstance(data := draft.dataset, Dataset):
        key = f"positive-{draft.upload.id}-{hash((data.label, data.classes, data.positive))}"
        st.selectbox(
            LABELS["positive"],
            data.classes,
            format_func=_shortened(data.classes),
            index=data.classes.index(data.positive),
            key=key,
            help="The class of interest. The rarest is suggested.",
            on_change=_on_change(key, lambda draft, name: draft.with_options(positive=name)),
            width=210,
        )


def _shortened(names: Sequence[str]) -> Callable[[str], str]:
    return dict(zip(names, short_names(names, _LONGEST_NAME), strict=True)).__getitem__


def _role_editor(draft: Draft, table: Table) -> None:
    columns = draft.columns(table)
    # The editor lays its past edits over the table. Once a role has moved, they must be dropped.
    holders = columns[columns["role"].isin(["group", "time"])]
    key = f"roles-{draft.upload.id}-{hash((draft.label, *holders['column'], *holders['role']))}"

    def change(draft: Draft, edits: Any) -> Draft:
        rows = edits["edited_rows"].items()
        return draft.with_roles({columns["column"][int(row)]: edit["role"] for row, edit in rows})

    st.markdown(f"**{LABELS['numeric']}.** Double-click a role to change it.")
    role = st.column_config.SelectboxColumn(
        options=[*get_args(Role), AUTO],
        required=True,
        help="Rows of one group, such as a patient's visits, are never split between training and "
        "testing. With a time column, training rows come before test rows. Neither is a feature.",
    )
    st.data_editor(
        columns.assign(column=short_names(columns["column"], _LONGEST_NAME)),
        key=key,
        hide_index=True,
        disabled=["column", "remark"],
        column_config={"column": st.column_config.TextColumn(width=_NAME_WIDTH), "role": role},
        on_change=_on_change(key, change),
    )


def _class_editor(draft: Draft) -> None:
    if (classes := draft.classes) is None:
        return
    key = f"classes-{draft.upload.id}-{hash(draft.label)}"

    def change(draft: Draft, edits: Any) -> Draft:
        edited = classes.copy()
        for row, cells in edits["edited_rows"].items():
            for column, value in cells.items():
                edited.loc[int(row), column] = value
        return draft.with_classes(edited)

    hint = "Untick one to leave it out. Give two one name to merge them."
    st.markdown(f"**{LABELS['merge']}.** {hint}")
    st.data_editor(
        classes.assign(**{"class": short_names(classes["class"], _LONGEST_NAME)}),
        key=key,
        hide_index=True,
        disabled=["class", "rows"],
        column_config={"class": st.column_config.TextColumn(width=_NAME_WIDTH)},
        on_change=_on_change(key, change),
    )


def layout_controls(upload: Upload, options: ReadOptions, change: Callable[..., None]) -> None:
    """Draw the controls that apply to this kind of file. `change` gets one option, by keyword."""

    def control(widget: Callable[..., Any], name: str, help: str, **more: Any) -> None:
        key = f"{name}-{upload.id}"
        widget(
            LABELS[name],
            key=key,
            help=help,
            placeholder="auto",
            width=_WIDTH,
            on_change=lambda: change(
                **{name: None if (new := st.session_state[key]) == "" else new}
            ),
            **more,
        )

    def select(name: str, help: str, shown: Mapping[str, str]) -> None:
        values = ["", *shown]
        index = values.index(getattr(options, name) or "")
        control(
            st.selectbox,
            name,
            help,
            options=values,
            index=index,
            format_func=lambda value: shown.get(value, "auto"),
        )

    if upload.sheets:
        sheets = {name: name for name in upload.sheets}
        select("sheet", "The workbook's sheet that holds the table.", sheets)
    elif not is_parquet(upload.content):
        select("encoding", "Change this if names look garbled.", _ENCODINGS)
        select("delimiter", "What stands between two cells.", DELIMITERS)
    select("decimal", "The other mark then groups thousands.", _DECIMALS)
    if not is_parquet(upload.content):
        help = "The line that holds the column names, counting from 1; 0 if there is none."
        control(st.number_input, "header", help, value=options.header, min_value=0)


def show_notices(notices: Iterable[str]) -> None:
    lines = [f"- {for_page(notice)}" for notice in notices]
    if lines:
        st.info("\n".join(lines[:_MOST_NOTICES]))
    if more := lines[_MOST_NOTICES:]:
        with st.expander(f"{len(more)} more"):
            st.markdown("\n".join(more))
