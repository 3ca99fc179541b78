"""From a table of text to a `Dataset`: infers the label, the classes and each column's role."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from overlapcore.data.columns import FEWEST_BLANKS, MOST_LEVELS
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import PAINTED
from overlapcore.data.preprocess import preprocessing_notes
from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.io.groups_and_times import read_groups, read_times
from overlapcore.io.labels import read_classes, regroup, suggest_label
from overlapcore.io.limits import MAX_ENCODED_COLUMNS, check_encoded
from overlapcore.io.numerals import NumberReader
from overlapcore.io.relations import Relations, judge_columns
from overlapcore.io.roles import Column, Role, read_columns
from overlapcore.io.table import Table
from overlapcore.notices import Notice, Option
from overlapcore.text import counted, listed, quoted


def infer_dataset(table: Table, source: Source) -> Dataset:
    """Follow the source's options, and work out what they leave open."""
    table, options = table.without_empty_parts(), source.options
    if table.cells.empty:
        raise InputError("The file has no rows of data.")
    if table.cells.shape[1] == 1:
        raise InputError(
            "The file has only one column, and a label and a feature are needed. If its lines "
            "hold several cells, set the delimiter",
            Option("delimiter"),
            ".",
        )
    label, sure = choose_label(table, options)
    notices: list[str] = []
    if not sure:
        notices.append(Notice(f"The label column was taken to be {label!r}", Option("label"), "."))
    roles = chosen_roles(table, options)
    if roles.get(label) in ("group", "time"):
        raise InputError(
            f"Column {label!r} is the label, so it cannot be the {roles[label]} column too. Choose "
            "another for one of them",
            Option("label"),
            Option(roles[label]),
            ".",
        )
    y, about_labels = read_classes(table.cells[label], table.declared.get(label, ()))
    y, positive, about_classes = regroup(y, options)
    notices += about_labels + about_classes

    cells = table.cells if len(y) == len(table.cells) else table.cells.loc[y.index]
    if source.kind == "catalogue":  # published results use every column, constant or not
        for name in cells.columns.drop(table.label):
            roles.setdefault(name, "numeric")
    reader = NumberReader(table, options.decimal)
    others = (column for name, column in cells.items() if name != label)
    columns = read_columns(others, roles, table, reader)
    # By position, since numbers have no index.
    features = {
        n: getattr(c.values, "array", c.values) for n, c in columns.items() if c.values is not None
    }
    X = pd.DataFrame(features, y.index)
    found = Relations()
    # A painting's file must give the scores that its page gave.
    kind = "generated" if source.name == PAINTED.name else source.kind
    if kind in ("file", "memory"):
        found = judge_columns(cells, X, _ignored(columns), y, roles, reader)
    columns |= {name: Column(reason=reason) for name, reason in found.reasons.items()}

    X = X.drop(columns=list(found.reasons), errors="ignore")
    about_columns = _check_features(X, columns, roles)
    given = {role: cells[name] for name, role in roles.items() if name != label}
    if "group" in given and found.groups is None:
        found.groups = read_groups(given["group"])
    return Dataset(
        X,
        y,
        source,
        positive,
        table.cells,
        _ignored(columns),
        (*table.notices, *notices, *found.notices, *about_columns),
        groups=found.groups,
        times=read_times(given["time"], reader) if "time" in given else found.times,
        related=found.related,
        read_as=kind,
    )


def check_first_rows(head: Table, options: ReadOptions) -> None:
    """Refuse a file whose first rows already show too many features, without reading the rest."""
    roles, reader = chosen_roles(head, options), NumberReader(head, ".")
    columns = read_columns((head.cells[name] for name in head.cells), roles, head, reader).values()
    features = sum(column.values is not None for column in columns) - 1  # one is the label
    if features > MAX_ENCODED_COLUMNS:
        raise InputError(
            f"The file has {features:,} columns of features, and the limit is "
            f"{MAX_ENCODED_COLUMNS:,}. Keep fewer columns, or ignore some",
            Option("ignore"),
            ".",
        )


def choose_label(table: Table, options: ReadOptions) -> tuple[str, bool]:
    """The label column, and whether it is more than a guess."""
    if options.label is not None:
        return table.column(options.label), True
    roles = chosen_roles(table, options)
    if not 0 < len(roles) < table.cells.shape[1]:
        return suggest_label(table)
    with suppress(InputError):  # the roles may settle the doubt
        label, sure = suggest_label(table)
        if label not in roles or (sure and roles[label] in ("group", "time")):
            return label, sure
    return suggest_label(replace(table, cells=table.cells.drop(columns=list(roles)), label=None))


def _ignored(columns: dict[str, Column]) -> dict[str, str]:
    return {name: column.reason for name, column in columns.items() if column.values is None}


def _check_features(
    X: pd.DataFrame, columns: dict[str, Column], roles: dict[str, Role]
) -> list[str]:
    """Refuse a table that models cannot take, and say how they will take this one."""
    notices = [notice for column in columns.values() for notice in column.notices]
    ignored, blanks = _ignored(columns), X.isna().sum()
    for name in X.columns[blanks == len(X)]:
        raise InputError(f"Column {name!r} has no {roles[name]} value. Give it another role.")
    if X.empty:
        raise InputError(
            f"No column is usable as a feature: {_reasons(ignored)}. Give one a role",
            Option("numeric"),
            Option("category"),
            ".",
        )
    if unused := {name: why for name, why in ignored.items() if why not in ("group", "time")}:
        notices.append(f"Ignored {counted(len(unused), 'column')}: {_reasons(unused)}.")
    widths = {name: min(columns[name].levels, MOST_LEVELS) or 1 for name in X.columns.tolist()}
    check_encoded(len(X), widths)
    if gaps := int(blanks.sum()):
        notices.append(
            f"{counted(gaps, 'missing cell')} will be filled from the training rows, with the "
            f"column's median or commonest category. If a column has {FEWEST_BLANKS} or more, "
            "models also see where they are."
        )
    few_levels = [name for name in widths if 0 < columns[name].levels <= MOST_LEVELS]
    return notices + preprocessing_notes(X.drop(columns=few_levels))


def _reasons(ignored: dict[str, str]) -> str:
    return listed(f"{quoted([name])} ({reason})" for name, reason in ignored.items())


def chosen_roles(table: Table, options: ReadOptions) -> dict[str, Role]:
    """The roles that the user gave, by column."""
    chosen: dict[Role, tuple[str, ...]] = {
        "numeric": options.numeric,
        "category": options.category,
        "group": () if options.group is None else (options.group,),
        "time": () if options.time is None else (options.time,),
        "ignore": options.ignore,
    }
    roles: dict[str, Role] = {}
    for role, names in chosen.items():
        for name in map(table.column, names):
            if roles.setdefault(name, role) != role:
                raise InputError(f"Column {name!r} was given two roles: {roles[name]} and {role}.")
    return roles
