"""How much the best of many settings flatters itself, from their out-of-fold predictions alone.

This is the bootstrap bias correction of Tsamardinos, Greasidou and Borboudakis (Machine Learning
107, 2018): choose the best setting on a resample of the rows, and score it on the rows left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.fitting import Fit, label_codes
from overlapcore.experiments.folds import Fold
from overlapcore.experiments.metrics import Metric
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.scorers import on_resamples
from overlapcore.experiments.statistics import ALPHA
from overlapcore.models.schemes.search import best_first

_MOST_RESAMPLES, _FEWEST_RESAMPLES = 500, 100
_MOST_WEIGHTS = 250_000
_PERIODS = 30
"""Rows in time order are resampled in this many periods, because neighbours are alike."""
_FEWEST_UNITS = 5
"""Even the whole range of four groups' scores misses their true mean one time in eight."""
_NOTHING = 0.005


@dataclass(frozen=True)
class Gain:
    """A corrected gain with its 95% interval. Positive is better, even for a cost."""

    mean: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.low > 0

    @property
    def is_nothing(self) -> bool:
        return self.mean < _NOTHING

    @property
    def in_words(self) -> str:
        """Such as "no better than"."""
        if self.high < 0:
            return f"{-self.mean:.3f} worse than"
        if self.is_nothing:
            return "no better than"
        return f"{self.mean:.3f} better than" if self.clear else "not clearly better than"


@dataclass(frozen=True, eq=False)
class Resamples:
    """Bootstrap resamples of the folds' test rows. A group is drawn whole, or left out whole."""

    data: Dataset
    folds: Sequence[Fold]
    seed: int
    cost: float | None

    @cached_property
    def rows(self) -> Indices:
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def truth(self) -> Indices:
        return label_codes(self.data.labels[self.rows], self.data).astype(np.intp)

    @cached_property
    def has_one_class_fold(self) -> bool:
        """On such a fold Macro-F1 or G-mean is little more than accuracy, and far too high."""
        return any(len(set(self.data.labels[fold.test])) < 2 for fold in self.folds)

    @cached_property
    def weights(self) -> tuple[Floats, Floats]:
        """As resamples × rows: the times that each row is drawn, and whether it is left out.

        Only resamples with positive and other rows on both sides are kept. There may be none.
        """
        units = self._units()
        count, rng = units.max() + 1, np.random.default_rng(self.seed)
        wanted = np.clip(_MOST_WEIGHTS // len(units), _FEWEST_RESAMPLES, _MOST_RESAMPLES)
        draws = [np.bincount(rng.integers(count, size=count), None, count) for _ in range(wanted)]
        drawn = np.array(draws, dtype=float)[:, units]
        positive = self.truth == self.data.classes.index(self.data.positive)
        sides = (side @ own > 0 for side in (drawn, drawn == 0) for own in (positive, ~positive))
        drawn = np.asfortranarray(drawn[np.all(list(sides), axis=0) & (count >= _FEWEST_UNITS)])
        return drawn, (drawn == 0).astype(float)

    def score(self, fits: Sequence[Fit], metric: Metric) -> Floats:
        """One setting's signed metric, as (drawn rows, rows left out) × resamples."""
        outcome = self.pooled(fits, metric)
        return metric.sign * np.array([on_resamples(metric, outcome, w) for w in self.weights])

    def pooled(self, fits: Sequence[Fit], metric: Metric) -> Outcome:
        """One setting's predictions for all the folds' test rows."""
        predicted = np.concatenate([fit.predicted for fit in fits])
        score = probability = every = None
        if metric.ranks and fits[0].score is not None:
            # Each fold's model has a scale of its own, so only places within a fold are pooled.
            score = np.concatenate([(rankdata(f.score) - 0.5) / len(f.predicted) for f in fits])
            if metric.scorer:  # It may care for more than their order.
                score = np.concatenate([np.asarray(fit.score) for fit in fits])
        if metric.needs_probabilities:
            every = np.concatenate([np.asarray(fit.probabilities) for fit in fits])
        if metric.calibrated:
            probability = np.concatenate([np.asarray(fit.probability) for fit in fits])
        classes = len(self.data.classes), self.data.classes.index(self.data.positive)
        outcome = Outcome(self.truth, predicted, *classes, score, probability, self.cost)
        return replace(outcome, classes=self.data.classes, probabilities=every)

    def _units(self) -> Indices:
        if self.data.times is not None and self.data.groups is None:
            places = rankdata(self.data.times[self.rows], method="min") - 1
            return pd.factorize(places * _PERIODS // len(places))[0]
        groups = self.data.groups
        return pd.factorize(self.rows if groups is None else groups[self.rows])[0]


@dataclass(frozen=True, eq=False)
class Correction:
    """The best setting's corrected score. Every score here is signed, so that higher is better.

    Attributes
    ----------
    means : ndarray
        Each setting's mean over the folds.
    resampled : ndarray
        Each setting's `Resamples.score`.
    """

    means: Floats
    resampled: Floats

    @cached_property
    def best(self) -> int:
        return int(best_first(self.means)[0])

    @cached_property
    def _left_out(self) -> Floats:
        """Each resample's own best setting, on the rows that it left out."""
        chosen = best_first(self.resampled[:, 0])[0]
        return self.resampled[chosen, 1, np.arange(len(chosen))]

    @cached_property
    def score(self) -> float:
        """The best mean, less what a choice loses on rows that had no part in it."""
        if not self._left_out.size:
            return np.nan
        optimism = np.nanmean(self.resampled[self.best, 1] - self._left_out)
        return float(self.means[self.best] - max(optimism, 0))

    def gain(self, mean: float = 0, resampled: Floats | None = None) -> Gain:
        """Over a setting with this mean and these resampled scores; by default, over zero."""
        gaps = self._left_out - (0 if resampled is None else resampled[1])
        centre = self.score - mean
        if not gaps.size:
            return Gain(np.nan, np.nan, np.nan)
        ends = np.nanquantile(gaps, [ALPHA / 2, 1 - ALPHA / 2]) - np.nanmean(gaps) + centre
        return Gain(centre, float(ends[0]), float(ends[1]))

    @property
    def plateau(self) -> Mask:
        """The settings whose mean is within paired noise of the corrected score, or above it."""
        if not self._left_out.size:
            return np.ones(len(self.means), dtype=bool)
        drawn = self.resampled[:, 0]
        noise = np.nanstd(drawn - drawn[self.best], axis=1)
        return self.score - self.means <= norm.isf(ALPHA / 2) * noise + 1e-12
