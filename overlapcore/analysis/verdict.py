"""Is the trouble overlap, imbalance, both or neither?

The SVDD's overlap share depends on its settings, and plain kDN rises with imbalance alone. So
overlap is judged by kDN between equal-sized samples, which depends on neither.
"""

import pandas as pd

IMBALANCED_FROM = 2.0
OVERLAPPING_FROM = 0.1

_HEADLINES = {
    "both": "Both overlap and imbalance",
    "overlap": "Overlap, not imbalance",
    "imbalance": "Imbalance, not overlap",
    "neither": "Neither overlap nor imbalance",
}


def judge(sizes: pd.Series, balanced_kdn: pd.Series) -> tuple[str, str]:
    """The trouble ("both", "overlap", "imbalance", "neither" or "unknown") and a sentence on it.

    Both arguments are indexed by class. The most mixed class decides on overlap.
    """
    ratio = sizes.max() / sizes.min()
    imbalanced = ratio >= IMBALANCED_FROM
    balance = (
        f"the largest class has {ratio:,.1f} times the rows of the smallest "
        f"({IMBALANCED_FROM:g} or more is imbalance)"
    )
    if balanced_kdn.isna().all():
        if imbalanced:
            return "imbalance", f"Imbalance, with too few rows to judge overlap: {balance}."
        return "unknown", f"No imbalance, and too few rows to judge overlap: {balance}."

    mixed = balanced_kdn.max()
    if mixed >= OVERLAPPING_FROM:
        trouble = "both" if imbalanced else "overlap"
    else:
        trouble = "imbalance" if imbalanced else "neither"
    compared = "the two classes"
    if len(sizes) > 2:
        compared = f"the most mixed class, “{balanced_kdn.idxmax()}”, and the rest"
    return trouble, (
        f"{_HEADLINES[trouble]}: with {compared} sampled to equal size, {mixed:.1%} of a row's "
        f"nearest neighbours are from the other side ({OVERLAPPING_FROM:.0%} or more is overlap), "
        f"and {balance}."
    )
