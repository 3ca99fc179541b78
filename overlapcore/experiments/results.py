"""The results of a comparison: every fold's fits, as tidy tables and as a ranking."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.arrays import Indices
from overlapcore.data.source import Source
from overlapcore.display import Displayed
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import describe_fit_notes, never_positive
from overlapcore.experiments.fitting import Fit
from overlapcore.experiments.folds import Fold
from overlapcore.experiments.levels import Level
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.ranking import rank, ranking_table, verdict
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.notices import Approximation, Notice
from overlapcore.text import listed

_KEYS = ["method", "learner", "ratio", "repeat", "fold"]


@dataclass(frozen=True, eq=False, repr=False)
class Results(Displayed):
    """What `compare` and `run_experiment` return. A notebook shows its ranking and a figure.

    Attributes
    ----------
    scores : DataFrame
        ``method``, ``learner``, ``ratio``, ``repeat``, ``fold``, ``metric`` and ``value``.
        ``ratio`` identifies the level of imbalance; repeats and folds count from 0. A run on shares
        kept adds ``kept``.
    fits : DataFrame
        Each fit's processor time, or its error.
    fit_notes : DataFrame
        Each fallback, approximation and tuned choice, with the number of folds it came in.
    protocol : str
        How the rows were split, and which column was the label.
    notes : tuple of str
        What applies to the whole run, such as a lowered number of folds.
    levels : tuple of Level
        The degrees of imbalance, lowest first.
    classes, positive
        The labels, and the one that F1, precision, recall and the ranking metrics describe.
    complete : bool
        False if the run was cancelled.
    contenders : tuple of Contender
        The methods that were compared.
    metrics : tuple of str
        The values of ``scores["metric"]``.
    y : Series
        The labels of the rows that were used.
    settings : Settings
        The settings of the run. Results of `run_experiment` also have them as `spec`.
    source, notices
        Where the table came from, and what was guessed in reading it.
    done, total, plan_notes
        The finished fits, the number planned, and the `notes` known before the run.

    See Also
    --------
    overlapcore.compare : Runs a comparison.

    Examples
    --------
    >>> from overlapcore import compare, load_dataset
    >>> results = compare(["nb", "logistic"], load_dataset("haberman"), cv=3)
    >>> list(results.summary("roc_auc"))[:4]
    ['Method', 'Score', 'Difference', 'Interval']
    """

    settings: Settings
    contenders: tuple[Contender, ...]
    levels: tuple[Level, ...]
    classes: tuple[Any, ...]
    positive: Any
    y: pd.Series
    metrics: tuple[str, ...]
    protocol: str
    plan_notes: tuple[str, ...]
    done: Mapping[tuple[Fold, Contender | None], Fit]
    total: int
    source: Source
    notices: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return len(self.done) == self.total

    @property
    def progress(self) -> float:
        return len(self.done) / self.total

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per method, fold and metric. The value is NaN where it failed or is undefined."""
        rows = [
            (*_keys(contender, fold), metric, fit.values.get(metric, np.nan))
            for contender, fold, fit in self._fits
            for metric in self.metrics
        ]
        return self._table(rows, "metric", "value")

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Per method and fold, the fit's processor time in seconds, or its error."""
        rows = [(*_keys(each, fold), fit.seconds, fit.error) for each, fold, fit in self._fits]
        # As objects, because pandas' strings would turn each notice into plain text.
        errors = pd.Series([fit.error for _, _, fit in self._fits], dtype=object)
        return self._table(rows, "seconds", "error").assign(error=errors)

    @cached_property
    def fit_notes(self) -> pd.DataFrame:
        """Each fallback, approximation and tuned choice, with the number of folds it came in."""
        counts = Counter(
            (*_keys(each, fold)[:3], note) for each, fold, fit in self._fits for note in fit.notes
        )
        rows = sorted((*key, folds) for key, folds in counts.items())
        table = pd.DataFrame(rows, columns=[*_KEYS[:3], "note", "folds"])
        return table.assign(note=pd.Series([row[3] for row in rows], dtype=object))

    @property
    def notes(self) -> tuple[str, ...]:
        """What applies to the whole run. Show these wherever the results appear."""
        notes = list(self.plan_notes)
        for fit in (fit for (_, contender), fit in self.done.items() if contender is None):
            notes += (
                [Notice("The overlap region is unknown. ", fit.error)] if fit.error else fit.notes
            )
        notes += describe_fit_notes(self, Approximation)
        folds, positive = {fold for fold, _ in self.done}, self.classes.index(self.positive)
        if lacking := sum(not (self._codes[fold.test] == positive).any() for fold in folds):
            notes.append(
                f"In {lacking} of {len(folds)} folds no test row is “{self.positive}”, so the "
                "scores of that class are undefined there, and left out of the means. Macro-F1 and "
                "G-mean cover only the other classes there, which flatters them."
            )
        for level in self.levels if self.complete else ():
            if blind := never_positive(self, level):
                who = f"{listed(blind, 3)} never {'answers' if len(blind) == 1 else 'answer'}"
                notes.append(f"At {level.label}, {who} “{self.positive}”.")
        if len({(fold.level, fold.rows_key) for fold in folds}) < len(folds):
            notes.append("Repeats use the same folds again. The intervals count each fold once.")
        return tuple(dict.fromkeys(notes))

    @property
    def spec(self) -> ExperimentSpec:
        """The spec that was run. Only results of `run_experiment` have one."""
        if not isinstance(self.settings, ExperimentSpec):
            raise AttributeError("Results of compare() have no spec: a spec cannot hold code.")
        return self.settings

    def summary(self, metric: str | None = None, against: str | None = None) -> pd.DataFrame:
        """The ranking, with each method's tested difference from its baseline.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`. By default, the run's own.
        against : str, optional
            The name of the method to test the others against.

        Returns
        -------
        DataFrame
            One row per method, best first. With several imbalance levels, ``At`` names the level.
        """
        metric = self.settings.metric_named(metric)
        tables = {lv.label: ranking_table(rank(self, metric, lv, against)) for lv in self.levels}
        table = pd.concat(tables, names=["At", None]).reset_index("At").reset_index(drop=True)
        return table if len(tables) > 1 else table.drop(columns="At")

    def verdict(self, metric: str | None = None, against: str | None = None) -> str:
        """Say which method won, and whether the difference is significant.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`. By default, the run's own.
        against : str, optional
            The name of the method to test the others against.

        Returns
        -------
        str
            One line per level of imbalance.
        """
        metric = self.settings.metric_named(metric)
        return "\n".join(verdict(self, metric, level, against) for level in self.levels)

    def predictions(self) -> pd.DataFrame:
        """Get every out-of-fold prediction.

        Returns
        -------
        DataFrame
            The key columns of `scores`, then ``row`` (the table's data row, counted from 1),
            ``true``, ``predicted``, ``score`` and ``in_overlap``. A run that calibrates adds the
            positive class's ``probability``.
        """
        parts = [
            pd.DataFrame(self._prediction_columns(contender, fold, fit))
            for contender, fold, fit in self._fits
            if fit.error is None
        ]
        if not parts:
            return self._table([], "row", "true", "predicted", "score", "in_overlap")
        return self._with_kept(pd.concat(parts, ignore_index=True))

    def by_fold(self, contender: Contender, level: Level) -> list[tuple[Fold, Fit]]:
        """Get one method's finished folds at one level of imbalance.

        Parameters
        ----------
        contender : Contender
            One of `contenders`.
        level : Level
            One of `levels`.

        Returns
        -------
        list of (Fold, Fit)
        """
        return self._by_contender_and_level.get((contender, level), [])

    def label_of(self, method: str, learner: str) -> str:
        """Get the name that the ranking shows for a method.

        Parameters
        ----------
        method, learner : str
            As in the columns of `scores`.

        Returns
        -------
        str
        """
        return next(c.label for c in self.contenders if (c.method, c.learner) == (method, learner))

    @cached_property
    def regions(self) -> dict[Fold, Fit]:
        """Where each fold's test rows lie, by the SVDDs of its training rows."""
        return {fold: fit for (fold, each), fit in self.done.items() if not (each or fit.error)}

    def outcome(self, fold: Fold, fit: Fit) -> Outcome:
        """Pair one fold's true classes with one method's predictions, to compute metrics.

        Parameters
        ----------
        fold : Fold
        fit : Fit
            A pair from `by_fold`.

        Returns
        -------
        Outcome
        """
        positive = self.classes.index(self.positive)
        scores = fit.score, fit.probability, self.settings.cost
        return Outcome(self._codes[fold.test], fit.predicted, len(self.classes), positive, *scores)

    @cached_property
    def _fits(self) -> list[tuple[Contender, Fold, Fit]]:
        """Every fit, sorted so that the order does not depend on how tasks were grouped."""
        order = {contender: position for position, contender in enumerate(self.contenders)}
        found = [(each, fold, fit) for (fold, each), fit in self.done.items() if each]
        return sorted(found, key=lambda each: (order[each[0]], *_keys(*each[:2])))

    @cached_property
    def _by_contender_and_level(self) -> dict[tuple[Contender, Level], list]:
        grouped: dict[tuple[Contender, Level], list] = {}
        for contender, fold, fit in self._fits:
            grouped.setdefault((contender, fold.level), []).append((fold, fit))
        return grouped

    @cached_property
    def _codes(self) -> Indices:
        return pd.Index(self.classes).get_indexer(self.y)

    def _prediction_columns(self, contender: Contender, fold: Fold, fit: Fit) -> dict:
        regions = self.regions.get(fold)
        return {
            **dict(zip(_KEYS, _keys(contender, fold), strict=True)),
            "row": self.y.index[fold.test] + 1,
            "true": pd.Categorical.from_codes(self._codes[fold.test], self.classes),
            "predicted": pd.Categorical.from_codes(fit.predicted, self.classes),
            "score": np.nan if fit.score is None else fit.score,
            "in_overlap": None if regions is None else regions.in_overlap,
            **({"probability": fit.probability} if self.settings.calibrates else {}),
        }

    def _table(self, rows: list[Any], *columns: str) -> pd.DataFrame:
        return self._with_kept(pd.DataFrame(rows, columns=[*_KEYS, *columns]))

    def _with_kept(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.settings.kept:
            table["kept"] = table["ratio"].map({level.ratio: level.kept for level in self.levels})
        return table


def _keys(contender: Contender, fold: Fold) -> tuple[str, str, float, int, int]:
    return contender.method, contender.learner, fold.level.ratio, fold.repeat, fold.number
