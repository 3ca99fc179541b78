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
    form: Form = Form.TERMINAL,
    name_option: OptionNamer = as_keyword,
    width: int | None = None,
) -> str:
    """Paragraphs are wrapped if there is a `width`."""
    word = partial(worded, name_option=name_option)
    sections = ("\n".join(_lines(blocks, word, width)) for blocks in shown(layout, form))
    return "\n\n".join(filter(None, sections))


def _lines(blocks: list[Block], word: Wording, width: int | None) -> Iterator[str]:
    needs_gap = False
    for block in blocks:
        if needs_gap and not isinstance(block, Text):
            yield ""
        match block:
            case Text():
                for text in map(word, block.paragraphs):
                    yield textwrap.fill(text, width, break_on_hyphens=False) if width else text
            case Terms():
                widest = max(map(len, block.texts))
                for name, text in block.texts.items():
                    yield f"  {name}\n      {text}" if block.long else f"  {name:{widest}}  {text}"
            case Table():
                yield _table(block, word)
        needs_gap = not (isinstance(block, Text) and block.style == "heading")


def _table(table: Table, word: Wording) -> str:
    with pd.option_context("display.unicode.east_asian_width", True):
        return table.worded(word).to_string(
            index=False,
            na_rep=table.missing,
            float_format="{:.3f}".format,
            formatters={name: style.format for name, style in table.formats.items()},
            max_rows=table.most_rows,
            max_colwidth=_WIDEST_CELL_OF_A_LONG_TABLE if table.most_rows else None,
        )
