"""An uploaded file, and the choices of how to read it. Nothing here calls Streamlit."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar
from uuid import uuid4

import pandas as pd

from overlapcore.dashboard.core.state.store import memory_of
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.io.inference import choose_label, chosen_roles, infer_dataset
from overlapcore.io.labels import read_classes
from overlapcore.io.readers.files import read_table
from overlapcore.io.readers.workbook import sheet_names
from overlapcore.io.table import Table
from overlapcore.text import counted

T = TypeVar("T")

AUTO = "auto"
"""In place of a role: the column's role is inferred."""
_LAYOUT = ("sheet", "encoding", "delimiter", "header")


def result_or_error(step: Callable[[], T]) -> T | InputError:
    """Return an `InputError` instead of raising it, so that the controls to fix it are drawn."""
    try:
        return step()
    except InputError as error:
        return InputError(error.notice)  # without the traceback, which holds on to the table


@dataclass(frozen=True, eq=False)
class Upload:
    """A file's bytes and how they are laid out. Its cells are read once."""

    name: str
    content: bytes
    layout: ReadOptions = field(default_factory=ReadOptions)
    id: str = field(default_factory=lambda: uuid4().hex)

    @cached_property
    def digest(self) -> str:
        """The same for the same file, so that its address works again after a new upload."""
        return hashlib.sha256(self.content).hexdigest()[:12]

    @cached_property
    def sheets(self) -> list[str]:
        names = result_or_error(lambda: sheet_names(self.content))
        return [] if isinstance(names, InputError) else names

    @cached_property
    def table(self) -> Table | InputError:
        return result_or_error(
            lambda: read_table(self.content, self.name, self.layout).without_empty_parts()
        )


