"""A result's layout, drawn on a page."""

from collections.abc import Iterable
from itertools import chain

import streamlit as st

from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import for_page, in_words
from overlapcore.reports.blocks import Form, Picture, Section, Table, Terms, Text, shown

_MOST_ROWS = 100


def show_sections(layout: Iterable[Section], key: str) -> None:
    """Draw the sections that have this key, which is also that of their picture."""
    for block in chain(*shown(layout, Form.PAGE, key)):
        match block:
            case Text():
                _text(block)
            case Terms():
                gap = "  \n  " if block.long else ": "
                items = (f"- **{md(name)}**{gap}{md(text)}" for name, text in block.texts.items())
                st.markdown("\n".join(items))
            case Table():
                _table(block)
            case Picture():
                scene = Scene(block.figure, readouts=block.readouts, note=block.caption)
                plot(scene, key=key, height=block.height)


def _text(block: Text) -> None:
    texts = list(map(for_page, block.paragraphs))
    match block.style:
        case "heading":
            st.subheader(" ".join(texts), anchor=False)
        case "small":
            st.caption(" ".join(texts))
        case "list":
            st.markdown("\n".join(f"- {text}" for text in texts))
        case style:
            write = {"warning": st.warning, "error": st.error}.get(style, st.markdown)
            for text in texts:
                write(text)


def _table(block: Table) -> None:
    frame = block.worded(in_words)
    if block.most_rows:  # These are the user's own rows, so no number is rounded.
        st.dataframe(frame.head(_MOST_ROWS), hide_index=True, height=320)
        return
    formats = {name: style for name, style in block.formats.items() if name in frame}
    styled = frame.style.format(formats, precision=3, na_rep=block.missing)
    st.dataframe(styled, hide_index=True, placeholder=block.missing, height="content")
