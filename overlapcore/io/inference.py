"""From a table of text to a `Dataset`: infers the label, the classes and each column's role."""

from dataclasses import replace

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.io.labels import choose_positive, read_classes, regroup, suggest_label
from overlapcore.io.limits import check_encoded
from overlapcore.io.numerals import NumberReader
from overlapcore.io.roles import Role, read_column
from overlapcore.io.table import Table
from overlapcore.text import counted, quoted


def infer_dataset(table: Table, source: Source) -> Dataset:
    """Follow the source's options, and work out what they leave open."""
    table, options = table.without_empty_parts(), source.options
    if table.cells.empty:
        raise InputError("The file has no rows of data.")
    if table.cells.shape[1] == 1:
        raise InputError(
            "The file has only one column, and a label and a feature are needed. If its lines "
            "hold several cells, set the delimiter (--delimiter)."
        )
    label, notices = _choose_label(table, options)
    y, about_labels = read_classes(table.cells[label])
    y, about_classes = regroup(y, options)
    positive = choose_positive(y, options.positive)
    X, ignored, about_columns = _read_features(table, y, source)
    notices += [*about_labels, *about_classes, *about_columns]
    return Dataset(X, y, source, positive, table.cells, ignored, (*table.notices, *notices))


def _choose_label(table: Table, options: ReadOptions) -> tuple[str, list[str]]:
    if options.label is not None:
        return table.column(options.label), []
    label, sure = suggest_label(table)
    roles = chosen_roles(table, options)
    if label in roles and len(roles) < table.cells.shape[1]:  # so the user meant another
        rest = replace(table, cells=table.cells.drop(columns=list(roles)), label=None)
        label, sure = suggest_label(rest)
    return label, [] if sure else [f"The label column was taken to be {label!r} (--label)."]


def _read_features(
    table: Table, y: pd.Series, source: Source
) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    roles = chosen_roles(table, source.options)
    if source.kind == "catalogue":  # published results use every column, constant or not
        for name in table.cells.columns.drop(table.label):
            roles.setdefault(name, "numeric")
    reader = NumberReader(table, source.options.decimal)
    features, ignored = {}, {}
    notices: list[str] = []
    for name in table.cells.columns.drop(y.name):
        cells = table.cells[name] if len(y) == len(table.cells) else table.cells[name][y.index]
        column = read_column(cells, roles.get(name), table, reader)
        notices += column.notices
        if column.values is None:
            ignored[name] = column.reason
        elif column.values.isna().all():
            raise InputError(f"Column {name!r} has no {roles[name]} value. Give it another role.")
        else:
            features[name] = column.values
    reasons = _reasons(ignored)
    if not features:
        raise InputError(
            f"No column is usable as a feature: {reasons}. Give one a role (--numeric, --category)."
        )
    if ignored:
        notices.append(f"Ignored {counted(len(ignored), 'column')}: {reasons}.")
    widths = {name: 1 if x.dtype == float else x.nunique() for name, x in features.items()}
    check_encoded(len(y), widths)
    X = pd.DataFrame(features)
    if gaps := int(X.isna().sum().sum()):
        notices.append(
            f"{counted(gaps, 'missing cell')} will be filled from the training rows, with the "
            "column's median or commonest category."
        )
    return X, ignored, notices


def _reasons(ignored: dict[str, str], most: int = 8) -> str:
    listed = [f"{quoted([name])} ({reason})" for name, reason in ignored.items()]
    return ", ".join(listed[:most]) + (" and more" if listed[most:] else "")


def chosen_roles(table: Table, options: ReadOptions) -> dict[str, Role]:
    """The roles that the user gave, by column."""
    chosen: dict[Role, tuple[str, ...]] = {
        "numeric": options.numeric,
        "category": options.category,
        "ignore": options.ignore,
    }
    roles: dict[str, Role] = {}
    for role, names in chosen.items():
        for name in map(table.column, names):
            if roles.setdefault(name, role) != role:
                raise InputError(f"Column {name!r} was given two roles: {roles[name]} and {role}.")
    return roles
