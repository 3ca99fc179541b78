"""A data set's diagnosis: how imbalanced it is, how much its classes overlap, and where."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone

from overlapcore.arrays import Floats, Indices
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor, encode
from overlapcore.data.sampling import stratified_sample
from overlapcore.diagnosis import measures
from overlapcore.diagnosis.columns import count_duplicates, feature_overlap
from overlapcore.diagnosis.coverage import Coverage, cut_folds
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.errors import InputError
from overlapcore.io.table import append_columns
from overlapcore.models.detector import OverlapDetector

REGIONS = ("inside no boundary", "non-overlap", "overlap")
NOT_SAMPLED = "not sampled"

# Up to this many rows, the neighbour measures use every row.
ALL_ROWS_UP_TO = 20_000
# Beyond, the classes share this many query rows equally. Neighbours are sought among all rows.
_QUERY_ROWS = 6_000
# The spanning tree takes rows² × columns steps.
_TREE_STEPS = 1.6e10
# A class that the tree's sample cuts to fewer rows than this gets no N1.
_TREE_ROWS_PER_CLASS = 10
_COVERAGE_ROWS_PER_CLASS = 4_000

IMBALANCED_FROM = 2.0
OVERLAPPING_FROM = 0.1

_HEADLINES = {
    "both": "Both overlap and imbalance",
    "overlap": "Overlap, not imbalance",
    "imbalance": "Imbalance, not overlap",
    "neither": "Neither overlap nor imbalance",
}


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What `diagnose` found. Shares run from 0 to 1.

    Attributes
    ----------
    trouble, verdict : str
        "both", "overlap", "imbalance", "neither" or "unknown"; and one sentence that says why.
    imbalance_ratio : float
        The largest class's rows over the smallest's.
    overlap_share, outside_share : float
        The rows inside two or more SVDD boundaries, and inside none.
    coverage : Coverage
        Held-out coverage at the same settings.
    approximate : bool
        Whether any SVDD is approximate.
    classes : DataFrame
        Indexed by class: ``rows``, ``overlap_share``, ``outside_share``, ``coverage``,
        ``fisher_ratio``, ``n1``, ``n3``, ``kdn``, ``balanced_kdn``, and the shares ``safe``,
        ``borderline``, ``rare`` and ``outlier``. NaN where a class is too small.
    features : DataFrame
        ``feature``, ``overlap`` and ``gives_label_away``; the most overlapping first.
    duplicate_rows, conflicting_rows : int
        Rows whose features repeat an earlier row's; rows with such a twin of another label.
    neighbour_rows, tree_rows : int
        The rows behind N3, kDN and the row types; and behind N1.
    notes : tuple of str
        One sentence for each figure that is approximate or comes from a sample.
    scores : ndarray of shape (rows, classes)
        Each SVDD's score. Zero or more is inside.
    row_types : ndarray of shape (rows,)
        Positions in `ROW_TYPES`, or −1 for a row that was not sampled.
    """

    trouble: str
    verdict: str
    imbalance_ratio: float
    overlap_share: float
    outside_share: float
    coverage: Coverage
    approximate: bool
    classes: pd.DataFrame
    features: pd.DataFrame
    duplicate_rows: int
    conflicting_rows: int
    neighbour_rows: int
    tree_rows: int
    notes: tuple[str, ...]
    scores: Floats
    row_types: Indices

    @property
    def giveaways(self) -> tuple[str, ...]:
        """The columns that alone all but settle the label. Each may be a leak."""
        return tuple(self.features.feature[self.features.gives_label_away])


