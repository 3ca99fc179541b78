"""Checks of the X, y and groups that a user passes as scikit-learn takes them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from overlapcore.errors import InputError
from overlapcore.text import counted, quoted


def count_rows(X: Any) -> int:
    """Once X is known to be a table."""
    if isinstance(X, str) or not (hasattr(X, "shape") or hasattr(X, "__len__")):
        raise InputError(
            f"X must be a table of features, not {X!r}. To read a file, use load_dataset."
        )
    if isinstance(X, pd.DataFrame) and not (names := X.columns.map(str)).is_unique:
        repeated = quoted(names[names.duplicated()].unique())
        raise InputError(f"X has several columns named {repeated}. Give each a name of its own.")
    return X.shape[0] if hasattr(X, "shape") else len(X)


def checked_labels(y: ArrayLike | None, n_rows: int) -> pd.Series:
    if n_rows == 0:
        raise InputError("X has no rows.")
    if y is None:
        raise InputError("y is missing. Give each row's class, or a Dataset in place of X.")
    labels = per_row(y, "y", n_rows).rename(getattr(y, "name", None) or "y")
    if labels.dtype == object:
        raise InputError("y mixes types of label, such as text and numbers. Use one type.")
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        raise InputError("y is continuous. Give classes, or cut it into ranges first.")
    return labels


def per_row(values: ArrayLike, name: str, n_rows: int) -> pd.Series:
    """One value for each row, by position, as scikit-learn matches them."""
    array = np.asarray(values, dtype=object if isinstance(values, list) else None)
    if array.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"{name} has shape {array.shape}, but X has {n_rows:,} rows.")
    series = pd.Series(array.ravel()).infer_objects()
    if series.hasnans:
        raise InputError(f"{name} is missing in {counted(series.isna().sum(), 'row')}.")
    return series


def order_notices(X: Any, y: Any) -> tuple[str, ...]:
    """No error, since labels that were put in X's order by hand may have a new index."""
    if not all(isinstance(each, pd.DataFrame | pd.Series) for each in (X, y)):
        return ()
    if X.index.equals(y.index) or not X.index.isin(y.index).all():
        return ()
    return (
        "X and y have the same index in different orders, and their rows are matched by position. "
        "If only one was sorted or shuffled, the labels are on the wrong rows: use y.loc[X.index].",
    )