@dataclass(frozen=True, eq=False)
class Draft:
    """An upload with the choices made so far. Each change gives a new draft."""

    upload: Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    chosen_on: "Draft | None" = None
    """The draft on which the choices were made, if the layout has changed since."""
    other_labels: Mapping[str | None, Mapping[str, Any]] = field(default_factory=dict)
    """For each label that has been left, the choices that leaving it dropped."""

    @classmethod
    def of(cls, name: str, content: bytes, options: ReadOptions) -> "Draft":
        layout = ReadOptions(**{option: getattr(options, option) for option in _LAYOUT})
        return cls(Upload(name, content, layout), options)

    @property
    def id(self) -> str:
        """The file's digest, then the options': a link's positions mean one reading of one file."""
        return f"{self.upload.digest}.{hashlib.sha256(repr(self.options).encode()).hexdigest()[:6]}"

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.upload.name, self.options.sheet)))

    @cached_property
    def nbytes(self) -> int:
        """The memory that it takes once it is read."""
        table, data = self.upload.table, self.dataset
        frames = [table.cells] if isinstance(table, Table) else []
        frames += [data.X, data.y.to_frame()] if isinstance(data, Dataset) else []
        size = len(self.upload.content) + memory_of(*frames)
        return size + (self.chosen_on.nbytes if self.chosen_on else 0)

    @cached_property
    def dataset(self) -> Dataset | InputError:
        table = self.upload.table
        if isinstance(table, InputError):
            return table
        return result_or_error(
            lambda: infer_dataset(table, Source("file", self.upload.name, options=self.options))
        )

    @cached_property
    def label(self) -> str | None:
        table = self.upload.table
        if self.options.label or isinstance(table, InputError) or table.cells.empty:
            return self.options.label
        suggested = result_or_error(lambda: choose_label(table, self.options)[0])
        return None if isinstance(suggested, InputError) else suggested

    @cached_property
    def labels(self) -> pd.Series | None:
        """Each row's class as the file has it. None if the label has no classes."""
        table, label = self.upload.table, self.label
        if isinstance(table, InputError) or label is None:
            return None
        declared = table.declared.get(label, ())
        y = result_or_error(lambda: read_classes(table.cells[label], declared)[0])
        return None if isinstance(y, InputError) else y

    @cached_property
    def classes(self) -> pd.DataFrame | None:
        """The classes in the file, and what becomes of each."""
        if (y := self.labels) is None:
            return None
        counts, merged = y.value_counts().sort_index(), dict(self.options.merge)
        return pd.DataFrame(
            {
                "class": counts.index,
                "rows": counts.to_numpy(),
                "use": [name not in self.options.leave_out for name in counts.index],
                "call it": [merged.get(name, name) for name in counts.index],
            }
        )

    def columns(self, table: Table) -> pd.DataFrame:
        """Each column but the label, with its role as far as that is known."""
        roles: dict[str, Any] = dict(chosen_roles(table, self.options))
        remarks: dict[str, str] = {}
        if isinstance(data := self.dataset, Dataset):
            remarks = dict(data.ignored)
            roles = dict.fromkeys(data.ignored, "ignore")
            for name, reason in data.ignored.items():
                if reason == "group" and data.groups is not None:
                    roles[name], remarks[name] = reason, counted(len(set(data.groups)), "group")
                elif reason == "time":
                    roles[name], remarks[name] = reason, "tested after training"
            for name in data.X:
                values, numeric = data.X[name], data.X[name].dtype == float
                roles[name] = "numeric" if numeric else "category"
                levels = "" if numeric else f"{values.nunique():,} categories"
                gaps = f"{values.isna().sum():,} missing" if values.hasnans else ""
                remarks[name] = ", ".join(filter(None, (levels, gaps)))
        names = [name for name in table.cells if name != self.label]
        return pd.DataFrame(
            {
                "column": names,
                "role": pd.array([roles.get(name, AUTO) for name in names], dtype="str"),
                "remark": [remarks.get(name, "") for name in names],
            }
        )

    def with_layout(self, **changes: Any) -> "Draft":
        """Keep every choice whose column or class is still there, even under a new spelling.

        The others come back with a layout that has them, unless a choice is made meanwhile.
        """
        earlier = self.chosen_on or self
        layout = {option: getattr(self.options, option) for option in (*_LAYOUT, "decimal")}
        options = ReadOptions(**layout | changes)
        if changes.keys() == {"decimal"}:
            return replace(self, options=replace(self.options, **changes))
        draft = Draft.of(self.upload.name, self.upload.content, options)
        draft = draft.with_options(**_column_choices(earlier, draft))
        draft = draft.with_options(**_class_choices(earlier, draft))
        return replace(draft, chosen_on=earlier, other_labels=self.other_labels)

    def with_options(self, **changes: Any) -> "Draft":
        return replace(self, options=replace(self.options, **changes), chosen_on=None)

    def with_label(self, label: str) -> "Draft":
        """The choices of classes belong to a label, and come back with it."""
        freed = [role for role in ("group", "time") if getattr(self.options, role) == label]
        dropped = {"positive": None, "merge": (), "leave_out": ()} | dict.fromkeys(freed)
        left = {option: getattr(self.options, option) for option in dropped}
        draft = replace(self, other_labels={**self.other_labels, self.label: left})
        return draft.with_options(label=label, **dropped | {**draft.other_labels.get(label, {})})

    def with_positive(self, name: str) -> "Draft":
        return self.with_options(positive=name)

    def with_roles(self, roles: Mapping[str, str]) -> "Draft":
        """Only one column is the group, and one the time: giving the role to another moves it."""
        changes: dict[str, Any] = {}
        for role in ("numeric", "category", "ignore"):
            kept = [name for name in getattr(self.options, role) if name not in roles]
            changes[role] = kept + [name for name in roles if roles[name] == role]
        for role in ("group", "time"):
            holder = getattr(self.options, role)
            given = [name for name in roles if roles[name] == role]
            changes[role] = given[-1] if given else None if holder in roles else holder
        return self.with_options(**changes)

    def with_classes(self, classes: pd.DataFrame) -> "Draft":
        """Follow an edited copy of `classes`. The positive class keeps that role when renamed."""
        old, new = classes["class"], classes["call it"].fillna("").str.strip()
        new, used = new.mask(new == "", old), classes["use"].astype(bool)
        positive, merged = self.options.positive, dict(self.options.merge)
        was = self.dataset.positive if isinstance(self.dataset, Dataset) else positive
        heirs = new[used & old.map(lambda name: merged.get(name, name) == was)].tolist()
        if positive is not None or heirs != [was] or (new[used] == was).sum() > 1:
            positive = was if was in heirs else next(iter(heirs), None)
        return self.with_options(
            merge=dict(zip(old[old != new], new[old != new], strict=True)),
            leave_out=old[~used].tolist(),
            positive=positive,
        )


def _column_choices(earlier: Draft, now: Draft) -> dict[str, Any]:
    old, new = earlier.upload.table, now.upload.table
    if isinstance(old, InputError) or isinstance(new, InputError):
        return {}
    names = {name: name for name in new.cells}
    if earlier.options.sheet == now.options.sheet and old.cells.shape[1] == len(names):
        names = dict(zip(old.cells, new.cells, strict=True)) | names
    choices: dict[str, Any] = {}
    for option in ("label", "group", "time"):
        choices[option] = names.get(getattr(earlier.options, option))
    for option in ("numeric", "category", "ignore"):
        choices[option] = [
            names[each] for each in getattr(earlier.options, option) if each in names
        ]
    return choices


def _class_choices(earlier: Draft, now: Draft) -> dict[str, Any]:
    old, new, options = earlier.labels, now.labels, earlier.options
    if old is None or new is None:
        return {}
    names = {name: name for name in new.unique()}
    if options.encoding != now.options.encoding and old.index.equals(new.index):
        firsts = old.drop_duplicates()
        names = dict(zip(firsts, new[firsts.index], strict=True)) | names
    merge = {names[name]: names.get(to, to) for name, to in options.merge if name in names}
    positive = names.get(options.positive, options.positive)
    return {
        "merge": merge,
        "leave_out": [names[name] for name in options.leave_out if name in names],
        "positive": positive if positive in {*names.values(), *merge.values()} else None,
    }
