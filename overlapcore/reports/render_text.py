"""A layout as plain text, for a terminal or the prompt."""

import textwrap
from collections.abc import Iterable, Iterator
from functools import partial

import pandas as pd

from overlapcore.notices import OptionNamer, as_keyword, worded
from overlapcore.reports.blocks import Block, Form, Section, Table, Terms, Text, Wording, shown

_WIDEST_CELL_OF_A_LONG_TABLE = 60


def as_text(
    layout: Iterable[Section],
    form: Form = Form.DETAILS,
    name_option: OptionNamer = as_keyword,
    width: int | None = None,
) -> str:
    """With a `width`, paragraphs are wrapped and a wide table is cut into several."""
    word = partial(worded, name_option=name_option)
    sections = ("\n".join(_lines(blocks, word, width)) for blocks in shown(layout, form))
    return "\n\n".join(filter(None, sections))


def _lines(blocks: list[Block], word: Wording, width: int | None) -> Iterator[str]:
    needs_gap = after_table = False
    for block in blocks:
        is_heading = isinstance(block, Text) and block.style == "heading"
        if needs_gap and (not isinstance(block, Text) or (is_heading and after_table)):
            yield ""
        match block:
            case Text(style="code"):  # Never wrapped, so that it can be pasted.
                yield from (f"  {code}" for code in block.paragraphs)
            case Text():
                for text in map(word, block.paragraphs):
                    yield wrapped(text, width)
            case Terms():
                widest = max(map(len, block.texts))
                for name, text in block.texts.items():
                    yield f"  {name}\n      {text}" if block.long else f"  {name:{widest}}  {text}"
            case Table():
                yield "\n\n".join(_tables(block, word, width))
        needs_gap, after_table = not is_heading, isinstance(block, Table)


def wrapped(text: str, width: int | None, indent: str = "") -> str:
    if width is None:
        return text
    return textwrap.fill(
        text, width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def _tables(table: Table, word: Wording, width: int | None) -> Iterator[str]:
    """Each part starts with the first column, and has as many others as fit."""
    frame, parts = table.worded(word), [[0]]
    for column in range(1, frame.shape[1]):
        header = _table(table, frame.iloc[:, [*parts[-1], column]]).partition("\n")[0]
        if width and len(header) > width and len(parts[-1]) > 1:
            parts.append([0])
        parts[-1].append(column)
    for part in parts:
        yield "\n".join(map(str.rstrip, _table(table, frame.iloc[:, part]).split("\n")))


def _table(table: Table, frame: pd.DataFrame) -> str:
    with pd.option_context("display.unicode.east_asian_width", True):
        return frame.to_string(
            index=False,
            na_rep=table.missing,
            float_format="{:.3f}".format,
            formatters={name: style.format for name, style in table.formats.items()},
            max_rows=table.most_rows,
            max_colwidth=_WIDEST_CELL_OF_A_LONG_TABLE if table.most_rows else None,
        )
