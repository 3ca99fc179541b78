"""The results of a comparison on several data sets, as users see them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.data.source import Source
from overlapcore.display import Displayed
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.levels import Level
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import StudySpec
from overlapcore.experiments.standings import find_baseline
from overlapcore.io.writing import to_csv
from overlapcore.notices import Notice, as_flag, worded
from overlapcore.studies.checkpoints import StepResult
from overlapcore.studies.latex import latex_tables
from overlapcore.studies.mean_ranks import MeanRanks
from overlapcore.studies.sets import DuplicateSet
from overlapcore.text import quoted

TABLE_FILES = ("ranks.csv", "pairs.csv", "means.csv", "deviations.csv", "tables.tex")

_METHOD_ON_SET = ["dataset", "method", "learner"]
_KEYS = [*_METHOD_ON_SET, "ratio", "repeat", "fold"]


@dataclass(frozen=True, eq=False, repr=False)
class Study(Displayed):
    """What `compare_many` and `run_study` return. A notebook shows the mean ranks and a diagram.

    Attributes
    ----------
    scores, fits : DataFrame
        Those of `Results` for each data set, with its name in ``dataset``.
    datasets : DataFrame
        Each set that ran: its size, its positive class, and how its rows were split.
    left_out : dict
        By name, why a set has no scores: it was unreadable, unsuitable, or a duplicate.
    duplicates : list of str
        The sets that were left out as duplicates.
    problems : tuple of str
        A line for each set that was left out, and for each method that failed on a set.
    notes : tuple of str
        The problems, then each set's own notes.
    reuse : tuple of str
        A line on the sets whose scores came from checkpoints, if any did.
    spec : StudySpec or None
        What reruns the study. `compare_many` gives none, since a spec cannot hold code.
    settings : Settings
    contenders : tuple of Contender
        The methods that were compared.
    sources : tuple of Source
        Where each set came from, those left out included.
    complete : bool
        False if the study was cancelled.
    progress : float
        The share of the work that is done.
    finished : dict of StepResult
        What the tables are built from, by name. ``resumed`` says if a checkpoint supplied it.

    See Also
    --------
    overlapcore.compare_many : Runs a study.

    Examples
    --------
    >>> from overlapcore import compare_many
    >>> study = compare_many(["nb", "knn"], ["haberman", "wine"], cv=3)
    >>> list(study.summary())
    ['Method', 'Mean rank', 'Mean score', 'Best on', 'No score on']
    """

    settings: Settings
    contenders: tuple[Contender, ...]
    sources: tuple[Source, ...]
    finished: Mapping[str, StepResult]
    datasets: pd.DataFrame
    left_out: Mapping[str, str]
    complete: bool
    progress: float

    @property
    def spec(self) -> StudySpec | None:
        return self.settings if isinstance(self.settings, StudySpec) else None

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._joined("scores", ["metric", "value"])

    @cached_property
    def fits(self) -> pd.DataFrame:
        return self._joined("fits", ["seconds", "error"])

    @property
    def duplicates(self) -> list[str]:
        return [name for name, why in self.left_out.items() if isinstance(why, DuplicateSet)]

    @property
    def problems(self) -> tuple[str, ...]:
        lines = [Notice(f"{name} is left out. ", why) for name, why in self.left_out.items()]
        labels = {(each.method, each.learner): each.label for each in self.contenders}
        for fit in self.fits.dropna(subset="error").drop_duplicates(_METHOD_ON_SET).itertuples():
            label = labels[fit.method, fit.learner]
            lines.append(Notice(f"{fit.dataset}: {label} failed. ", fit.error))
        return tuple(lines)

    @property
    def notes(self) -> tuple[str, ...]:
        own = (
            Notice(f"{name}: ", note) for name, each in self.finished.items() for note in each.notes
        )
        return (*self.problems, *own)

    @property
    def reuse(self) -> tuple[str, ...]:
        resumed = [name for name, each in self.finished.items() if each.resumed]
        return (f"Reused the scores of {quoted(resumed)}, from checkpoints.",) if resumed else ()

    def rankings(
        self, metric: str | None = None, against: Contender | str | None = None
    ) -> list[MeanRanks]:
        """Rank the methods across the sets, at each level of imbalance in turn.

        One set's levels share their rows, so they are never pooled as if they were more sets.

        Parameters
        ----------
        metric : str, optional
            By default, the study's own.
        against : str, optional
            The name of one method, to test against each rival in place of every pair. Fewer tests
            need less adjustment, so name it for a reason other than its scores.

        Returns
        -------
        list of MeanRanks
            Each has ``means``, ``deviations``, ``ranks``, the ``friedman`` test and ``notes``.
        """
        metric, named = self.settings.metric_named(metric), find_baseline(self.contenders, against)
        if remedy := self.settings.why_unmeasured(metric):
            raise InputError(remedy)
        rows = self.scores[self.scores["metric"] == metric]
        rankings, method = [], named.label if named else None
        for label, at in study_levels(self.settings).items():
            means, deviations = (self._over_folds(rows, at, each) for each in ("mean", "std"))
            rankings.append(MeanRanks(means, metric, label, self.complete, deviations, method))
        return rankings

    def summary(self, metric: str | None = None) -> pd.DataFrame:
        """Get the mean ranks.

        Parameters
        ----------
        metric : str, optional

        Returns
        -------
        DataFrame
            One row per method, best first. With several imbalance levels, ``At`` names the level.
        """
        return self._by_level(metric, MeanRanks.summary)

    def pairs(self, metric: str | None = None, against: str | None = None) -> pd.DataFrame:
        """Test every pair of methods, or one against each rival, with Wilcoxon's signed-rank test.

        Parameters
        ----------
        metric : str, optional
        against : str, optional
            As for `rankings`.

        Returns
        -------
        DataFrame
            The sets won, tied and lost, the p-value before and after Holm's adjustment, and the
            finding.
        """
        return self._by_level(metric, MeanRanks.pairs, against)

    def means(self, metric: str | None = None) -> pd.DataFrame:
        """Get each method's mean score on each data set.

        Parameters
        ----------
        metric : str, optional

        Returns
        -------
        DataFrame
            A row for each set and a column for each method. NaN if it failed in any fold.
        """
        return self._by_level(metric, lambda each: _by_set(each.means))

    def deviations(self, metric: str | None = None) -> pd.DataFrame:
        """Get the standard deviation of the folds' scores behind each of the `means`.

        Parameters
        ----------
        metric : str, optional

        Returns
        -------
        DataFrame
            Folds share training rows, so this describes their spread and is no standard error.
        """
        return self._by_level(metric, lambda each: _by_set(each.deviations))

    def verdict(self, metric: str | None = None, against: str | None = None) -> str:
        """Say which method ranks best, and whether the differences are significant.

        Parameters
        ----------
        metric : str, optional
        against : str, optional
            As for `rankings`.

        Returns
        -------
        str
            One line per level of imbalance.
        """
        return "\n".join(each.verdict for each in self.rankings(metric, against))

    def to_latex(self, metric: str | None = None, against: str | None = None) -> str:
        """Write the scores, the mean ranks and the tests as LaTeX tables.

        Parameters
        ----------
        metric : str, optional
        against : str, optional
            As for `rankings`.

        Returns
        -------
        str
            ``table`` environments, which need no package, after the study's `notes` as comments.
        """
        rankings = self.rankings(metric, against)
        notes = (worded(note, as_flag, private=False) for note in self.notes)
        comments = [f"% {line}" for note in notes for line in note.splitlines()]
        tables = [table for each in rankings for table in latex_tables(each, self.left_out)]
        return "\n".join(comments + tables)

    def files(self, metric: str | None = None, against: str | None = None) -> dict[str, bytes]:
        """Get the tables as the files that ``overlapcore compare --tables`` writes.

        Parameters
        ----------
        metric : str, optional
        against : str, optional
            As for `rankings`.

        Returns
        -------
        dict
            The contents of ranks.csv, pairs.csv, means.csv, deviations.csv and tables.tex, by name.
        """
        ranks = self._by_level(
            metric, lambda each: each.summary().assign(**{"Friedman p": each.friedman.p_value})
        )
        tables = ranks, self.pairs(metric, against), self.means(metric), self.deviations(metric)
        contents = *map(to_csv, tables), self.to_latex(metric, against).encode()
        return dict(zip(TABLE_FILES, contents, strict=True))

    def _joined(self, table: str, columns: list[str]) -> pd.DataFrame:
        parts = [each.tables[table].assign(dataset=name) for name, each in self.finished.items()]
        joined = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        if self.settings.kept:
            columns = [*columns, "kept"]
        return joined.reindex(columns=[*_KEYS, *columns])

    def _over_folds(
        self, rows: pd.DataFrame, at: tuple[str, float] | None, statistic: str
    ) -> pd.DataFrame:
        failed = self.fits.dropna(subset="error")
        if at is not None:
            rows, failed = (table[table[at[0]] == at[1]] for table in (rows, failed))
        cells = rows.groupby(_METHOD_ON_SET)["value"].agg(statistic).to_dict()
        # The folds that a method survived may be the easy ones.
        cells |= dict.fromkeys(failed[_METHOD_ON_SET].itertuples(index=False, name=None), np.nan)
        return pd.DataFrame(
            [[cells[name, c.method, c.learner] for c in self.contenders] for name in self.finished],
            index=pd.Index(list(self.finished), name="Data set"),
            columns=[each.label for each in self.contenders],
            dtype=float,
        )

    def _by_level(
        self,
        metric: str | None,
        table: Callable[[MeanRanks], pd.DataFrame],
        against: str | None = None,
    ) -> pd.DataFrame:
        tables = {each.level: table(each) for each in self.rankings(metric, against)}
        joined = pd.concat(tables, names=["At", None])
        if len(tables) > 1:
            joined = joined.reset_index("At", allow_duplicates=True)
        return joined.reset_index(drop=True)


def _by_set(table: Any) -> pd.DataFrame:
    return table.reset_index(allow_duplicates=True)


def study_levels(settings: Settings) -> dict[str, tuple[str, float] | None]:
    """Each level of imbalance by its label, lowest first, with its column and value in the scores.

    As they are, the sets have different ratios, and make one level without a label.
    """
    levels: dict[str, tuple[str, float] | None] = {
        **{Level(ratio, thinned=True).label: ("ratio", ratio) for ratio in sorted(settings.ratios)},
        **{Level(0, kept).label: ("kept", kept) for kept in sorted(settings.kept, reverse=True)},
    }
    return levels or {"": None}
