"""The controls for how an uploaded file is laid out, and the reader's messages about it."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from overlapcore.data.options import ReadOptions
from overlapcore.data.readers.delimited import DELIMITERS
from overlapcore.data.readers.parquet import is_parquet
from overlapcore.ui.data_page.draft import Upload
from overlapcore.ui.text import md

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


def layout_controls(upload: Upload, options: ReadOptions, change: Callable[..., None]) -> None:
    """Draw the controls that apply to this kind of file. `change` gets one option, by keyword."""

    def control(widget: Callable[..., Any], name: str, label: str, help: str, **more: Any) -> None:
        key = f"{name}-{upload.id}"
        widget(
            label,
            key=key,
            help=help,
            placeholder="auto",
            width=_WIDTH,
            on_change=lambda: change(
                **{name: None if (new := st.session_state[key]) == "" else new}
            ),
            **more,
        )

    def select(name: str, label: str, help: str, shown: Mapping[str, str]) -> None:
        values = ["", *shown]
        index = values.index(getattr(options, name) or "")
        control(
            st.selectbox,
            name,
            label,
            help,
            options=values,
            index=index,
            format_func=lambda value: shown.get(value, "auto"),
        )

    if upload.sheets:
        sheets = {name: name for name in upload.sheets}
        select("sheet", "Sheet", "The workbook's sheet that holds the table.", sheets)
    elif not is_parquet(upload.content):
        select("encoding", "Encoding", "Change this if names look garbled.", _ENCODINGS)
        select("delimiter", "Delimiter", "What stands between two cells.", DELIMITERS)
    select("decimal", "Decimal mark", "The other mark then groups thousands.", _DECIMALS)
    if not is_parquet(upload.content):
        help = "The line that holds the column names, counting from 1; 0 if there is none."
        control(st.number_input, "header", "Header line", help, value=options.header, min_value=0)


def for_page(message: object) -> str:
    """A message as Markdown, without the command line's options: here they are controls."""
    return md(re.sub(r" \(--[a-z, -]+\)", "", str(message)))


def show_notices(notices: Iterable[str], most: int = 12) -> None:
    lines = [f"- {for_page(notice)}" for notice in notices]
    if lines:
        st.info("\n".join(lines[:most]))
    if lines[most:]:
        with st.expander(f"{len(lines) - most} more"):
            st.markdown("\n".join(lines[most:]))