def diagnose(
    dataset: Dataset,
    detector: OverlapDetector | None = None,
    *,
    every_row: bool = False,
    seed: int = 0,
    progress: Callable[[float, str], object] = lambda done, stage: None,
) -> Diagnosis:
    """Measure a data set's overlap and imbalance, on its encoded and standardised features.

    Parameters
    ----------
    detector : OverlapDetector, optional
        The SVDD settings. A copy is fitted.
    every_row : bool, default=False
        Find every row's neighbours even in a large table, in time that grows with rows squared.
    seed : int, default=0
        Seeds the folds and the samples.
    progress : callable
        Called before each stage with the rough share done and the stage's name.

    Examples
    --------
    >>> from overlapcore.data.loading import load_dataset
    >>> diagnose(load_dataset("transfusion")).trouble
    'both'
    """
    if len(dataset.classes) < 2:
        raise InputError("A diagnosis needs rows of at least two classes. Choose another label.")
    detector = OverlapDetector() if detector is None else clone(detector)
    labels = dataset.labels
    codes = np.searchsorted(dataset.classes, labels)
    sizes = np.bincount(codes)

    progress(0.0, "Fitting the boundaries")
    X = encode(dataset).values
    scores = detector.fit(X, labels).scores(X)
    boundaries = (scores >= 0).sum(axis=1)

    progress(0.25, "Testing the boundaries on unseen rows")
    folds = cut_folds(
        dataset.X, labels, Preprocessor(), rows_per_class=_COVERAGE_ROWS_PER_CLASS, seed=seed
    )
    coverage = folds.coverage(detector)

    progress(0.4, "Finding neighbours")
    queries = np.arange(len(X)) if every_row else _query_rows(labels, len(sizes), seed)
    n3, kdn = measures.foreign_neighbours(X, codes, queries)
    row_types = np.full(len(X), -1)
    row_types[queries] = measures.row_types(kdn)
    tree, n1 = _n1(X, codes, seed)

    progress(0.85, "Comparing the columns")
    classes = pd.DataFrame(
        {
            "rows": sizes,
            "overlap_share": _class_means(boundaries >= 2, codes),
            "outside_share": _class_means(boundaries == 0, codes),
            "coverage": list(coverage.by_class.values()),
            "fisher_ratio": measures.fisher_ratios(X, codes),
            "n1": n1,
            "n3": _class_means(n3, codes[queries]),
            "kdn": _class_means(kdn, codes[queries]),
            "balanced_kdn": _balanced_kdns(X, codes, seed),
            **{
                name: _class_means(row_types[queries] == position, codes[queries])
                for position, name in enumerate(ROW_TYPES)
            },
        },
        index=pd.Index(dataset.classes, name="class"),
    )
    trouble, verdict = judge(classes.rows, classes.balanced_kdn)
    duplicate_rows, conflicting_rows = count_duplicates(dataset.X, codes)
    return Diagnosis(
        trouble=trouble,
        verdict=verdict,
        imbalance_ratio=float(sizes.max() / sizes.min()),
        overlap_share=float(np.mean(boundaries >= 2)),
        outside_share=float(np.mean(boundaries == 0)),
        coverage=coverage,
        approximate=detector.approximate_,
        classes=classes,
        features=feature_overlap(dataset.X, codes),
        duplicate_rows=duplicate_rows,
        conflicting_rows=conflicting_rows,
        neighbour_rows=len(queries),
        tree_rows=len(tree),
        notes=_notes(detector, coverage, len(X), len(queries), codes[tree]),
        scores=scores,
        row_types=row_types,
    )


def annotated_rows(dataset: Dataset, diagnosis: Diagnosis) -> pd.DataFrame:
    """The table as read, IDs included, with each row's region, SVDD scores and row type added.

    Rows that took no part, such as those without a label, are kept, with the additions blank.
    """
    original = dataset.original
    if original is None:
        original = pd.concat([dataset.X, dataset.y], axis=1)
    marker = " (approximate)" if diagnosis.approximate else ""
    boundaries = (diagnosis.scores >= 0).sum(axis=1)
    added = pd.DataFrame(
        {
            f"region{marker}": np.array(REGIONS)[boundaries.clip(max=2)],
            **{
                f"score {name}{marker}": scores
                for name, scores in zip(dataset.classes, diagnosis.scores.T, strict=True)
            },
            "row type": np.array([*ROW_TYPES, NOT_SAMPLED])[diagnosis.row_types],
        },
        index=dataset.X.index,
    )
    return append_columns(original, added)


def _query_rows(labels: np.ndarray, n_classes: int, seed: int) -> Indices:
    if len(labels) <= ALL_ROWS_UP_TO:
        return np.arange(len(labels))
    return stratified_sample(labels, 0, seed, at_least=_QUERY_ROWS // n_classes)


def _class_means(values: np.ndarray, codes: Indices) -> Floats:
    return np.bincount(codes, values) / np.bincount(codes)


def _n1(X: Floats, codes: Indices, seed: int) -> tuple[Indices, Floats]:
    """The spanning tree's rows, and each class's N1. A sample keeps the classes' proportions."""
    size = min(ALL_ROWS_UP_TO, int((_TREE_STEPS / X.shape[1]) ** 0.5))
    tree = stratified_sample(codes, size, seed)
    on_border = measures.on_class_border(X[tree], codes[tree], np.random.default_rng(seed))
    represented = np.bincount(codes[tree]) >= np.bincount(codes).clip(max=_TREE_ROWS_PER_CLASS)
    return tree, np.where(represented, _class_means(on_border, codes[tree]), np.nan)


def _balanced_kdns(X: Floats, codes: Indices, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    if codes.max() == 1:  # either class against the rest is the same comparison
        return [measures.balanced_kdn(X, codes == 0, rng)] * 2
    return [measures.balanced_kdn(X, codes == code, rng) for code in range(codes.max() + 1)]


def _notes(
    detector: OverlapDetector, coverage: Coverage, n_rows: int, n_queries: int, tree_codes: Indices
) -> tuple[str, ...]:
    notes = []
    if detector.approximate_:
        notes.append("The SVDD boundaries are approximate, because a class is large.")
    if coverage.sampled:
        notes.append(f"Held-out coverage is estimated from a sample of {coverage.rows:,} rows.")
    if n_queries < n_rows:
        notes.append(
            f"N3, kDN and the row types are estimated from a sample of {n_queries:,} rows, "
            f"whose neighbours were sought among all {n_rows:,}."
        )
    if len(tree_codes) < n_rows:
        notes.append(
            f"N1 is that of a stratified sample of {len(tree_codes):,} rows, with "
            f"{np.bincount(tree_codes).min():,} of the smallest class. It tends to err high."
        )
    return tuple(notes)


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
