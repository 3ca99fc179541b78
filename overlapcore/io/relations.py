"""Puts a table's columns to the check for leaks: a group, a time or a row number is no feature."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from overlapcore.arrays import Floats, Labels
from overlapcore.data.leaks import ROW_NUMBER, row_numbers
from overlapcore.data.likeness import Likeness, rows_to_measure
from overlapcore.data.names import named_like_identifier
from overlapcore.data.related import Grouping, find_grouping, follows_time
from overlapcore.errors import InputError
from overlapcore.io.cells import NO_NUMBER
from overlapcore.io.groups_and_times import guess_times, read_groups, read_keys
from overlapcore.io.numerals import NumberReader
from overlapcore.io.roles import Role
from overlapcore.notices import Notice, Option
from overlapcore.text import counted

_UNUSED = ("ID", "free text", "by choice")


@dataclass
class Relations:
    """What was found. `reasons` says why each column that it names is no feature."""

    reasons: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    groups: Labels | None = None
    related: str = ""
    times: Floats | None = None


def judge_columns(
    cells: pd.DataFrame,
    X: pd.DataFrame,
    ignored: Mapping[str, str],
    y: pd.Series,
    roles: Mapping[str, Role],
    reader: NumberReader,
) -> Relations:
    """Measure what the user's `roles` leave open. `ignored` has the reasons found so far."""
    rows, found = rows_to_measure(len(y)), Relations()
    features, labels = X.iloc[rows], y.iloc[rows].to_numpy()
    serials = [name for name in row_numbers(features, labels) if name not in roles]
    found.reasons = dict.fromkeys(serials, ROW_NUMBER)
    found.notices += map(_about_row_number, serials)
    features = features.drop(columns=serials)
    if features.empty:
        return found

    unused = [name for name, reason in ignored.items() if reason in _UNUSED]
    written = cells[unused].iloc[rows]
    candidates = written.mask(written.isin(NO_NUMBER)).join(features) if unused else features
    spare = [name for name in unused if ignored[name] == "ID"]
    likeness = Likeness(features, labels)
    grouping = find_grouping(likeness, candidates, spare)
    named = next((name for name, role in roles.items() if role == "group"), None)
    if grouping and roles.get(grouping.column) == "ignore" and not named:
        found.notices.append(_about_ignored(grouping.column))
    if grouping and grouping.for_blanks and grouping.column in roles:
        grouping = grouping.for_blanks
    if grouping and not grouping.unclear and named and cells[named].isin(NO_NUMBER).any():
        both = Grouping(named, for_blanks=grouping)
        found.groups, found.related = _numbered(cells, both), both.describe()
    if grouping and grouping.column not in roles and list(features) != [grouping.column]:
        name = grouping.column
        if not named:
            found.groups = _groups(cells, grouping, found.notices)
            found.related = grouping.describe()
            if not grouping.measured:
                found.reasons[name] = "group"
        elif named_like_identifier(name):
            found.reasons[name] = "ID"
        likeness = Likeness(features.drop(columns=list(found.reasons), errors="ignore"), labels)

    dates = [name for name, reason in ignored.items() if reason == "date"]
    if dates and "time" not in roles.values():
        groups = None if found.groups is None else found.groups[rows]
        if named and groups is None:
            groups = read_groups(cells[named].iloc[rows])
        for name in dates:
            times = guess_times(cells[name].iloc[rows], reader)
            if times is None or not follows_time(likeness, name, times, groups):
                continue
            found.times = guess_times(cells[name], reader)
            if found.times is not None:
                found.reasons[name] = "time"
                found.notices.append(_about_time(name))
                break
    return found


def _numbered(cells: pd.DataFrame, grouping: Grouping) -> Labels:
    return grouping.groups(lambda each: read_keys(cells[each.column], each))


def _groups(cells: pd.DataFrame, grouping: Grouping, notices: list[str]) -> Labels:
    name, other = grouping.column, grouping.for_blanks
    a_role = Notice("give it that role", Option("category"), Option("numeric"))
    if grouping.unclear:
        raise InputError(grouping.question(Notice("make it the group", Option("group")), a_role))
    groups, is_written = _numbered(cells, grouping), ~cells[name].isin(NO_NUMBER).to_numpy()
    role = Notice(", and it is not a feature. If it is one, ", a_role)
    if grouping.measured:
        role = Notice(
            ". It may be a measurement, so it stays a feature. If it is only an ID, make it the "
            "group",
            Option("group"),
        )
    notices.append(
        Notice(
            "Column" if grouping.words is None else "The repeating part of column",
            f" {name!r} was taken for the group, with {len(pd.unique(groups[is_written])):,} "
            f"values in {counted(is_written.sum(), 'row')}. Rows that share a value are alike, so "
            "by default they stay in one fold",
            role,
            ".",
            f" Where it is blank, folds keep together {other.describe()}." if other else "",
        )
    )
    return groups


def _about_row_number(name: str) -> Notice:
    return Notice(
        f"Column {name!r} was taken for row numbers, because its values lie close and hardly ever "
        "repeat. If it is a measurement, make it numeric",
        Option("numeric"),
        ".",
    )


def _about_ignored(name: str) -> Notice:
    return Notice(
        f"Column {name!r} is ignored, so rows that share its value may now be split between "
        "training and testing. To keep them together, make it the group",
        Option("group"),
        ".",
    )


def _about_time(name: str) -> Notice:
    return Notice(
        f"Column {name!r} was taken for the time, because rows near in time are alike. By default, "
        "rows are tested only by models of earlier rows. If it is not their time, ignore it",
        Option("ignore"),
        ".",
    )
