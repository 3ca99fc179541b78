"""Tables like those that people bring: classes that overlap, categories and gaps."""

from pathlib import Path

import numpy as np
import pandas as pd

_LEVELS = (3, 5, 8, 12)
_INFORMATIVE = 6
_GAP_SHARE = 0.03

SHAPES = {
    "usual": {"rows": 5_000},
    "long": {"rows": 50_000},
    "wide": {"rows": 200, "numbers": 1_895},
    "many classes": {"rows": 5_000, "classes": 30},
}
"""The arguments of `mixed_table` for each shape that the benchmarks time."""


def mixed_table(rows: int, numbers: int = 10, classes: int = 2, seed: int = 0) -> pd.DataFrame:
    """Numbers, four categories and last a `label`, whose largest class is 4 times its smallest.

    The seed changes only the rows, so two seeds give training and test rows of one problem.
    With two classes, the remaining error is about a fifth.
    """
    problem, rng = np.random.default_rng(12345), np.random.default_rng(seed)
    shares = np.geomspace(4, 1, classes)
    y = rng.choice(classes, size=rows, p=shares / shares.sum())
    X = rng.normal(size=(rows, numbers))
    centres = problem.normal(size=(classes, _INFORMATIVE))
    X[:, :_INFORMATIVE] += 0.4 * centres[y]
    # One class is also more spread out, so that no plane is the best boundary.
    X[:, :2] *= np.where(y == classes - 1, 1.5, 1)[:, None]
    table = pd.DataFrame((X * problem.uniform(1, 50, numbers)).round(3)).add_prefix("number_")
    for at, levels in enumerate(_LEVELS):
        leanings = 0.4 * problem.normal(size=(classes, levels))
        level = (leanings[y] + rng.gumbel(size=(rows, levels))).argmax(axis=1)
        table[f"category_{at}"] = np.array(list("abcdefghijkl"))[level]
    with_gaps = table.columns[::3]
    table[with_gaps] = table[with_gaps].mask(rng.random((rows, len(with_gaps))) < _GAP_SHARE)
    names = ["no", "yes"] if classes == 2 else [f"class_{at}" for at in range(classes)]
    return pd.concat([table, pd.Series(np.array(names)[y], name="label")], axis=1)


def write_shape(folder: Path, shape: str) -> Path:
    path = folder / f"{shape.replace(' ', '-')}.csv"
    mixed_table(**SHAPES[shape]).to_csv(path, index=False)
    return path
