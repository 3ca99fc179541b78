"""The results of a comparison, as users see them."""

import pandas as pd

from overlapcore.errors import InputError
from overlapcore.experiments.figures import ranking_figure, trend_figure
from overlapcore.experiments.fold_results import FoldResults
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import rank, ranking_table, trend, verdict
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.plotting.notebook import Displayed
from overlapcore.plotting.theme import Figure


class Results(FoldResults, Displayed):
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
    source, notices, columns
        Where the table came from, what was guessed in reading it, and its columns' names.
    done, total, plan_notes
        The finished tasks, the number of all tasks, and the `notes` known before the run.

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
            One of `metrics`. By default "macro_f1"; with a cost "cost", and with a budget "recall".
        against : str, optional
            The name of the method to test the others against.

        Returns
        -------
        DataFrame
            One row per method, best first. With several imbalance levels, ``At`` names the level.
        """
        metric = metric or self.settings.main_metric
        tables = {lv.label: ranking_table(rank(self, metric, lv, against)) for lv in self.levels}
        table = pd.concat(tables, names=["At", None]).reset_index("At").reset_index(drop=True)
        return table if len(tables) > 1 else table.drop(columns="At")

    def verdict(self, metric: str | None = None, against: str | None = None) -> str:
        """Say which method won, and whether the difference is significant.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`. By default "macro_f1"; with a cost "cost", and with a budget "recall".
        against : str, optional
            The name of the method to test the others against.

        Returns
        -------
        str
            One line per level of imbalance.
        """
        metric = metric or self.settings.main_metric
        return "\n".join(verdict(self, metric, level, against) for level in self.levels)

    def figure(self, metric: str | None = None) -> Figure:
        """Draw each method's mean and interval; with several levels, against the imbalance.

        Parameters
        ----------
        metric : str, optional
            One of `metrics`. By default "macro_f1"; with a cost "cost", and with a budget "recall".

        Returns
        -------
        dict
            A Plotly figure's data and layout. `plot` returns it as a Plotly object.
        """
        metric = metric or self.settings.main_metric
        if remedy := self.settings.why_unmeasured(metric):
            raise InputError(remedy)
        if len(self.levels) > 1:
            return trend_figure(trend(self, metric), metric)
        return ranking_figure(rank(self, metric, self.levels[0]), metric)

    def _overview(self) -> tuple[str, pd.DataFrame, list[str]]:
        title = f"{METRICS[self.settings.main_metric].label} on {len(self.y):,} rows"
        table = self.summary().drop(columns=["p", "Fit (s)"])
        return title, table, [*self.verdict().splitlines(), self.protocol, *self.notes]
