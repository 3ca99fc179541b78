"""Computes a data set's diagnosis: its imbalance, and how much and where its classes overlap."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from overlapcore.arrays import Floats, Indices
from overlapcore.data.columns import typed_frame
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import (
    array_preprocessor,
    encode,
    preprocessing_notes,
)
from overlapcore.data.splitting import stratified_sample, time_periods
from overlapcore.diagnosis import measures
from overlapcore.diagnosis.coverage import Coverage, coverage_folds, settle_widths, width_notes
from overlapcore.diagnosis.error_split import ErrorSplit, split_error
from overlapcore.diagnosis.giveaways import (
    KeyColumns,
    find_key_columns,
    grouped_without,
    mostly_lost,
    without_columns,
)
from overlapcore.diagnosis.held_out import HeldOut, class_codes, class_means, cross_validate
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.diagnosis.verdict import judge, with_key_columns
from overlapcore.diagnosis.where import (
    SUSPECT_COLUMNS,
    Rule,
    find_rules,
    rank_suspects,
    separating_columns,
)
from overlapcore.errors import InputError
from overlapcore.models.detector import (
    DetectorSettings,
    OverlapDetector,
    Region,
    as_pairs,
    regions_of,
)
from overlapcore.models.kernel import one_thread
from overlapcore.models.svdd import DEFAULT_NU
from overlapcore.models.width import AUTO, SEARCHED_ROWS
from overlapcore.notices import Detail, Option
from overlapcore.text import counted

# Up to this many rows, the neighbour measures use every row.
ALL_ROWS_UP_TO = 20_000
# Beyond, the classes share this many query rows equally. Neighbours are sought among all rows.
_QUERY_ROWS = 6_000
# N1's minimum spanning tree takes rows² × columns steps. Above this many, it uses a sample.
_TREE_STEPS = 1.6e10
# A class that the tree's sample reduces to fewer rows than this gets no N1.
_TREE_ROWS_PER_CLASS = 10
_COVERAGE_ROWS_PER_CLASS = 4_000
_PERIODS = 6


@one_thread()
def diagnose(
    X: Any,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    nu: Any = DEFAULT_NU,
    width: Any = AUTO,
    exact: bool = False,
    every_row: bool | None = None,
    random_state: int = 0,
    progress: Callable[[float, str], object] = lambda done, stage: None,
) -> Diagnosis:
    """Measure whether a table's trouble is overlap, imbalance, both or neither.

    Logistic regression's held-out balanced error is split into what a better threshold removes,
    what the reference model removes, and what remains. The verdict rests on what remains.

    The features are imputed, encoded and standardised first. Every column of X is used: to have
    IDs and dates left out, pass the table through `load_dataset`.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features), or Dataset
    y : array-like of shape (n_samples,), optional
        The classes. Leave it out if X is a `Dataset`. A loaded data set's X and y bring its groups
        and times with them.
    groups : array-like of shape (n_samples,), optional
        Rows of one group, such as a patient's visits, are held out together and do not count as
        each other's neighbours.
    nu : float or dict of class to float, default=0.1
        The SVDDs' ν, as for `OverlapDetector`. The verdict depends on neither it nor the width.
    width : float, "auto" or dict of class to either, default="auto"
        Their kernel width. "auto" chooses each class's as `OverlapDetector` does, on folds that
        follow the table's duplicates, groups and time.
    exact : bool, default=False
        Never approximate an SVDD, however large its class.
    every_row : bool, optional
        Find every row's neighbours even in a large table, in time that grows with rows squared.
        By default, as `exact`.
    random_state : int, default=0
        Seeds the folds and the samples.
    progress : callable, optional
        Called before each stage with the rough share done and the stage's name.

    Returns
    -------
    Diagnosis

    See Also
    --------
    compare : Which method does best on the table.
    ReferenceClassifier : The better learner.

    References
    ----------
    .. [1] T. K. Ho and M. Basu, "Complexity measures of supervised classification problems", IEEE
       Transactions on Pattern Analysis and Machine Intelligence 24, 2002.
    .. [2] K. Napierala and J. Stefanowski, "Types of minority class examples and their influence on
       learning classifiers from imbalanced data", Journal of Intelligent Information Systems 46,
       2016.

    Examples
    --------
    >>> from overlapcore import diagnose, load_dataset
    >>> data = load_dataset("transfusion")
    >>> diagnose(data.X, data.y).trouble
    'both'
    """
    given = Dataset.from_arrays(X, y, groups)
    dataset = _as_table(given.checked)
    about_arrays = () if isinstance(X, Dataset) else dataset.notices
    settings, seed = DetectorSettings(as_pairs(nu), as_pairs(width), exact), random_state
    detector, group_of = settings.build(), _relations(dataset)
    every_row = exact if every_row is None else every_row
    labels, codes = dataset.labels, class_codes(dataset)
    sizes = np.bincount(codes)

    progress(0.0, "Testing boundaries on unseen rows")
    make_folds = partial(
        coverage_folds, dataset.X, labels, array_preprocessor(), split_keys=dataset.split_keys
    )
    folds = make_folds(rows_per_class=_COVERAGE_ROWS_PER_CLASS, seed=seed)
    searches = settle_widths(
        detector,
        folds.classes,
        lambda: folds if sizes.max() <= SEARCHED_ROWS else make_folds(seed=seed),
    )
    coverage = folds.coverage(detector)

    progress(0.1, "Fitting the boundaries")
    X = encode(dataset).values
    scores = detector.fit(X, labels).scores(X)
    regions = regions_of(scores >= 0)

    progress(0.25, "Finding neighbours")
    queries = np.arange(len(X)) if every_row else _query_rows(labels, len(sizes), seed)
    n3, kdn, types = measures.neighbourhoods(X, codes, queries, group_of)
    row_types = np.full(len(X), -1)
    row_types[queries] = types
    tree, n1 = _n1(X, codes, group_of, seed)

    progress(0.5, "Testing learners on unseen rows")
    held, held_notes = cross_validate(dataset, seed)
    errors = split_error(held) if held else None
    key, errors_without = _key_columns(given, dataset, errors, seed)

    progress(0.9, "Finding where the classes mix")
    rules, columns, suspects = _where(held, errors, seed)
    classes = pd.DataFrame(
        {
            "rows": sizes,
            "best_error": pd.Series(errors and errors.by_class, dataset.classes, float).to_numpy(),
            "width": list(detector.width_.values()),
            "overlap_share": class_means(regions == Region.OVERLAP, codes),
            "outside_share": class_means(regions == Region.NONE, codes),
            "coverage": list(coverage.by_class.values()),
            "fisher_ratio": measures.fisher_ratios(X, codes),
            "n1": n1,
            "n3": class_means(n3, codes[queries]),
            "kdn": class_means(kdn, codes[queries]),
            "balanced_kdn": measures.balanced_kdns(X, codes, group_of, seed),
            **{
                name: class_means(row_types[queries] == position, codes[queries])
                for position, name in enumerate(ROW_TYPES)
            },
        },
        index=pd.Index(dataset.classes, name="class"),
    )
    unjudged = [name for name in dataset.classes if errors and name not in errors.by_class]
    to_expect = errors_without if key and key.give_label_away else None
    trouble, verdict = judge(sizes.max() / sizes.min(), to_expect or errors, unjudged)
    features = measures.feature_overlap(dataset.X, codes)
    features["gives_label_away"] = False
    if key:
        verdict = with_key_columns(verdict, key, errors_without)
        features["gives_label_away"] = features.feature.isin(key.names) & key.give_label_away
    duplicate_rows, conflicting_rows = measures.count_duplicates(dataset.X, codes)
    return Diagnosis(
        trouble=trouble,
        verdict=". ".join([*dataset.findings, verdict]),
        errors=errors,
        key_columns=key,
        errors_without=errors_without,
        rules=rules,
        separating_columns=columns,
        suspects=suspects,
        imbalance_ratio=float(sizes.max() / sizes.min()),
        overlap_share=float(np.mean(regions == Region.OVERLAP)),
        outside_share=float(np.mean(regions == Region.NONE)),
        coverage=coverage,
        width_search=searches,
        approximate=detector.approximate_,
        classes=classes,
        features=features,
        duplicate_rows=duplicate_rows,
        conflicting_rows=conflicting_rows,
        neighbour_rows=len(queries),
        tree_rows=len(tree),
        protocol=_protocol(dataset, held),
        notes=(
            *about_arrays,
            *_table_notes(dataset),
            *held_notes,
            # The verdict rests on none of the measures that these describe.
            *map(Detail, width_notes(searches, classes.rows)),
            *map(Detail, _notes(detector, coverage, len(X), len(queries), codes[tree])),
        ),
        scores=scores,
        row_types=row_types,
        dataset=dataset,
        settings=settings,
        every_row=every_row,
        random_state=seed,
    )


def _key_columns(
    given: Dataset, data: Dataset, errors: ErrorSplit | None, seed: int
) -> tuple[KeyColumns | None, ErrorSplit | None]:
    """What the quick check finds, unless the models refute it, and their errors without it."""
    key = find_key_columns(data)
    if key is None or len(key.names) == data.X.shape[1]:
        return key, None
    if key.give_label_away:  # As a comparison will have the table.
        held, _ = cross_validate(_as_table(grouped_without(given, key.names).checked), seed)
    else:
        held, _ = cross_validate(without_columns(data, key.names), seed)
    if not (held and errors):
        return key, None
    without = split_error(held)
    if key.give_label_away or (
        errors.signal and mostly_lost(errors.best, without.best, errors.chance)
    ):
        return key, without
    return None, None


def _where(
    held: HeldOut | None, errors: ErrorSplit | None, seed: int
) -> tuple[tuple[Rule, ...], tuple[str, ...], pd.DataFrame]:
    """Without a signal, any rule, column or suspect would be an accident."""
    if not (held and errors and errors.signal):
        return (), (), pd.DataFrame(columns=SUSPECT_COLUMNS)
    suspects = rank_suspects(held, plain_will_do=not errors.learner.clear)
    return find_rules(held, seed), separating_columns(held), suspects


def _as_table(data: Dataset) -> Dataset:
    """With X as a DataFrame of named columns and the labels as text, as a file gives them."""
    if len(data.classes) < 2:
        raise InputError("A diagnosis needs rows of at least two classes. Choose another label.")
    if data.original is not None:
        return data
    table = typed_frame(data.X).set_axis(data.y.index)
    return replace(data, X=table, y=data.y.astype("str"), positive=str(data.positive))


def _relations(data: Dataset) -> Indices | None:
    """A column for each way in which rows are related: by group, and by period of time."""
    ways = [] if data.groups is None else [pd.factorize(data.groups)[0]]
    if data.times is not None:
        ways.append(time_periods(data.times, _PERIODS))
    if ways and measures.fewest_unrelated(np.column_stack(ways)) == 0:
        raise InputError(
            "A row shares its group or its time with every other, so it has no neighbour to be "
            "judged by. Choose a column with more groups or times",
            Option("group"),
            Option("time"),
            ".",
        )
    return np.column_stack(ways) if ways else None


def _protocol(data: Dataset, held: HeldOut | None) -> str:
    if held is None:
        return "No learner was tested: the rows allow no folds."
    return (
        f"{data.describe_folds()}. The errors are those of {len(held.rows):,} rows in "
        f"{counted(len(held.splits), 'fold')}, each predicted by models trained on other rows."
    )


def _table_notes(data: Dataset) -> list[str]:
    notes = preprocessing_notes(data.X) if data.original is None else []
    if data.split_keys is not None:
        apart = [] if data.groups is None else ["its duplicates or its group"]
        if data.times is not None:
            apart.append(f"its own period, of {_PERIODS}")
        notes.append(
            f"{data.describe_folds()}. A row's neighbours never come from {', nor '.join(apart)}."
        )
    return notes


def _query_rows(labels: np.ndarray, n_classes: int, seed: int) -> Indices:
    if len(labels) <= ALL_ROWS_UP_TO:
        return np.arange(len(labels))
    return stratified_sample(labels, 0, seed, at_least=_QUERY_ROWS // n_classes)


def _n1(X: Floats, codes: Indices, groups: Indices | None, seed: int) -> tuple[Indices, Floats]:
    """The spanning tree's rows, and each class's N1. A sample keeps the classes' proportions."""
    size = min(ALL_ROWS_UP_TO, int((_TREE_STEPS / X.shape[1]) ** 0.5))
    tree = stratified_sample(codes, size, seed)
    own, rng = None if groups is None else groups[tree], np.random.default_rng(seed)
    on_border = measures.on_class_border(X[tree], codes[tree], rng, own)
    represented = np.bincount(codes[tree]) >= np.bincount(codes).clip(max=_TREE_ROWS_PER_CLASS)
    return tree, np.where(represented, class_means(on_border, codes[tree]), np.nan)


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
