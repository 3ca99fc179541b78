"""A run's scores, summed up as the papers' tables and figures. Missing work gives no rows."""

import numpy as np
import pandas as pd
from scipy import stats

from overlapcore.experiments.papers import published as paper
from overlapcore.experiments.statistics import corrected_mean, holm

CELL = ["dataset", "method", "learner", "metric"]
SETTINGS = {
    "defaults": "Our defaults",
    "matched": "Printed overlap",
    "tuned": "Tuned",
}
SCHEME_EXPERIMENTS = {
    "defaults": "schemes",
    "matched": "schemes-matched",
    "tuned": "schemes-tuned",
}
COMMITTEE_EXPERIMENTS = {"defaults": "sce-svm", "tuned": "sce-svm-tuned"}


def rows_of(scores: pd.DataFrame, experiment: str, metric: str | None = None) -> pd.DataFrame:
    """One experiment's scores. Tuned separating is named "separating", as its cells are."""
    rows = scores[scores["experiment"] == experiment]
    rows = rows if metric is None else rows[rows["metric"] == metric]
    return rows.replace({"method": {"separating-tuned": "separating"}})


def method_means(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The mean over folds and repeats, with one column a method."""
    return rows.groupby([*by, "method"], sort=False)["value"].mean().unstack("method")


def overlaps(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Per data set: overlap_share, coverage, nu and width."""
    rows = rows_of(scores, "overlap")
    table = rows[rows["method"] == setting].pivot(index="dataset", columns="metric", values="value")
    return table.reindex(columns=["overlap_share", "coverage", "nu", "width"])


def gains(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Separating against the plain learner in macro-F1, per data set and learner.

    ``t`` is the paper's paired statistic, signed. ``low``, ``high`` and ``clear`` come from the
    corrected test, adjusted across one data set's learners.
    """
    rows = rows_of(scores, SCHEME_EXPERIMENTS[setting], "macro_f1")
    found = []
    for dataset, of_set in rows.groupby("dataset", sort=False):
        table = of_set.pivot(index="fold", columns=["method", "learner"], values="value")
        plain, separating = table["plain"], table["separating"]
        changes = separating - plain
        tests = holm([corrected_mean(changes[learner], len(changes)) for learner in changes])
        for learner, test in zip(changes, tests, strict=True):
            means = plain[learner].mean(), separating[learner].mean()
            t = _paired_t(changes[learner])
            found.append((dataset, learner, *means, test.mean, test.low, test.high, test.clear, t))
    columns = ["dataset", "learner", "plain", "separating", "gain", "low", "high", "clear", "t"]
    return pd.DataFrame(found, columns=columns)


def all_gains(scores: pd.DataFrame) -> pd.DataFrame:
    """`gains` at every setting, which a first column names."""
    parts = {setting: gains(scores, setting) for setting in SCHEME_EXPERIMENTS}
    return pd.concat(parts, names=["setting", None]).reset_index("setting").infer_objects()


def _paired_t(changes: pd.Series) -> float:
    return float(changes.mean() / changes.sem()) if changes.sem() > 0 else np.nan


def thinning(scores: pd.DataFrame) -> pd.DataFrame:
    """Figure 8: mean macro-F1 of plain and separating, and the gain, by the share kept."""
    table = method_means(rows_of(scores, "imbalance"), ["dataset", "learner", "kept"])
    table = table.reindex(columns=["plain", "separating"]).sort_index().reset_index()
    return table.assign(gain=table["separating"] - table["plain"])


def cells(scores: pd.DataFrame) -> pd.DataFrame:
    """Every printed figure, with ours at each setting beside it, or NaN where we have none."""
    table = paper.published().rename(columns={"value": "printed"})
    is_du = table["paper"] == paper.DU
    keys = pd.MultiIndex.from_frame(table[CELL])
    for setting in SCHEME_EXPERIMENTS:
        ours = pd.concat(
            [_shares(scores, setting), _f_values(scores, setting), _t_values(scores, setting)]
        )
        table[setting] = ours.set_index(CELL)["value"].reindex(keys).to_numpy(dtype=float)
    for setting, experiment in COMMITTEE_EXPERIMENTS.items():
        means = rows_of(scores, experiment).assign(learner="").groupby(CELL)["value"].mean()
        table.loc[is_du, setting] = means.reindex(keys[is_du]).to_numpy(dtype=float)
    return table


def _shares(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    rows = rows_of(scores, "overlap", "overlap_share")
    return rows[rows["method"] == setting].assign(method="")


def _f_values(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """The paper's class 1 is taken to be the minority."""
    means = rows_of(scores, SCHEME_EXPERIMENTS[setting]).groupby(CELL)["value"].mean()
    wide = means.unstack("metric").reindex(columns=["macro_f1", "f1"])
    wide = wide.assign(f1_class_1=wide["f1"], f1_class_2=2 * wide["macro_f1"] - wide["f1"])
    return wide.melt(var_name="metric", ignore_index=False).reset_index()


def _t_values(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    table = gains(scores, setting)
    return table.assign(method="separating", metric="abs_t_vs_plain", value=table["t"].abs())


def mean_ranks(table: pd.DataFrame) -> tuple[pd.Series, float]:
    """Each column's mean rank over the rows (1 is highest), and the Friedman test's p-value."""
    ranks = table.round(6).rank(axis=1, ascending=False)
    if len(ranks) < 2 or (ranks.nunique(axis=1) == 1).all():
        return ranks.mean(), 1.0
    return ranks.mean(), float(stats.friedmanchisquare(*ranks.to_numpy().T).pvalue)
