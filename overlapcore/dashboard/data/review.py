"""Check how a file was read: its label, its columns' roles, its classes and its layout."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import for_page
from overlapcore.dashboard.core.state.option_controls import LABELS
from overlapcore.dashboard.data import drafts
from overlapcore.dashboard.data.diagnosing import diagnosis_with_progress
from overlapcore.dashboard.data.draft import AUTO, Draft, Upload
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.readers.delimited import DELIMITERS
from overlapcore.io.readers.parquet import is_parquet
from overlapcore.io.roles import Role
from overlapcore.io.table import Table
from overlapcore.reports.diagnosis_figures import short_names
from overlapcore.text import counted

_Change = Callable[[Draft, Any], Draft]
_PREVIEW_ROWS = 100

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


def show_review() -> None:
    draft = drafts.in_review()
    assert draft
    drafts.begin_review()
    # Above the spinner, which would move a button from under the pointer.
    buttons = st.container(horizontal=True, vertical_alignment="bottom")
    with st.spinner("Reading…", show_time=True):
        table, data = draft.upload.table, draft.dataset
    if drafts.pending() is draft:
        drafts.update(draft, draft.nbytes)
    with buttons:
        if isinstance(table, Table):
            _label_controls(draft, table)
        is_unread = isinstance(data, InputError)
        st.button("Use this data", type="primary", disabled=is_unread, on_click=drafts.accept)
        st.button("Cancel", help="Keep the data that is in use.", on_click=drafts.leave)
        if isinstance(data, Dataset):
            st.markdown(_summary(data), width="content")
    with st.container():
        if isinstance(data, InputError):
            st.error(f"{md(draft.upload.name)}: {for_page(data)} The data in use has not changed.")
    has_cells = isinstance(table, Table) and not table.cells.empty
    left, right = st.columns(2) if has_cells else [st.container()] * 2
    with right:
        _class_editor(draft)
        show_notices(data.notices if isinstance(data, Dataset) else getattr(table, "notices", ()))
        with st.expander("File layout", is_unread), st.container(horizontal=True):
            layout_controls(draft.upload, draft.options, _change_layout)
    if isinstance(table, Table) and has_cells:
        with left:
            _role_editor(draft, table)
        if isinstance(data, Dataset) and not drafts.pending():
            _show_rows(data)
        else:
            show_preview(table.cells)


def show_as_read(data: Dataset) -> None:
    """For data that is no upload, and so has nothing to change."""
    label = md(f"The label is “{data.label}”, and the positive class is “{data.positive}”.")
    st.markdown(f"{_summary(data)} {label}")
    show_notices(data.notices)
    _show_rows(data)


def _summary(data: Dataset) -> str:
    ignored = sum(reason not in ("group", "time") for reason in data.ignored.values())
    return (
        f"**{counted(len(data.y), 'row')}**, {counted(data.X.shape[1], 'feature')} and "
        f"{len(data.classes)} classes; {counted(ignored, 'column')} ignored."
    )


def _show_rows(data: Dataset) -> None:
    if found := diagnosis_with_progress(data):
        show_preview(found.annotated_rows())


def show_preview(cells: pd.DataFrame) -> None:
    """The first rows, numbered from 1 as in messages and plots."""
    head = cells.head(_PREVIEW_ROWS)
    st.dataframe(head.set_axis(head.index + 1))


def _change_layout(**changes: Any) -> None:
    drafts.edit(lambda draft: draft.with_layout(**changes))


def _label_controls(draft: Draft, table: Table) -> None:
    def select(option: str, names: list[str], now: str | None, change: _Change, help: str) -> None:
        key = f"{option}-{draft.upload.id}-{hash((draft.label, *names, now))}"
        shown = dict(zip(names, short_names(names, _LONGEST_NAME), strict=True))
        st.selectbox(
            LABELS[option],
            names,
            format_func=shown.__getitem__,
            index=None if now is None else names.index(now),
            key=key,
            help=help,
            on_change=lambda: drafts.edit(lambda draft: change(draft, st.session_state[key])),
            width=170,
        )

    help = "The column that holds each row's class."
    select("label", list(table.cells), draft.label, Draft.with_label, help)
    if isinstance(data := draft.dataset, Dataset):
        help = "The class of interest. The rarest is suggested."
        select("positive", list(data.classes), data.positive, Draft.with_positive, help)


def _editor(frame: pd.DataFrame, key: str, change: _Change, **editable: Any) -> None:
    """The first column holds names. `change` gets the edited cells, by row and column."""
    first = frame.columns[0]

    def edited(draft: Draft) -> Draft:
        return change(draft, st.session_state[key]["edited_rows"])

    st.data_editor(
        frame.assign(**{first: short_names(frame[first], _LONGEST_NAME)}),
        key=key,
        hide_index=True,
        disabled=frame.columns.drop(list(editable)),
        column_config={first: st.column_config.TextColumn(width=_NAME_WIDTH), **editable},
        on_change=lambda: drafts.edit(edited),
    )


def _role_editor(draft: Draft, table: Table) -> None:
    columns = draft.columns(table)
    # The editor lays its past edits over the table. Once a role has moved, they must be dropped.
    holders = columns[columns["role"].isin(["group", "time"])]
    key = f"roles-{draft.upload.id}-{hash((draft.label, *holders['column'], *holders['role']))}"

    def change(draft: Draft, edits: Any) -> Draft:
        return draft.with_roles({columns["column"][int(at)]: edits[at]["role"] for at in edits})

    st.markdown(f"**{LABELS['numeric']}.** Double-click one to change it.")
    role = st.column_config.SelectboxColumn(
        options=[*get_args(Role), AUTO],
        required=True,
        help="Rows of one group, such as a patient's visits, stay in one fold. With a time column, "
        "training rows come before test rows. Neither is a feature.",
    )
    _editor(columns, key, change, role=role)


def _class_editor(draft: Draft) -> None:
    if (classes := draft.classes) is None:
        return

    def change(draft: Draft, edits: Any) -> Draft:
        edited = classes.copy()
        for row, cells in edits.items():
            for column, value in cells.items():
                edited.loc[int(row), column] = value
        return draft.with_classes(edited)

    hint = "Untick one to leave it out. Give two one name to merge them."
    st.markdown(f"**{LABELS['merge']}.** {hint}")
    key = f"classes-{draft.upload.id}-{hash(draft.label)}"
    _editor(classes, key, change, **{"use": {}, "call it": {}})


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
    if lines := [f"- {for_page(notice)}" for notice in notices]:
        st.info("\n".join(lines))
