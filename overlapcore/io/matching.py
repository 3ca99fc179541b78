"""A second file, read with the roles that a training table's columns were given."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import pandas as pd

from overlapcore.data.columns import BLANK
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.cells import NO_CATEGORY, Written, rewrite
from overlapcore.io.numerals import NumberReader, are_percentages, decimal_marks, mark_to_write
from overlapcore.io.roles import FILLED, blank_or_filled, numeric_column
from overlapcore.io.shift import describe_shift
from overlapcore.io.table import Table, column_names
from overlapcore.notices import Notice, Option, Private
from overlapcore.text import counted, find_name, fold, quoted, spell

Reader = Callable[[ReadOptions, Collection[str]], Table]


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows to predict: their features as the training table has them, and their cells as read."""

    X: pd.DataFrame
    original: pd.DataFrame
    notices: tuple[str, ...]
    decimal: str = "."
    """The decimal mark with which to write them back."""
    shift: str = ""
    """A notice, if they are unlike the training rows."""


def for_matching(training: Dataset) -> Dataset:
    """All that `read_new_rows` needs, for a model to keep: no IDs, groups or other unused cells."""
    X = pd.DataFrame(training.X if isinstance(training.X, pd.DataFrame) else None)
    y, original = training.y.copy(), training.original
    X.attrs = y.attrs = {}
    if original is not None:
        original = original.assign(**{name: "" for name in original if name not in training.X})
    return replace(training, X=X, y=y, original=original, groups=None, times=None, notices=())


def read_new_rows(training: Dataset, read: Reader, options: ReadOptions) -> NewRows:
    """Match a file's columns to the training table's, by name. Every row is kept, even if blank.

    `read` is `read_path` or `read_table`, with the file already given.
    """
    table = _read_like(training, read, options)
    if table.cells.empty:
        raise InputError("The file to predict has no rows of data.")
    likely = _decimal_mark(training)
    reader = NumberReader(table, options.decimal, likely)
    features, notices = {}, list(table.notices)
    for name, cells in _find_columns(training, table).items():
        known = training.X[name]
        if pd.api.types.is_numeric_dtype(known):
            values = _numbers(cells, reader, notices)
            features[name] = _on_training_scale(values, cells, training, name, notices)
        else:
            features[name] = _categories(cells, training, name, notices)
    X = pd.DataFrame(features)
    if blank := int(X.isna().all(axis="columns").sum()):
        notices.append(
            f"No feature has a value in {counted(blank, 'row')}, so the predictions there say "
            "little."
        )
    elif gaps := int(X.isna().sum().sum()):
        columns = quoted(X.columns[X.isna().any()], 3)
        notices.append(
            f"Treated {counted(gaps, 'missing cell')} as in the training rows, in {columns}."
        )
    default = options.decimal or ("." if table.delimiter == "," else likely)
    decimal = mark_to_write(table.cells, default)
    return NewRows(X, table.cells, tuple(notices), decimal, describe_shift(training.X, X))


def _read_like(training: Dataset, read: Reader, options: ReadOptions) -> Table:
    features = list(training.X)
    names = list(training.X if training.original is None else training.original)
    if names != column_names([""] * len(names)):
        return read(options, features).without_empty_columns()
    # The training file had no header. Assume the same here: a few rows are too few to detect one.
    table = read(replace(options, header=options.header or 0), features)
    if options.header is None and table.cells.head(1).isin(names).any(axis=None):
        table = read(options, features)
    return table if table.has_header else _named_by_position(table, names, training.label)


def _named_by_position(table: Table, names: list[str], label: str) -> Table:
    cells = table.cells
    while cells.shape[1] > len(names) and (cells.iloc[:, -1] == "").all():
        cells = cells.iloc[:, :-1]
    if cells.shape[1] == len(names) - 1:
        names = [name for name in names if name != label]
    # A delimiter at the end of each line could hide that a leading label column is missing.
    shifted = label in names[:-1] and (cells.iloc[:, -1] == "").all()
    if cells.shape[1] != len(names) or (shifted and (cells[label] != "").any()):
        raise InputError(
            f"The file to predict has no header, and it is unclear how its {cells.shape[1]} "
            f"columns match the training file's {len(names)}. Give it a header that names them "
            "column 1, column 2, … as in the training file."
        )
    typed = tuple(new for new, old in zip(names, cells, strict=True) if old in table.typed)
    return replace(table, cells=cells.set_axis(names, axis="columns"), typed=typed)


