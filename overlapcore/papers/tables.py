"""A run's scores as tables: the papers' own, and those on which their claims are judged."""

import numpy as np
import pandas as pd

from overlapcore.experiments.statistics import bonferroni, corrected_mean, friedman, ranks_in_rows
from overlapcore.papers import published as paper

CELL = ["dataset", "method", "learner", "metric"]
SETTINGS = {
    "defaults": "Our defaults",
    "matched": "Printed overlap",
    "tuned": "Tuned",
    "wide": "Wide kernel",
}
SCHEME_EXPERIMENTS = {
    "defaults": "schemes",
    "matched": "schemes-matched",
    "tuned": "schemes-tuned",
}
COMMITTEE_EXPERIMENTS = {"defaults": "sce-svm", "tuned": "sce-svm-tuned"}
PLANE_EXPERIMENTS = {"defaults": "hyperplanes", "wide": "hyperplanes-wide"}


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
        tests = bonferroni(
            [corrected_mean(changes[learner], 1 / (len(changes) - 1)) for learner in changes]
        )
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


def scheme_scores(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Macro-F1 by data set and learner, with one column a scheme."""
    rows = rows_of(scores, SCHEME_EXPERIMENTS[setting], "macro_f1")
    return method_means(rows, ["dataset", "learner"]).reindex(columns=paper.SCHEMES)


def printed_scheme_scores() -> pd.DataFrame:
    """The same from the paper's Tables 2 and 3."""
    rows = paper.published().query(f"paper == '{paper.XIONG}' and table in (2, 3)")
    return method_means(rows, ["dataset", "learner"])[list(paper.SCHEMES)]


def gains_by_set(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Separating's mean gain with the rule learners, the boundary learners and all five."""
    gain = gains(scores, setting).pivot(index="dataset", columns="learner", values="gain")
    groups = {
        "rule": paper.RULE_LEARNERS,
        "boundary": paper.BOUNDARY_LEARNERS,
        "all": paper.XIONG_LEARNERS,
    }
    return pd.DataFrame(
        {name: gain.reindex(columns=of).mean(axis=1) for name, of in groups.items()}
    )


def gain_by_share(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Per data set, the overlap share and separating's mean gain."""
    share = overlaps(scores, setting)["overlap_share"]
    return pd.DataFrame({"share": share, "gain": gains_by_set(scores, setting)["all"]}).dropna()


def svm_gain_by_kept(scores: pd.DataFrame) -> pd.DataFrame:
    """Separating's gain with the linear SVM by data set, with one column a share kept."""
    rows = thinning(scores).query("learner == 'svm'")
    table = rows.pivot(index="dataset", columns="kept", values="gain")
    return table.reindex(columns=paper.SHARES_KEPT).dropna()


def plane_distances(scores: pd.DataFrame, setting: str = "defaults") -> pd.DataFrame:
    """Each trial's distances of h2, h3 and h4 from h1, then ``h3_angle`` and ``h4_angle``.

    A degenerate plane's distance is infinite. Version 0.1 saved only offsets: its runs give those
    as the distances, and no angle columns.
    """

    def measured(metric: str) -> pd.DataFrame:
        rows = rows_of(scores, PLANE_EXPERIMENTS[setting], metric)
        table = rows.pivot(index=["repeat", "kept"], columns="method", values="value")
        return table.reindex(columns=["h2", "h3", "h4"])

    if (distances := measured("distance")).empty:
        return measured("offset").fillna(np.inf)
    return distances.fillna(np.inf).join(measured("angle")[["h3", "h4"]].add_suffix("_angle"))


def plane_angles(distances: pd.DataFrame, plane: str) -> pd.Series:
    """A plane's angles in that table. Without any, the planes are taken to be parallel."""
    return distances.get(f"{plane}_angle", pd.Series(0.0, distances.index))


def rival_scores(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Paper 2's scores by data set and metric, with one column a method."""
    rows = rows_of(scores, COMMITTEE_EXPERIMENTS[setting])
    table = method_means(rows, ["dataset", "metric"])
    return table.reindex(columns=paper.DU_METHODS).dropna()


def printed_rival_scores() -> pd.DataFrame:
    """The same from the paper's Tables 2 to 4."""
    rows = paper.published().query(f"paper == '{paper.DU}'")
    return method_means(rows, ["dataset", "metric"])[list(paper.DU_METHODS)]


def seed_spread(scores: pd.DataFrame) -> pd.Series:
    """By data set and metric, the standard deviation of SCE-SVM's score over its seeds."""
    rows = rows_of(scores, "sce-svm-seeds")
    means = rows.groupby(["dataset", "metric", "repeat"], sort=False)["value"].mean()
    return means.groupby(["dataset", "metric"], sort=False).std().dropna()


def ranks_across_sets(table: pd.DataFrame) -> tuple[pd.Series, float]:
    """Mean ranks and Friedman's p, with each data set counted once, by its mean ranks.

    One set's cells share their rows, so counting them apart would overstate the evidence.
    """
    ranks = ranks_in_rows(-ranks_in_rows(table.round(6)).groupby("dataset").mean())
    return ranks.mean(), friedman(ranks).p_value


def wins(table: pd.DataFrame) -> pd.DataFrame:
    """Whether each method is the best of its row. All that tie are."""
    return table.ge(table.max(axis=1) - 1e-9, axis=0)
