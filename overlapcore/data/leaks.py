"""The check that comes before any score: it finds what would make the score too good.

The reader judges a file's columns as it gives them roles. `check` does the rest.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from overlapcore.arrays import Labels
from overlapcore.data.columns import (
    as_frame,
    float_columns,
    numeric_values,
    typed_frame,
    with_constants,
    with_gaps_blank,
)
from overlapcore.data.duplicates import group_duplicates, joined_groups
from overlapcore.data.likeness import Likeness, rows_to_measure
from overlapcore.data.oversampled import continuous_columns, find_oversampled
from overlapcore.data.related import (
    Grouping,
    are_serial,
    find_grouping,
    find_runs,
    follows_time,
    tells_label,
)
from overlapcore.data.splitting import cut_folds, groups_by_class
from overlapcore.notices import Notice, Option
from overlapcore.text import counted, quoted

RUNS = "runs of consecutive rows, which are alike"
ROW_NUMBER = "row number"

_FEWEST_ROWS = 30
_FEWEST_RUNS_OF_A_CLASS = 2
_GIVE_A_ROLE = Notice(
    "read the table with load_dataset, and give it that role", Option("category"), Option("numeric")
)


def check(data: Any) -> Any:
    """`Dataset.grouped`: the same rows, with their groups and times, and the made ones marked."""
    is_bare = data.read_as is None and data.source.kind == "memory"
    # Generated and painted rows have no such faults, and come anew with every frame.
    is_read = data.read_as not in (None, "generated")
    if (is_bare or is_read) and len(data.y) >= _FEWEST_ROWS and _is_dense_table(data.X):
        if is_bare:
            data = _with_columns_judged(data)
        data = _with_rows_judged(data, is_named_set=data.read_as == "catalogue")
    return with_duplicates_grouped(data)


def with_duplicates_grouped(data: Any) -> Any:
    groups, copies = group_duplicates(data.X, data.labels, data.groups), data.copies or 0
    if groups is None:
        return replace(data, copies=copies)
    before = len(data.y) if data.groups is None else len(pd.unique(data.groups))
    return replace(data, groups=groups, copies=copies + before - len(pd.unique(groups)))


def _is_dense_table(X: Any) -> bool:
    return not sparse.issparse(X) and np.ndim(X[:1]) == 2 and np.shape(X[:1])[1] > 0


def _with_columns_judged(data: Any) -> Any:
    """For a bare X. Its columns stay in place, since the user's pipeline may count on that."""
    table, rows = as_frame(data.X), rows_to_measure(len(data.y))
    sample, y = typed_frame(table.iloc[rows]), data.labels[rows]
    if sample.shape[1] < 2:
        return data
    place = sample.columns.get_loc
    dates = sample.columns[[kind.kind == "M" for kind in table.dtypes]]
    ignored = dict.fromkeys(row_numbers(sample.drop(columns=dates), y), ROW_NUMBER)
    features = sample.drop(columns=list(ignored))

    def read_keys(grouping: Grouping) -> pd.Series:
        column = typed_frame(table.iloc[:, [place(grouping.column)]])
        return grouping.keys(with_gaps_blank(column).iloc[:, 0])

    if data.groups is None:
        found = find_grouping(Likeness(features, y), features.drop(columns=dates))
        if found and found.unclear:
            data = replace(data, question=found.question("pass it as groups=", _GIVE_A_ROLE))
        elif found and features.shape[1] > 1:
            data = replace(data, groups=found.groups(read_keys), related=found.describe())
            if not found.measured:
                ignored[found.column], features = "group", features.drop(columns=found.column)
    for name in dates if data.times is None else ():
        times = numeric_values(table, [table.columns[place(name)]])[:, 0]
        groups = None if data.groups is None else pd.factorize(data.groups[rows])[0]
        if np.isnan(times).any():
            continue
        if follows_time(Likeness(features, y), name, times[rows], groups):
            data = replace(data, times=times)
            break
    if not ignored:
        return data
    X = with_constants(table, map(place, ignored))
    blanked = Notice(
        f"Models see one constant in place of {quoted(ignored)}, which only identifies rows. To "
        "keep such a column as a feature, ",
        _GIVE_A_ROLE,
        ".",
    )
    X = X if isinstance(data.X, pd.DataFrame) else X.to_numpy()
    return replace(data, X=X, ignored={**data.ignored, **ignored}, notices=(*data.notices, blanked))


def row_numbers(features: pd.DataFrame, y: Labels) -> list[str]:
    """The serial numbers that tell the label, unless the table has nothing else."""
    is_float, numbers = float_columns(features)
    serial = (numbers == numbers.round()).all(axis=0)
    serial[serial] = are_serial(numbers[:, serial])
    columns = zip(features.columns[is_float][serial], numbers.T[serial], strict=True)
    found = [name for name, column in columns if tells_label(column, y)]
    return found if len(found) < features.shape[1] else []


def _with_rows_judged(data: Any, *, is_named_set: bool) -> Any:
    table, real = as_frame(data.X), np.arange(len(data.y))
    sample = typed_frame(table.iloc[rows_to_measure(len(real))])
    if not is_named_set and len(columns := continuous_columns(sample)) > 1:
        numbers = typed_frame(table.iloc[:, columns]).apply(pd.to_numeric, errors="coerce")
        made = find_oversampled(numbers.to_numpy(dtype=float), pd.factorize(data.y)[0])
        if made.any():
            left_out = (
                f"Left out: {counted(made.sum(), 'row')} made by oversampling, each exactly "
                "between two others of its class"
            )
            data = replace(data, made=made, findings=(*data.findings, left_out))
            real = real[~made]
    # A user's groups are final. So are those of a column, unless it leaves most rows single.
    is_open = data.groups is None or (data.related and 2 * len(pd.unique(data.groups)) > len(real))
    if data.times is not None or not is_open:
        return data
    rows = real[rows_to_measure(len(real))]
    cuts = find_runs(Likeness(typed_frame(table.iloc[rows]), data.labels[rows]))
    if cuts is None:
        return data
    runs = np.searchsorted(rows[cuts], np.arange(len(data.y)), side="right")
    if data.groups is not None:
        runs = joined_groups(runs, pd.factorize(data.groups)[0], np.ones(len(runs), dtype=bool))
    if np.sort(groups_by_class(data.labels[real], runs[real]))[-2:].min() < _FEWEST_RUNS_OF_A_CLASS:
        return data
    if is_named_set:
        return replace(data, notices=(*data.notices, _both_figures(data, runs)))
    return replace(data, groups=runs, related=RUNS)


def _both_figures(data: Any, runs: Labels) -> str:
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    shuffled, in_runs = (
        cross_val_score(model, data.X, data.labels, cv=folds, scoring="f1_macro").mean()
        for folds in (cut_folds(data.labels, each, 5, 0, every_class=True) for each in (None, runs))
    )
    return (
        "Consecutive rows of this set are alike, so the shuffled folds of the literature, used "
        f"here, flatter it. 5-NN's macro-F1 is {shuffled:.2f} on them, and {in_runs:.2f} on folds "
        "that keep runs of rows together."
    )
