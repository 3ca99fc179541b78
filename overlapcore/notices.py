"""Notices and error messages as records, so that no interface has to parse a sentence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import PurePath
from typing import Self


@dataclass(frozen=True)
class Option:
    """The setting that changes what a notice reports, by its keyword in Python."""

    name: str


@dataclass(frozen=True)
class Private:
    """Text that may show the table's cells, and what a report without rows prints instead.

    No report prints it if it may name a `folder` of the user's.
    """

    text: str
    public: str = "[…]"
    folder: bool = False


def private_path(path: str | PathLike[str]) -> Private:
    """A path, of which a report prints only the file's name."""
    return Private(fspath(path), PurePath(path).name, folder=True)


class Detail(str):
    """Text that defines or describes. A terminal keeps a notice that has any for ``--details``.

    Nothing that bears on whether the answer can be trusted is a detail.
    """


Part = str | Option | Private
OptionNamer = Callable[[str], str]
"""From an option's keyword to its name in one interface; empty if it has none there."""


def as_keyword(name: str) -> str:
    return f"{name}=…"


def as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def unnamed(name: str) -> str:
    """For a place where no option can be set."""
    return ""


class Notice(str):
    """A message in parts. As a string it is worded for Python, with the cells that it quotes.

    An option is named in brackets, and adjacent options share them. A part may be another notice.
    ``+`` keeps the parts too. An f-string, ``join`` or a DataFrame's ``str`` column gives plain
    text, in which nothing is marked as private any more.

    Examples
    --------
    >>> notice = Notice("Column 'age' has ", Private("'old'"), ". Ignore it", Option("ignore"), ".")
    >>> print(notice)
    Column 'age' has 'old'. Ignore it (ignore=…).
    >>> worded(notice, as_flag, private=False)
    "Column 'age' has […]. Ignore it (--ignore)."
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        flat = tuple(each for part in parts for each in parts_of(part))
        self = super().__new__(cls, _joined(flat, as_keyword, private=True))
        self.parts = flat
        return self

    def __getnewargs__(self) -> tuple[Part, ...]:  # type: ignore[override]
        return self.parts

    def __add__(self, other: str) -> "Notice":
        return Notice(self, other)

    def __radd__(self, other: str) -> "Notice":
        return Notice(other, self)


class Approximation(Notice):
    """Says that a fit is not the exact one. It goes wherever that fit's scores do."""


def parts_of(message: Part) -> tuple[Part, ...]:
    return message.parts if isinstance(message, Notice) else (message,)


def without_details(messages: Iterable[str]) -> list[str]:
    return [m for m in messages if not any(isinstance(part, Detail) for part in parts_of(m))]


def worded(message: str, name_option: OptionNamer = as_keyword, *, private: bool = True) -> str:
    """A notice, or any other text, for one interface. Without `private`, it is safe to share."""
    return _joined(parts_of(message), name_option, private=private)


def _joined(parts: tuple[Part, ...], name_option: OptionNamer, *, private: bool) -> str:
    text, options = "", []
    for part in (*parts, ""):
        if isinstance(part, Option):
            options.append(name_option(part.name))
            continue
        if names := ", ".join(dict.fromkeys(filter(None, options))):
            text += f" ({names})"
        options = []
        if isinstance(part, Private):
            part = part.text if private else part.public
        text += part
    return text
