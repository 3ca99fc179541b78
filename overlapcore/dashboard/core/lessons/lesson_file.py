"""A lesson's file: TOML that holds text, settings and rows, and never a path or code.

docs/formats.md describes the format.
"""

import math
import tomllib
from functools import cached_property
from io import StringIO
from typing import Annotated, Any, Literal, Self

import pandas as pd
import tomli_w
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from overlapcore.dashboard.core.state.link import CHOSEN, LONGEST_TEXT, MOST_SETTINGS
from overlapcore.dashboard.core.state.option_controls import DRAFT_KEY
from overlapcore.dashboard.core.state.own_data import PAINTED, painted_dataset
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, FEATURES, GENERATORS
from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.inference import infer_dataset
from overlapcore.io.limits import check_shape
from overlapcore.io.readers.csv_cells import split_rows, without_padding
from overlapcore.io.table import Table, cells_from_rows
from overlapcore.notices import unnamed, worded
from overlapcore.text import quoted, unused_name

VERSION = 1
MOST_MEGABYTES = 5
MOST_BYTES = MOST_MEGABYTES * 2**20
LONGEST = {"question": 200, "task": 1000, "answer": 4000}
RESERVED = ("v", CHOSEN, "lesson", "table", DRAFT_KEY)
"""Keys of a link that are not settings, or that point at a visitor's own things."""

LessonPage = Literal["overlap", "schemes", "hyperplanes", "ensemble", "tune", "compare"]
Value = str | int | float


def _file_name(name: str) -> str:
    if not 0 < len(name) <= LONGEST_TEXT or {"/", "\\"} & set(name):
        raise InputError(f"{quoted([name])} must be a file's name, without a folder.")
    return name


FileName = Annotated[str, AfterValidator(_file_name)]


def _text(field: str, least: int = 0) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=least, max_length=LONGEST[field])


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class CarriedPainting(_Part):
    """Painted rows, as CSV."""

    rows: str

    @classmethod
    def of(cls, data: Dataset) -> Self:
        return cls(rows=_csv(data.X.join(data.y)))

    def dataset(self) -> Dataset:
        try:
            cells = _cells(self.rows)
            return painted_dataset(cells[list(FEATURES)], cells["label"])
        except (KeyError, ValueError) as error:
            raise InputError(
                f"Its painting is damaged. Under the header {','.join(FEATURES)},label each row "
                f"needs two numbers and one of {', '.join(CLASS_NAMES)}."
            ) from error


class CarriedTable(_Part):
    """The rows and columns in use, as CSV, with every column's role."""

    name: FileName
    label: str
    positive: str | None = None
    category: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    rows: str

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """Ignored columns stay behind, and groups are numbered: either may identify a person."""
        column = {role: name for name, role in data.ignored.items()}
        frame = data.X.join(data.y)
        if data.groups is not None:  # Their column may have stayed a feature.
            column.setdefault("group", unused_name("group", frame.columns))
        for role, values in (("group", data.groups), ("time", data.times)):
            if values is not None:
                frame[column[role]] = values
        return cls(
            name=data.name,
            label=data.label,
            positive=data.positive,
            category=tuple(name for name in data.X if data.X[name].dtype != float),
            group=column.get("group"),
            time=column.get("time"),
            rows=_csv(frame),
        )

    def dataset(self) -> Dataset:
        roles = self.model_dump(exclude={"name", "rows"})
        try:
            table = Table(_cells(self.rows))
            texts = [table.column(name) for name in (self.label, *self.category)]
            # They were cleaned when the file was first read. Every value now stands as it is.
            table = table.with_declared({name: table.cells[name].unique() for name in texts})
            numeric = [name for name in table.cells if name not in (*texts, self.group, self.time)]
            options = ReadOptions(numeric=tuple(numeric), decimal=".", **roles)
            return infer_dataset(table, Source("file", self.name, options=options))
        except InputError as error:
            raise InputError(f"Its table is damaged. {worded(error.notice, unnamed)}") from error


class NeededFile(_Part):
    """A file that the student uploads: its name, its id in a link, and how to read it."""

    name: FileName
    id: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}\.[0-9a-f]{6}$")]
    reading: ReadOptions = ReadOptions()


