"""A study's data sets: their names, their plans, and which of them are left out."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.data.source import Source, without_folders
from overlapcore.errors import InputError, describe_error
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.plan import Plan, make_plan
from overlapcore.experiments.settings import Settings
from overlapcore.io.loading import find_source, load_dataset, load_source
from overlapcore.notices import Notice
from overlapcore.text import distinct_names


class DuplicateSet(Notice):
    """Why a set that repeats another is left out. Nothing is lost by that."""


def set_names(datasets: Sequence[Any]) -> list[str]:
    """A file goes by its stem or, if another set has that too, by enough of its path."""
    numbered = enumerate(without_folders(*map(source_of, datasets)), 1)
    paths = [f"set {number}" if each.kind == "memory" else each.name for number, each in numbered]
    stems = Counter(Path(path).stem for path in set(paths))
    return distinct_names(path if stems[Path(path).stem] > 1 else Path(path).stem for path in paths)


def source_of(given: Any) -> Source:
    """Where a set comes from, even if it cannot be read."""
    if isinstance(given, Dataset | Source):
        return given if isinstance(given, Source) else given.source
    if not isinstance(given, str | PathLike):
        return Source("memory", "the table")
    try:
        return find_source(given)
    except (InputError, OSError):
        return Source("file", fspath(given))


def _load(given: Any, positive: Any = None) -> Dataset:
    if isinstance(given, tuple | list) and len(given) in (2, 3):
        X, y, groups = (*given, None)[:3]
        return Dataset.from_arrays(X, y, groups, positive)
    if not isinstance(given, Dataset):
        given = load_source(given) if isinstance(given, Source) else load_dataset(given)
    return Dataset.from_arrays(given, None, positive=positive)


def plan_set(
    settings: Settings, contenders: Sequence[Contender], data: Dataset, cv: Any = None
) -> Plan:
    """One set's plan. Nobody can be asked set by set, so its positive class counts as named."""
    settings = settings.replace(regions=False)  # A study keeps no rows.
    data = Dataset.from_arrays(data, None, positive=data.positive)
    # A splitter with its own random state must start afresh on each set, as it would alone.
    plan = make_plan(settings, contenders, data, deepcopy(cv))
    return replace(plan, notes=data.notices + plan.notes)


def plan_all(
    sets: Mapping[str, Any], positive: Any, plan: Callable[[Dataset], Plan]
) -> tuple[dict[str, Plan], dict[str, str]]:
    """Each usable set's plan, and why the others are left out. A duplicate counts twice."""
    plans: dict[str, Plan] = {}
    left_out: dict[str, str] = {}
    by_features: dict[str, str] = {}
    by_task: dict[str, str] = {}
    for name, given in sets.items():
        try:
            data = _load(given, positive)
            own, (features, task) = plan(data), _row_digests(data)
        except Exception as error:  # Whatever is wrong with one set, the others still run.
            left_out[name] = describe_error(error)
            continue
        if (first := by_task.setdefault(task, name)) != name:
            left_out[name] = DuplicateSet(
                f"It has the same rows and labels as {first}, and would count twice."
            )
            continue
        if (first := by_features.setdefault(features, name)) != name:
            note = f"It has the same features as {first}, yet the tests take sets to be unrelated."
            own = replace(own, notes=(note, *own.notes))
        plans[name] = own
    return plans, left_out


def _row_digests(data: Dataset) -> tuple[str, str]:
    """Of the features, and of those with the labels. Names and the rows' order do not matter."""
    if not (isinstance(data.X, pd.DataFrame | np.ndarray) and data.X.ndim == 2):
        return joblib.hash(data.X), joblib.hash((data.X, data.labels, data.positive))
    rows = pd.util.hash_pandas_object(pd.DataFrame(data.X), index=False).to_numpy()
    classes = sorted(
        (name == data.positive, joblib.hash(np.sort(rows[data.labels == name])))
        for name in data.classes
    )
    return joblib.hash(np.sort(rows)), joblib.hash(classes)
