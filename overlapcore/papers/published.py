"""The papers' published results, and the data sets and methods that they used."""

from pathlib import Path

import pandas as pd

XIONG, DU = "xiong-2013", "du-2017"

BINARY_SETS = ("ionosphere", "fourclass", "sonar", "transfusion", "splice", "pima", "german")
MULTICLASS_SETS = ("glass", "balance", "vehicle")
XIONG_SETS = BINARY_SETS + MULTICLASS_SETS
THINNED_SETS = BINARY_SETS[:5]
SHARES_KEPT = (0.8, 0.6, 0.4, 0.2)
SCHEMES = ("discarding", "merging", "hierarchical", "separating")
RULE_LEARNERS = ("c45", "ripper")
BOUNDARY_LEARNERS = ("nb", "knn", "svm")
XIONG_LEARNERS = RULE_LEARNERS + BOUNDARY_LEARNERS

DU_SETS = ("pima", "phoneme", "haberman", "balance", "letter")
DU_METHODS = ("cluster-centroids", "plain", "adaboost", "smote", "smoteboost", "sce-svm")
DU_METRICS = ("roc_auc", "f1", "g_mean")
DU_LEARNER = "rbf-svm"
AGAINST_REST = {"balance": "B", "letter": "A"}


def published() -> pd.DataFrame:
    """Every figure in the papers' result tables: paper, table, dataset, method, learner, metric.

    Du and Zhang's column "SVM" gets our name for it, ``plain``.
    """
    table = pd.read_csv(Path(__file__).with_name("published.csv"), keep_default_na=False)
    return table.replace({"method": {"svm": "plain"}})


def printed_share(dataset: str) -> float:
    """The overlap share in Table 1 of Xiong et al."""
    shares = published().query("metric == 'overlap_share'").set_index("dataset")["value"]
    return float(shares[dataset])