class Lesson(_Part):
    """A page's state, with a question, something to try and an answer."""

    page: LessonPage
    question: Annotated[str, _text("question", least=1)]
    task: Annotated[str, _text("task")] = ""
    answer: Annotated[str, _text("answer")] = ""
    other_data: tuple[str, ...] = ()
    """The data sets that its task asks for, besides the one that it opens on."""
    settings: dict[str, Value] = {}
    defaults: dict[str, Value] = {}
    """Settings that were left alone. As in a link, one counts only if its default has changed."""
    painting: CarriedPainting | None = None
    table: CarriedTable | None = None
    needs: NeededFile | None = None

    @cached_property
    def data(self) -> Dataset | None:
        """The rows that it carries."""
        carried = self.painting or self.table
        return carried.dataset() if carried else None

    @field_validator("settings", "defaults", mode="before")
    @classmethod
    def _check_settings(cls, settings: Any) -> Any:
        if not isinstance(settings, dict):
            return settings
        if len(settings) > MOST_SETTINGS:
            raise InputError(f"It has more than {MOST_SETTINGS} settings.")
        return {key: _setting(key, value) for key, value in settings.items()}

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        named = self.settings.get("data")
        if "data" in self.defaults:
            raise InputError("Its data belongs under [settings], not under [defaults].")
        if sum(each is not None for each in (named, self.painting, self.table, self.needs)) != 1:
            raise InputError(
                "It must have exactly one of: data under [settings], [painting], [table], [needs]."
            )
        known = [*GENERATORS, *CATALOGUE]
        for name in (named, *(each for each in self.other_data if each != PAINTED)):
            if name is not None and name not in known:
                raise InputError(
                    f"There is no data set {quoted([str(name)])}. Choose from {', '.join(known)}."
                )
        return self


def _setting(key: str, value: object) -> Value:
    """A value as a link has it: a switch is 0 or 1, and a list has commas."""
    if key in RESERVED:
        raise InputError(f"A lesson cannot set {key!r}.")
    if key in (*LONGEST, "other_data"):
        raise InputError(f"Its {key!r} is among the settings. Move it above the first [heading].")
    if isinstance(value, list) and all(isinstance(each, Value) for each in value):
        value = ",".join(map(str, value))
    if not isinstance(value, Value):
        raise InputError(
            f"The setting {quoted([key])} must be a number, text or a list. A key with a dot needs "
            'quotes, as in "data.x" = 2.'
        )
    if max(len(key), len(str(value))) > LONGEST_TEXT:
        raise InputError(f"The setting {quoted([key])} has over {LONGEST_TEXT} characters.")
    return int(value) if isinstance(value, bool) else value


def _csv(frame: pd.DataFrame) -> str:
    return frame.to_csv(index=False, lineterminator="\n")


def _cells(text: str) -> pd.DataFrame:
    """The first line is the header and every other is a row, so nothing is guessed."""
    rows = list(split_rows(StringIO(without_padding(f"{text}\n", ",")), ","))
    if not rows:
        raise InputError("It has no rows.")
    names, *others = (row.cells for row in rows)
    if uneven := next((row for row in rows if len(row.cells) != len(names)), None):
        raise InputError(f"Line {uneven.line} of its rows does not have {len(names)} cells.")
    check_shape(len(others), len(names))
    return cells_from_rows(others, names)


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"It takes {math.ceil(10 * size / 2**20) / 10:,} MB, and a lesson may take at most "
            f"{MOST_MEGABYTES} MB."
        )


def make_lesson(**fields: Any) -> Lesson:
    """A lesson, or an `InputError` that names the first field at fault."""
    try:
        return Lesson.model_validate(fields)
    except ValidationError as error:
        # A misspelt field is also a missing one, and its spelling says more.
        fault = min(error.errors(), key=lambda each: each["type"] == "missing")
    if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
        raise cause
    field = quoted([".".join(map(str, fault["loc"]))])
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        raise InputError(f"A lesson has no field {field}.")
    if fault["type"] in ("missing", "string_too_short"):
        raise InputError(f"Its {field} is missing.")
    raise InputError(f"Its {field} is not valid. {fault['msg']}.")


def read_lesson(content: bytes) -> Lesson:
    """Raises `InputError`, with a sentence about "it", for anything but a whole lesson."""
    check_size(len(content))
    try:
        fields = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeError as error:
        raise InputError("It is not UTF-8 text. If it is a lesson, save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid TOML: {error}.") from error
    version = fields.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"It is in version {version} of the format, and this overlapcore reads version "
            f"{VERSION}. Upgrade overlapcore."
        )
    if version != VERSION:
        raise InputError(f"A lesson starts with the line version = {VERSION}.")
    lesson = make_lesson(**fields)
    _ = lesson.data  # Damaged rows are reported now, not in front of a class.
    return lesson


def write_lesson(lesson: Lesson) -> bytes:
    fields = {"version": VERSION} | lesson.model_dump(exclude_defaults=True)
    content = tomli_w.dumps(fields, multiline_strings=True).encode()
    check_size(len(content))
    return content
