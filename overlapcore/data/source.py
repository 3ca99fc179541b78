"""Where a data set came from and how it was read, in enough detail to load it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import PurePath
from typing import Literal

from overlapcore.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Every field left at its default is inferred from the file.

    Parameters
    ----------
    label : str
        The column that holds the class.
    positive : str
        The class of interest, by its name after any merging. By default, the rarest.
    numeric, category, ignore : tuple of str
        Columns that take this role whatever they look like.
    merge : tuple of (class, new name) pairs, or a mapping
        Classes given the same new name become one.
    leave_out : tuple of str
        Classes whose rows are not used.
    sheet : str
        The workbook's sheet.
    encoding : str
        A text file's encoding, by any name that Python knows.
    delimiter : str
        The character between cells. A space stands for any run of spaces.
    decimal : {".", ","}
        The decimal mark.
    header : int
        The line that holds the column names, counting from 1; 0 if there is none.
    group : str
        The column that says which rows belong together, such as a patient's visits.
    time : str
        The column of dates or numbers that puts the rows in time order.

    Examples
    --------
    >>> ReadOptions(ignore="id", merge={"opel": "car", "saab": "car"}).merge
    (('opel', 'car'), ('saab', 'car'))
    """

    label: str | None = None
    positive: str | None = None
    numeric: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    merge: tuple[tuple[str, str], ...] = ()
    leave_out: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    group: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        # Callers and JSON hand over lists, dicts and numbers; hashing needs tuples of text.
        for option in ("numeric", "category", "ignore", "leave_out"):
            names = getattr(self, option)
            names = [names] if isinstance(names, str | int) else names
            object.__setattr__(self, option, () if names is None else tuple(map(str, names)))
        pairs = list(self.merge.items() if isinstance(self.merge, Mapping) else self.merge or ())
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise InputError(f"merge must map each class to a new name, not {self.merge!r}.")
        object.__setattr__(self, "merge", tuple((str(old), str(new)) for old, new in pairs))
        for option in ("label", "positive", "sheet", "group", "time"):
            if (name := getattr(self, option)) is not None:
                object.__setattr__(self, option, str(name))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"The delimiter must be one character, not {self.delimiter!r}.")
        if self.header is not None and not (isinstance(self.header, Integral) and self.header >= 0):
            raise InputError("The header's line counts from 1; 0 says that there is no header.")


@dataclass(frozen=True)
class GeneratorSettings:
    """The controls that every 2-D generator takes."""

    overlap: float = 0.5
    """From 0, for separate classes, to 1, for classes on top of each other."""
    ratio: float = 1.0
    """Majority rows per minority row."""
    rows: int = 400
    noise: float = 0.0
    """Label noise: the share of rows drawn from another class's distribution."""
    seed: int = 0


@dataclass(frozen=True)
class Source:
    """A catalogue name, a generator with its settings, or a file with its reading options.

    A table that was passed in from Python has the kind "memory", and cannot be loaded again.
    """

    kind: Literal["catalogue", "generated", "file", "memory"]
    name: str
    generator: GeneratorSettings = field(default_factory=GeneratorSettings)
    options: ReadOptions = field(default_factory=ReadOptions)


def without_folders(*sources: Source) -> list[Source]:
    """A file keeps only as many of its folders as tell it from another of the same name."""
    paths = {PurePath(each.name).parts for each in sources if each.kind == "file"}

    def shortest(name: str) -> str:
        parts = PurePath(name).parts
        ends = (parts[-count:] for count in range(1, len(parts) + 1))
        own = (end for end in ends if all(p[-len(end) :] != end for p in paths - {parts}))
        return PurePath(*next(own, parts)).as_posix()

    return [replace(s, name=shortest(s.name)) if s.kind == "file" else s for s in sources]
