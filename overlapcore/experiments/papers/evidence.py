"""The small tables on which the claims are judged. The page draws these same tables."""

import numpy as np
import pandas as pd

from overlapcore.experiments.papers import published as paper
from overlapcore.experiments.papers import tables


def scheme_scores(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Macro-F1 by data set and learner, with one column a scheme."""
    rows = tables.rows_of(scores, tables.SCHEME_EXPERIMENTS[setting], "macro_f1")
    return tables.method_means(rows, ["dataset", "learner"]).reindex(columns=paper.SCHEMES)


def printed_scheme_scores() -> pd.DataFrame:
    """The same from the paper's Tables 2 and 3."""
    rows = paper.published().query(f"paper == '{paper.XIONG}' and table in (2, 3)")
    return tables.method_means(rows, ["dataset", "learner"])[list(paper.SCHEMES)]


def gains_by_set(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Separating's mean gain with the rule learners, the boundary learners and all five."""
    gain = tables.gains(scores, setting).pivot(index="dataset", columns="learner", values="gain")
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
    share = tables.overlaps(scores, setting)["overlap_share"]
    return pd.DataFrame({"share": share, "gain": gains_by_set(scores, setting)["all"]}).dropna()


def svm_gain_by_kept(scores: pd.DataFrame) -> pd.DataFrame:
    """Separating's gain with the linear SVM by data set, with one column a share kept."""
    rows = tables.thinning(scores).query("learner == 'svm'")
    table = rows.pivot(index="dataset", columns="kept", values="gain")
    return table.reindex(columns=paper.SHARES_KEPT).dropna()


def plane_offsets(scores: pd.DataFrame) -> pd.DataFrame:
    """Each trial's offsets of h2, h3 and h4 from h1. A degenerate plane's is infinite."""
    rows = tables.rows_of(scores, "hyperplanes")
    table = rows.pivot(index=["repeat", "kept"], columns="method", values="value")
    return table.reindex(columns=["h2", "h3", "h4"]).fillna(np.inf)


def rival_scores(scores: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Paper 2's scores by data set and metric, with one column a method."""
    rows = tables.rows_of(scores, tables.COMMITTEE_EXPERIMENTS[setting])
    table = tables.method_means(rows, ["dataset", "metric"])
    return table.reindex(columns=paper.DU_METHODS).dropna()


def printed_rival_scores() -> pd.DataFrame:
    """The same from the paper's Tables 2 to 4."""
    rows = paper.published().query(f"paper == '{paper.DU}'")
    return tables.method_means(rows, ["dataset", "metric"])[list(paper.DU_METHODS)]


def seed_spread(scores: pd.DataFrame) -> pd.Series:
    """By data set and metric, the standard deviation of SCE-SVM's score over its seeds."""
    rows = tables.rows_of(scores, "sce-svm-seeds")
    means = rows.groupby(["dataset", "metric", "repeat"], sort=False)["value"].mean()
    return means.groupby(["dataset", "metric"], sort=False).std().dropna()


def ranks_across_sets(table: pd.DataFrame) -> tuple[pd.Series, float]:
    """Mean ranks and Friedman's p, with each data set counted once, by its mean ranks.

    One set's cells share their rows, so counting them apart would overstate the evidence.
    """
    within = table.round(6).rank(axis=1).groupby("dataset").mean()
    return tables.mean_ranks(within)


def wins(table: pd.DataFrame) -> pd.DataFrame:
    """Whether each method is the best of its row. All that tie are."""
    return table.ge(table.max(axis=1) - 1e-9, axis=0)
