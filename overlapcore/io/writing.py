"""Tables written so that a spreadsheet shows users' text as text."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# No \s or \d: with those, pandas leaves Arrow's regular expressions for Python's far slower ones.
_FORMULA = r"[ \n]*[=+\-@\t\r]"
_NUMBER_OR_SIGN = r" *[+-](?:[0-9.,]+(?:[eE][+-]?[0-9]+)?)? *"


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV without the index. A cell that would run as a formula gets a leading apostrophe.

    Excel needs a byte-order mark to read anything but ASCII, so those files carry one.
    """
    safe = table.apply(_escape_formulas)
    safe.columns = pd.Index(_escape_formulas(pd.Series(table.columns.astype(str))))
    text = safe.to_csv(index=False, lineterminator="\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def without_apostrophes(cells: pa.Array) -> pa.Array:
    """Remove the apostrophes that `to_csv`, or another program, put before formula-like cells."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1")


def _escape_formulas(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    text = column.astype("str")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER_OR_SIGN), "'" + text)