def _find_columns(training: Dataset, table: Table) -> dict[str, pd.Series]:
    # A name that exactly matches another training column is never taken for a misspelling.
    taken = set(training.X) | set(training.ignored) | {training.label}
    spare = [name for name in table.cells if name not in taken]
    found = {name: name if name in table.cells else find_name(name, spare) for name in training.X}
    absent = [name for name, match in found.items() if match is None]
    if absent and not (table.sparse and all(name.startswith("column ") for name in absent)):
        advice = Notice(" If a line names them, set the header", Option("header"), ".")
        if table.has_header:
            advice = Notice(" To do without a column, ignore it in training", Option("ignore"), ".")
        raise InputError(
            f"The file to predict lacks {counted(len(absent), 'column')} that the model uses: "
            f"{quoted(absent)}. Its columns are {quoted(table.cells)}.",
            advice,
        )
    zeros = pd.Series("0", index=table.cells.index)
    return {name: zeros if match is None else table.cells[match] for name, match in found.items()}


def _decimal_mark(training: Dataset) -> str | None:
    if training.source.options.decimal or training.original is None:
        return training.source.options.decimal
    marks = decimal_marks(training.original[name].head(1000) for name in training.X)
    return marks.pop() if len(marks) == 1 else None


def _numbers(cells: pd.Series, reader: NumberReader, notices: list[str]) -> pd.Series:
    numbers = reader.read(Written(cells))
    if len(numbers.unreadable) > numbers.count:
        raise InputError(
            f"Column {cells.name!r} held numbers in the training data, but the file to predict "
            "has ",
            Private(quoted(numbers.unreadable.unique(), 3)),
            " there.",
        )
    notices += numeric_column(numbers).notices
    return pd.Series(numbers.values, cells.index, name=cells.name)


def _on_training_scale(
    values: pd.Series, cells: pd.Series, training: Dataset, name: str, notices: list[str]
) -> pd.Series:
    """Rescale percentages if only one of the two files writes the % sign, so that 40 is 40%."""
    if training.original is None:
        return values
    known = training.X[name]
    then, now = (c.str.contains("%", regex=False).any() for c in (training.original[name], cells))
    if then and not now and are_percentages(values, known):
        values = values / 100
    elif now and not then and are_percentages(known, values):
        values = values * 100
    else:
        return values
    notices.append(
        f"Column {cells.name!r} has % signs in only one of the files, so 40 and 40% were taken to "
        "be the same."
    )
    return values


def _categories(cells: pd.Series, training: Dataset, name: str, notices: list[str]) -> pd.Series:
    """Each cell as the category that it was, or would have been, in the training table."""
    known = training.X[name].dropna()
    levels = set(known.unique())
    if levels == {BLANK, FILLED}:
        return blank_or_filled(cells)
    exact = {level: level for level in levels}
    if BLANK in levels:
        exact |= dict.fromkeys(NO_CATEGORY, BLANK)
    if training.original is not None:
        written = training.original[name][known.index].drop_duplicates()
        exact |= dict(zip(written, known[written.index], strict=True))
    # Where training tells Aa from AA, or 8 from 08, that kind of difference matters.
    keys = (spell, _unpadded, fold, lambda cell: _unpadded(fold(cell)))
    indexes = [(key, {key(level): level for level in levels}) for key in keys]
    indexes = [(key, index) for key, index in indexes if len(index) == len(levels)]

    def level_of(cell: str) -> str | None:
        if cell in exact or cell in NO_CATEGORY:
            return exact.get(cell)
        return next((index[key(cell)] for key, index in indexes if key(cell) in index), cell)

    values = rewrite(cells, level_of)
    unseen = values[values.notna() & ~values.isin(levels)]
    if len(unseen):
        notices.append(
            Notice(
                f"In column {cells.name!r}, ",
                Private(quoted(unseen.unique(), 3)),
                f" never occurred in training ({counted(len(unseen), 'row')}), and counts as none "
                "of the known categories.",
            )
        )
    return values


def _unpadded(cell: str) -> str:
    """A code without the leading zeros that a spreadsheet drops."""
    return spell(re.sub(r"^0+(?=\d+$)", "", cell))
