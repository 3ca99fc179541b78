"""What a comparison has produced so far, as tidy tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from overlapcore.experiments.fitting import FoldResult, RowRegions, TaskResult
from overlapcore.experiments.methods import Contender
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.experiments.plan import Fold, Level, Plan
from overlapcore.experiments.spec import ExperimentSpec

ARM = ["method", "learner"]
FOLD = ["ratio", "repeat", "fold"]


@dataclass(frozen=True, eq=False)
class Results:
    """The finished folds. It does not hold the features.

    In every table, ``ratio`` identifies the level of imbalance, and repeats and folds count from
    0. A spec that gives shares kept adds the column ``kept``.
    """

    spec: ExperimentSpec
    levels: tuple[Level, ...]
    classes: tuple[str, ...]
    positive: str
    y: pd.Series
    plan_notes: tuple[str, ...]
    done: tuple[tuple[Fold, TaskResult], ...]
    total: int

    @classmethod
    def of(cls, plan: Plan, done: tuple[tuple[Fold, TaskResult], ...], total: int) -> Self:
        data = plan.dataset
        return cls(
            plan.spec, plan.levels, data.classes, data.positive, data.y, plan.notes, done, total
        )

    @property
    def complete(self) -> bool:
        return len(self.done) == self.total

    @property
    def progress(self) -> float:
        return len(self.done) / self.total

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per method, fold and metric. The value is missing where the method failed."""
        rows = [
            (*_keys(fold, answer), metric, value)
            for fold, answer in self._answers
            for metric, value in zip(METRICS, answer.values, strict=True)
        ]
        return self._table(rows, "metric", "value")

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Per method and fold, the fit's processor time in seconds, or its error."""
        rows = [(*_keys(fold, each), each.seconds, each.error) for fold, each in self._answers]
        return self._table(rows, "seconds", "error")

    @cached_property
    def fit_notes(self) -> pd.DataFrame:
        """Each fallback, approximation and tuned choice, with the number of folds it came in."""
        rows = [
            (answer.contender.method, answer.contender.learner, fold.level.ratio, note)
            for fold, answer in self._answers
            for note in answer.notes
        ]
        table = pd.DataFrame(rows, columns=[*ARM, "ratio", "note"])
        return table.groupby(list(table)).size().rename("folds").reset_index()

    @property
    def notes(self) -> tuple[str, ...]:
        """What applies to the whole run. Show these wherever the results appear."""
        found = (note for _, report in self.done for note in report.notes)
        return tuple(dict.fromkeys([*self.plan_notes, *found]))

    def predictions(self) -> pd.DataFrame:
        """Every out-of-fold prediction. ``row`` counts the table's data rows from 1."""
        parts = [
            pd.DataFrame(self._prediction_columns(fold, answer))
            for fold, answer in self._answers
            if answer.error is None
        ]
        if not parts:
            return self._table([], "row", "true", "predicted", "score", "in_overlap")
        return self._with_kept(pd.concat(parts, ignore_index=True))

    def answers(self, contender: Contender, level: Level) -> list[tuple[Fold, FoldResult]]:
        """One method's finished folds at one level."""
        return self._by_arm_and_level.get((contender, level), [])

    @cached_property
    def regions(self) -> dict[Fold, RowRegions]:
        """Where each fold's test rows lie, by the SVDDs of its training rows."""
        return {fold: report.regions for fold, report in self.done if report.regions is not None}

    def outcome(self, fold: Fold, answer: FoldResult) -> Outcome:
        positive = self.classes.index(self.positive)
        truth = self._codes[fold.test]
        return Outcome(truth, answer.predicted, len(self.classes), positive, answer.score)

    @cached_property
    def _answers(self) -> list[tuple[Fold, FoldResult]]:
        """In one order, however the tasks were grouped."""
        order = {contender: position for position, contender in enumerate(self.spec.contenders)}
        found = [(fold, answer) for fold, report in self.done for answer in report.answers]
        return sorted(found, key=lambda pair: (order[pair[1].contender], *_keys(*pair)))

    @cached_property
    def _by_arm_and_level(self) -> dict[tuple[Contender, Level], list[tuple[Fold, FoldResult]]]:
        groups: dict[tuple[Contender, Level], list[tuple[Fold, FoldResult]]] = {}
        for fold, answer in self._answers:
            groups.setdefault((answer.contender, fold.level), []).append((fold, answer))
        return groups

    @cached_property
    def _codes(self) -> NDArray[np.intp]:
        return pd.Index(self.classes).get_indexer(self.y)

    def _prediction_columns(self, fold: Fold, answer: FoldResult) -> dict[str, Any]:
        test, regions = fold.test, self.regions.get(fold)
        return {
            **dict(zip([*ARM, *FOLD], _keys(fold, answer), strict=True)),
            "row": self.y.index[test] + 1,
            "true": pd.Categorical.from_codes(self._codes[test], self.classes),
            "predicted": pd.Categorical.from_codes(answer.predicted, self.classes),
            "score": answer.score,
            "in_overlap": None if regions is None else regions.in_overlap,
        }

    def _table(self, rows: list[Any], *columns: str) -> pd.DataFrame:
        return self._with_kept(pd.DataFrame(rows, columns=[*ARM, *FOLD, *columns]))

    def _with_kept(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.spec.kept:
            table["kept"] = table["ratio"].map({level.ratio: level.kept for level in self.levels})
        return table


def _keys(fold: Fold, answer: FoldResult) -> tuple[str, str, float, int, int]:
    return (
        answer.contender.method,
        answer.contender.learner,
        fold.level.ratio,
        fold.repeat,
        fold.number,
    )
