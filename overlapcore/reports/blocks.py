"""The parts of a result's layout, which a renderer draws as text, as HTML or on a page.

Their text is plain, or a notice. The renderer words it and escapes it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Literal

import pandas as pd

from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import Figure

Wording = Callable[[str], str]
"""From a notice to its text in one interface."""
Style = Literal["plain", "heading", "finding", "small", "list", "warning", "error", "code"]


class Form(Flag):
    """Where a result is shown. `SHORT` is ``print(result)``, and a notebook.

    A command prints `BRIEF`, which fits one screen, and with ``--details`` it prints `DETAILS`.
    """

    SHORT = auto()
    BRIEF = auto()
    DETAILS = auto()
    PAGE = auto()
    REPORT_WITH_ROWS = auto()
    REPORT_WITHOUT_ROWS = auto()

    TERMINAL = BRIEF | DETAILS
    REPORT = REPORT_WITH_ROWS | REPORT_WITHOUT_ROWS
    GRAPHICAL = PAGE | REPORT
    LONG = DETAILS | GRAPHICAL
    FULL = BRIEF | LONG
    ANY = SHORT | FULL


@dataclass(kw_only=True)
class Block:
    only: Form = Form.ANY


class Text(Block):
    """Paragraphs in one style. Empty ones and repeats are dropped."""

    def __init__(self, *paragraphs: str, style: Style = "plain", only: Form = Form.ANY) -> None:
        self.paragraphs = list(dict.fromkeys(filter(None, paragraphs)))
        self.style, self.only = style, only


@dataclass
class Terms(Block):
    """Names, each with its text. If they are `long`, the text starts a new line."""

    texts: Mapping[str, str]
    long: bool = False


@dataclass
class Table(Block):
    """A table without its index. `formats` are by column; other floats get three places.

    One that can be of any size has `most_rows`, which is as many as are printed.
    """

    frame: pd.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    missing: str = ""
    most_rows: int | None = None

    def worded(self, word: Wording) -> pd.DataFrame:
        """The frame, with the notices in its cells as text."""

        def cell(value: object) -> object:
            return word(value) if isinstance(value, str) else value

        return self.frame.apply(lambda column: column.map(cell) if column.dtype == "O" else column)


@dataclass
class Picture(Block):
    """`height` is in pixels, for a figure that gives neither a height nor a shape of its own."""

    figure: Figure
    caption: str
    height: int = 300
    readouts: Sequence[Readout] = ()


@dataclass
class Section:
    """Blocks that belong together. A page's tab shows the sections of its `key`.

    Given as a generator, they are computed only where the section is shown.
    """

    key: str
    blocks: Iterable[Block]
    only: Form = Form.FULL


def shown(layout: Iterable[Section], form: Form, *keys: str) -> list[list[Block]]:
    """The blocks of this form, by section. With `keys`, those of these sections alone."""
    sections = [each for each in layout if form in each.only and (not keys or each.key in keys)]
    return [
        [block for block in section.blocks if form in block.only and not _is_empty(block)]
        for section in sections
    ]


def _is_empty(block: Block) -> bool:
    return isinstance(block, Text) and not block.paragraphs


def heading(text: str, only: Form = Form.REPORT) -> Text:
    return Text(text, style="heading", only=only)


def next_command(purpose: str, command: str) -> list[Block]:
    return [Text(f"{purpose}:"), Text(command, style="code")]


def short_form(title: str, table: pd.DataFrame, *sentences: str) -> list[Block]:
    return [heading(title, Form.SHORT), Table(table, most_rows=30), Text(*sentences)]


def notices(*texts: str) -> list[Block]:
    if not any(texts):
        return [heading("Notices"), Text("There are none.", only=Form.REPORT)]
    return [heading("Notices", Form.GRAPHICAL), Text(*dict.fromkeys(texts), style="list")]


ABOUT_ROWS = (
    Text(
        "This report holds no rows of the data: only summaries, and the names of files, columns, "
        "classes and any categories in its rules. […] stands for a cell that a notice quoted.",
        style="small",
        only=Form.REPORT_WITHOUT_ROWS,
    ),
    Text(
        "This report may show rows and cells of the data. Share it as you would the data.",
        style="warning",
        only=Form.REPORT_WITH_ROWS,
    ),
)
