"""`Tuning`: every setting's fits on the same folds, the best of them, and its honest score."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.giveaways import giveaway_in
from overlapcore.display import Displayed
from overlapcore.errors import InputError
from overlapcore.experiments import grids
from overlapcore.experiments.contenders import Contender, Portable
from overlapcore.experiments.fitting import Fit
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.optimism import Correction, Gain, Resamples
from overlapcore.experiments.plan import Plan
from overlapcore.experiments.prediction import TableClassifier
from overlapcore.experiments.results import Results
from overlapcore.experiments.runner import run_plan
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.tuned_spec import tuned_spec
from overlapcore.models.rows import settings_key
from overlapcore.models.schemes.search import Grid, Params, mean_scores, settings_of
from overlapcore.notices import Notice, Option

Progress = Callable[[int, int], object]
"""Called with the number of fits done, and the number planned."""

_LOW_RECALL = 0.05


class Cell(NamedTuple):
    """One setting, and its fit on each fold."""

    params: Params
    fits: tuple[Fit, ...]

    @property
    def error(self) -> str:
        return next((fit.error for fit in self.fits if fit.error), "")

    def mean(self, metric: str) -> float:
        """Over the folds where the metric is defined. NaN if any failed: it may be the hard one."""
        values = [fit.values.get(metric, np.nan) for fit in self.fits]
        return np.nan if self.error or not values else float(mean_scores(values))


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Displayed):
    """What `tune` returns. A notebook shows its finding and its surface.

    Attributes
    ----------
    scores : DataFrame
        A row for each setting: a column for each parameter, ``score`` (the mean over the folds)
        and ``plateau`` (whether it is not clearly worse than the best). A scheme adds ``overlap``,
        the share of test rows in the overlap region, and ``coverage``, the share inside their own
        class's boundary.
    best_params : dict
        The setting with the best mean. In a tie, the one nearest the middle of the grid.
    best_score : float
        That mean. It is optimistic, because the same rows chose the setting and scored it.
    score, interval
        What the best setting should score on new rows, and its 95% interval as (low, high).
    default_score, plain_score : float
        The means of the method as it was given, and of its plain learner; NaN if it has none.
    gain_over_default, gain_over_plain : Gain or None
        `score`'s gain over each: its ``mean``, ``low`` and ``high``, and whether it is ``clear``.
    grid : dict
        Each parameter's values so far.
    metric : str
    notes : tuple of str
        What applies to the whole search, such as a failed setting.
    spec : ExperimentSpec
        A built-in method at the best setting, with a record that these rows chose it.
    follows_a_tuning : bool
        Whether these rows also chose a setting that is held still, which `score` cannot correct.
    dataset, plan, untuned, cells, usual_grid
        The data, the folds, the `Results` of the default and the plain learner, each setting's
        fits, and the grid that `tune` starts from if it is given none.

    See Also
    --------
    overlapcore.tune : Runs a search.

    Examples
    --------
    >>> from overlapcore import load_dataset, tune
    >>> tuning = tune("rbf-svm", load_dataset("haberman"), grid={"C": [0.1, 10]})
    >>> len(tuning.extend({"C": [1, 10]}).with_metric("roc_auc").scores)
    3
    """

    dataset: Dataset
    plan: Plan
    metric: str
    usual_grid: Grid
    untuned: Results | None = None
    cells: tuple[Cell, ...] = ()
    follows_a_tuning: bool = False

    @property
    def contender(self) -> Contender:
        return self.plan.contenders[0]

    def with_metric(self, metric: str) -> Self:
        """Choose by another metric, without fitting anything.

        Parameters
        ----------
        metric : str

        Returns
        -------
        Tuning
        """
        metric = self.plan.settings.metric_named(metric)
        if remedy := self.plan.settings.why_unmeasured(metric):
            raise InputError(remedy)
        return replace(self, metric=metric)

    def extend(
        self,
        grid: Mapping[str, Any],
        executor: Executor | None = None,
        *,
        on_progress: Progress | None = None,
        cancel: Event | None = None,
    ) -> Self:
        """Try more settings on the same folds. None is fitted twice.

        Parameters
        ----------
        grid : dict
            As for `tune`, with the same names as before.
        executor : concurrent.futures.Executor or distributed.Client, optional
        on_progress : callable, optional
            Called with the number of fits done and the number planned.
        cancel : threading.Event, optional
            Once it is set, this tuning is returned as it is.

        Returns
        -------
        Tuning
            A new one, with the settings of both.
        """
        checked = grids.checked_grid(grid)
        if self.cells and set(checked) != set(self.grid):
            raise InputError(f"Give values for the same parameters: {', '.join(self.grid)}.")
        wanted = settings_of({name: checked[name] for name in self.grid or checked})
        tried = {settings_key(cell.params) for cell in self.cells}
        new = {key: each for each in wanted if (key := settings_key(each)) not in tried}.values()
        if not new:
            return self
        method = self.contender
        added = [
            replace(method, method=f"{method.method} {at}", params=Portable(each), baseline=None)
            for at, each in enumerate(new)
        ]
        first = () if self.untuned else self.plan.contenders
        results = run_plan(
            replace(self.plan, contenders=(*first, *added)),
            executor,
            on_progress=on_progress and (lambda run: on_progress(len(run.done), run.total)),
            cancel=cancel,
        )
        if not results.complete:
            return self
        cells = (Cell(params, _fits(results, e)) for params, e in zip(new, added, strict=True))
        done = {key: fit for key, fit in results.done.items() if key[1] in first}
        untuned = self.untuned or replace(results, contenders=first, done=done, total=len(done))
        return replace(self, untuned=untuned, cells=(*self.cells, *cells))

    @cached_property
    def grid(self) -> dict[str, list[Any]]:
        names = self.cells[0].params if self.cells else ()
        return {name: grids.axis_of(cell.params[name] for cell in self.cells) for name in names}

    @property
    def wider_grid(self) -> Grid:
        """`grid`, a step past each edge that holds all the best settings. Empty if none does."""
        means = self._correction.means
        best = [self._scored[at].params for at in np.flatnonzero(means == means.max())]
        return grids.widened(self.grid, best)

    @cached_property
    def in_order(self) -> list[Cell]:
        """The cell behind each row of `scores`."""
        return sorted(self.cells, key=self._place)

    @cached_property
    def scores(self) -> pd.DataFrame:
        kept = self._correction.plateau
        plateau = {id(cell) for cell, level in zip(self._scored, kept, strict=True) if level}
        rows = []
        for cell in self.in_order:
            row = {**cell.params, "score": self._mean(cell), "plateau": id(cell) in plateau}
            if all(len(fit.regions) for fit in cell.fits):
                row["overlap"] = np.concatenate([fit.in_overlap for fit in cell.fits]).mean()
                row["coverage"] = np.concatenate([fit.covered for fit in cell.fits]).mean()
            rows.append(row)
        return pd.DataFrame(rows)

    @property
    def best_params(self) -> dict[str, Any]:
        return dict(self._best.params)

    @property
    def best_score(self) -> float:
        return self._mean(self._best)

    @property
    def score(self) -> float:
        return METRICS[self.metric].sign * self._correction.score

    @property
    def interval(self) -> tuple[float, float]:
        metric, ends = METRICS[self.metric], self._correction.gain()
        low, high = sorted([metric.sign * ends.low, metric.sign * ends.high])
        return max(low, metric.lowest), min(high, metric.highest)

    @property
    def default_score(self) -> float:
        return self._mean(self._untuned(self.contender))

    @property
    def plain_score(self) -> float:
        return self._mean(self._untuned(self.contender.baseline))

    @cached_property
    def gain_over_default(self) -> Gain | None:
        return self._gain_over(self._untuned(self.contender))

    @cached_property
    def gain_over_plain(self) -> Gain | None:
        return self._gain_over(self._untuned(self.contender.baseline))

    def fit(self) -> TableClassifier:
        """Fit the best setting on all rows. They are not sampled, whatever the search used.

        Returns
        -------
        TableClassifier
            As from `fit_model`.
        """
        method = replace(self.contender, params=Portable(self._best.params))
        positive = self.dataset.source.options.positive
        settings = self.plan.settings.replace(sample=None)
        return TableClassifier(method, settings, positive).fit(self.dataset)

    @property
    def spec(self) -> ExperimentSpec:
        return tuned_spec(self.plan, self.dataset, self.best_params, self.metric)

    def verdict(self) -> str:
        """Say what the best setting should score on new rows, and what tuning bought.

        Returns
        -------
        str
            It first names any columns that give the label away, since the score rests on them.
        """
        return self.giveaway + " " + self._finding() if self.giveaway else self._finding()

    def _finding(self) -> str:
        best, label = grids.describe(self.best_params), METRICS[self.metric].label
        if np.isnan(self.score):
            return f"The best setting is {best}, but too few rows or groups can test it."
        low, high = self.interval
        text = f"At {best}, expect {label} {self.score:.3f} ({low:.3f} to {high:.3f}) on new rows."
        if self.follows_a_tuning:
            return f"{text[:-1]}, or worse: these rows also chose the settings that are held still."
        if (gain := self.gain_over_default) is not None:
            bought = "Tuning bought nothing: that" if gain.is_nothing else "That"
            text += f" {bought} is {gain.in_words} the default setting"
            if (plain := self.gain_over_plain) is not None:
                text += f", and {plain.in_words} the plain learner"
            text += "."
        return text

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.plan.notes)
        if failed := [cell for cell in self.cells if cell.error]:
            which = f"{len(failed)} of {len(self.cells)} settings failed, such as"
            notes.append(Notice(f"{which} {grids.describe(failed[0].params)}. ", failed[0].error))
        if self._pools:
            notes.append("A fold holds one class, so scores are of all held-out rows together.")
        if self.wider_grid:
            notes.append("The best setting is at an edge of the grid. A better one may lie beyond.")
        notes += filter(None, [self.low_recall])
        fallbacks = dict.fromkeys(note for fit in self._best.fits for note in fit.notes)
        return (*notes, *(Notice("At the best setting: ", note) for note in fallbacks))

    @property
    def giveaway(self) -> str:
        """A notice, if the search used columns that give the label away."""
        return giveaway_in(self.plan.notes)

    @property
    def low_recall(self) -> str:
        """A notice, if the best setting hardly ever finds the positive class by its own rule."""
        recall = self._best.mean("recall")
        if self.plan.settings.sets_threshold or not recall < _LOW_RECALL:
            return ""
        finds = f"The best setting finds {recall:.0%} of the “{self.plan.dataset.positive}” rows."
        return Notice(f"{finds} To find more, give the cost of a miss", Option("cost"), ".")

    @property
    def _pools(self) -> bool:
        return self._resamples.has_one_class_fold and not METRICS[self.metric].ranks

    def _mean(self, cell: Cell) -> float:
        mean, metric = cell.mean(self.metric), METRICS[self.metric]
        if np.isnan(mean) or not self._pools:
            return mean
        return metric.value(self._resamples.pooled(cell.fits, metric))

    def _place(self, cell: Cell) -> list[int]:
        return [places[repr(cell.params[name])] for name, places in self._places.items()]

    @cached_property
    def _places(self) -> dict[str, dict[str, int]]:
        return {k: {repr(v): at for at, v in enumerate(own)} for k, own in self.grid.items()}

    @cached_property
    def _scored(self) -> list[Cell]:
        """The cells that have a score, from the middle outwards: a tie is safest there."""
        middle = np.array([(len(values) - 1) / 2 for values in self.grid.values()])
        scored = [cell for cell in self.cells if not np.isnan(self._mean(cell))]
        if not scored:
            if error := next((cell.error for cell in self.cells if cell.error), None):
                raise InputError("Every setting failed. ", error)
            raise InputError(f"{METRICS[self.metric].label} is undefined for this method here.")
        return sorted(scored, key=lambda c: (sum((self._place(c) - middle) ** 2), self._place(c)))

    @property
    def _best(self) -> Cell:
        return self._scored[self._correction.best]

    @cached_property
    def _resamples(self) -> Resamples:
        assert self.untuned is not None
        folds = [fold for fold, _ in self.untuned.by_fold(self.contender, self.plan.levels[0])]
        return Resamples(self.plan.dataset, folds, self.plan.settings.seed, self.plan.settings.cost)

    @cached_property
    def _correction(self) -> Correction:
        metric = METRICS[self.metric]
        return Correction(
            np.array([metric.sign * self._mean(cell) for cell in self._scored]),
            np.array([self._resamples.score(cell.fits, metric) for cell in self._scored]),
        )

    def _untuned(self, contender: Contender | None) -> Cell:
        return Cell({}, _fits(self.untuned, contender) if self.untuned and contender else ())

    def _gain_over(self, other: Cell) -> Gain | None:
        metric, mean = METRICS[self.metric], self._mean(other)
        if np.isnan(mean) or np.isnan(self.score):
            return None
        return self._correction.gain(metric.sign * mean, self._resamples.score(other.fits, metric))


def _fits(results: Results, contender: Contender) -> tuple[Fit, ...]:
    return tuple(fit for _, fit in results.by_fold(contender, results.levels[0]))
