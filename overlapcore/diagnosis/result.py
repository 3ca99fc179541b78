"""A diagnosis, and its forms: a report, a dict, annotated rows and a figure."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Indices
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.coverage import Coverage
from overlapcore.diagnosis.error_split import ErrorSplit
from overlapcore.diagnosis.giveaways import KeyColumns
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.diagnosis.verdict import next_step, predict_settings
from overlapcore.diagnosis.where import Rule
from overlapcore.display import Displayed, from_reports
from overlapcore.io.table import append_columns
from overlapcore.models.detector import REGION_NAMES, DetectorSettings, regions_of
from overlapcore.models.width import WidthSearch
from overlapcore.notices import unnamed, worded

NOT_SAMPLED = "not sampled"

_SUSPECTS_IN_JSON = 100


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Displayed):
    """What `diagnose` found. A notebook shows it as a table and a figure. Shares run from 0 to 1.

    Attributes
    ----------
    trouble, verdict : str
        "both", "overlap", "imbalance", "neither", "no signal" or "unknown"; and a sentence on why.
        They are judged without any `giveaways`.
    next_step : str
        What to do about it.
    best_balanced_error : float
        The remaining error: the least held-out balanced error reached. NaN with too few rows.
    errors : ErrorSplit or None
        Its interval, and the three parts of the plain learner's error.
    key_columns : KeyColumns or None
        The ``names`` of columns that give the label away, or that most of the score rests on.
    errors_without : ErrorSplit or None
        The errors without those columns, if there are others.
    predict_settings : dict
        The options of ``overlapcore predict`` that fit the best model, without any `giveaways`.
        Empty if there is no signal.
    rules : tuple of Rule
        A few parts of the table, in its own columns and units; the most mixed first.
    separating_columns : tuple of str
        The columns that tell the classes apart, alone or together; the best first.
    suspects : DataFrame
        The rows with a likelier label than their own, the most suspect first: ``row`` (from 1),
        ``label``, ``likelier label``, ``probability of label`` and ``finding``, which is "looks
        mislabelled" or "mixed". Without a signal it is empty, as are `rules` and
        `separating_columns`.
    imbalance_ratio : float
        The largest class's rows over the smallest's.
    overlap_share, outside_share : float
        The rows in the overlap region, inside two or more SVDD boundaries; and inside none.
    coverage : Coverage
        Held-out coverage at the same settings.
    width_search : dict of class to WidthSearch
        For each class whose width "auto" chose, the reason, as for `SVDD`.
    approximate : bool
        Whether any SVDD is approximate.
    classes : DataFrame
        Indexed by class: ``rows``, ``best_error``, ``width``, ``overlap_share``, ``outside_share``,
        ``coverage``, ``fisher_ratio``, ``n1``, ``n3``, ``kdn``, ``balanced_kdn``, and the shares
        ``safe``, ``borderline``, ``rare`` and ``outlier``. NaN where a class is too small.
    features : DataFrame
        ``feature``, ``overlap`` and ``gives_label_away``; the most overlapping first.
    separation : Series
        How well each column alone parts the classes, which is 1 − that ``overlap``; the best first.
    duplicate_rows, conflicting_rows : int
        Rows whose features repeat an earlier row's; rows duplicated with another label.
    neighbour_rows, tree_rows : int
        The rows behind N3, kDN and the row types; and behind N1.
    protocol : str
        How the rows were split.
    notes : tuple of str
        One sentence for each figure that is approximate or comes from a sample.
    scores : ndarray of shape (rows, classes)
        Each SVDD's score. Zero or more is inside.
    row_types : ndarray of shape (rows,)
        Positions in `ROW_TYPES`, or −1 for a row that was not sampled.
    dataset : Dataset
        The data, with its labels as text.
    settings : DetectorSettings
        The SVDDs' `nu`, `width` and `exact`, as they were asked for.
    every_row, random_state
        As `diagnose` used them.
    giveaways : tuple of str
        The columns that give the label away, alone or together. Each may be a leak.

    See Also
    --------
    diagnose : Computes it.

    Examples
    --------
    >>> from overlapcore import diagnose, load_dataset
    >>> diagnose(load_dataset("haberman")).to_dict()["classes"]
    {'died': 81, 'survived': 225}
    """

    trouble: str
    verdict: str
    errors: ErrorSplit | None
    key_columns: KeyColumns | None
    errors_without: ErrorSplit | None
    rules: tuple[Rule, ...]
    separating_columns: tuple[str, ...]
    suspects: pd.DataFrame
    imbalance_ratio: float
    overlap_share: float
    outside_share: float
    coverage: Coverage
    width_search: dict[str, WidthSearch]
    approximate: bool
    classes: pd.DataFrame
    features: pd.DataFrame
    duplicate_rows: int
    conflicting_rows: int
    neighbour_rows: int
    tree_rows: int
    protocol: str
    notes: tuple[str, ...]
    scores: Floats
    row_types: Indices
    dataset: Dataset
    settings: DetectorSettings
    every_row: bool
    random_state: int

    @property
    def giveaways(self) -> tuple[str, ...]:
        """The columns that give the label away, alone or together. Each may be a leak."""
        return tuple(self.features.feature[self.features.gives_label_away])

    @property
    def best_balanced_error(self) -> float:
        """The remaining error. NaN if there are too few rows."""
        return self.errors.best if self.errors else math.nan

    @property
    def separation(self) -> pd.Series:
        """How well each column alone parts the classes, the best first."""
        return 1 - self.features.set_index("feature")["overlap"][::-1].rename("separation")

    @property
    def next_step(self) -> str:
        """What to do about the trouble."""
        return next_step(self.errors_to_expect, self.key_columns)

    @property
    def errors_to_expect(self) -> ErrorSplit | None:
        """The errors on new rows, for which any `giveaways` are not known."""
        return self.errors_without if self.giveaways else self.errors

    @property
    def predict_settings(self) -> dict[str, Any]:
        """The options of ``overlapcore predict`` that reach the `errors_to_expect`."""
        return predict_settings(self.errors_to_expect, self.dataset)

    @property
    def svdd_sentence(self) -> str:
        """The overlap region's share, the coverage, and their settings."""
        coverage = "n/a" if math.isnan(self.coverage.overall) else f"{self.coverage.overall:.1%}"
        text = (
            f"{self.overlap_share:.1%} of the rows are in the overlap region and "
            f"{self.outside_share:.1%} are inside no boundary, at {self.svdd_settings}. Held-out "
            f"coverage, the share of unseen rows inside their own class's boundary, is {coverage}."
        )
        bars = " or ".join(dict.fromkeys(f"{each.bar:.0%}" for each in self.width_search.values()))
        if bars:
            text += f" A class's suggested width is the narrowest whose coverage reaches {bars}."
        if any(each.too_wide for each in self.width_search.values()):
            text += " Where that would take in other classes, it is narrower still."
        return text

    def report(self) -> str:
        """Write the diagnosis as text.

        Returns
        -------
        str
            What ``overlapcore inspect --details`` prints, with Python for its flags and command.
        """
        return from_reports("diagnosis_layout").diagnosis_text(self)

    def to_dict(self) -> dict[str, Any]:
        """Convert the diagnosis to plain Python values.

        Returns
        -------
        dict
            What ``overlapcore inspect --json`` prints. NaN and infinity become None.
        """
        dataset, errors = self.dataset, self.errors
        suspects = self.suspects.head(_SUSPECTS_IN_JSON)
        return _without_non_finite(
            {
                "rows": len(dataset.X),
                "features": dataset.X.shape[1],
                "label": dataset.label,
                "positive": dataset.positive,
                "classes": dataset.counts,
                "missing_cells": int(dataset.X.isna().to_numpy().sum()),
                "ignored_columns": list(dataset.ignored),
                "trouble": self.trouble,
                "verdict": self.verdict,
                "next_step": worded(self.next_step, unnamed),
                "predict_settings": self.predict_settings,
                "best_balanced_error": self.best_balanced_error,
                "best_balanced_error_interval": errors and list(errors.interval),
                "bayes_balanced_error": errors and errors.bayes,
                "error_split": errors and _split_to_dict(errors),
                "rules": [
                    {
                        "rule": r.text,
                        "rows": r.rows,
                        "classes": r.counts,
                        "mostly": r.mostly,
                        "overlap": r.overlap,
                    }
                    for r in self.rules
                ],
                "separating_columns": list(self.separating_columns),
                "suspects": suspects.rename(columns=lambda name: name.replace(" ", "_")).to_dict(
                    "records"
                ),
                "imbalance_ratio": self.imbalance_ratio,
                "nu": self.settings.nu,
                "width": self.settings.width,
                "width_search": {
                    name: {
                        "width": each.width,
                        "bar": each.bar,
                        "widths": list(each.widths),
                        "coverages": list(each.coverages),
                        "admitted": list(each.admitted),
                    }
                    for name, each in self.width_search.items()
                },
                "approximate": self.approximate,
                "overlap_share": self.overlap_share,
                "outside_share": self.outside_share,
                "held_out_coverage": self.coverage.overall,
                "by_class": self.classes.to_dict("index"),
                "feature_overlap": self.features.set_index("feature").overlap.to_dict(),
                "giveaway_features": list(self.giveaways),
                "key_columns": list(self.key_columns.names) if self.key_columns else [],
                "best_balanced_error_without": self.errors_without and self.errors_without.best,
                "duplicate_rows": self.duplicate_rows,
                "conflicting_rows": self.conflicting_rows,
                "notes": list(map(worded, dict.fromkeys([*dataset.notices, *self.notes]))),
            }
        )

    def annotated_rows(self) -> pd.DataFrame:
        """Add each row's region, SVDD scores and row type to the table as read.

        Returns
        -------
        DataFrame
            Every column and row, IDs included. Rows that took no part, such as those without a
            label, have the added columns blank.
        """
        dataset = self.dataset
        marker = " (approximate)" if self.approximate else ""
        added = pd.DataFrame(
            {
                f"region{marker}": REGION_NAMES[regions_of(self.scores >= 0)],
                **{
                    f"score {name}{marker}": scores
                    for name, scores in zip(dataset.classes, self.scores.T, strict=True)
                },
                "row type": np.array([*ROW_TYPES, NOT_SAMPLED])[self.row_types],
            },
            index=dataset.X.index,
        )
        return append_columns(self._original, added)

    def suspect_rows(self) -> pd.DataFrame:
        """Give each of the `suspects` with its cells in the table as read.

        Returns
        -------
        DataFrame
            What ``overlapcore inspect --suspects`` writes. The row number and its own label come
            first.
        """
        names = ["row", "probability of label", "likelier label", "finding"]
        found = self.suspects.set_axis(self.suspects.row - 1)[names]
        rows = append_columns(self._original.loc[found.index], found).rename_axis(None)
        number, *added = rows.columns[-len(names) :]
        first = [number, *rows.columns.intersection([self.dataset.label]), *added]
        return rows[[*first, *rows.columns.drop(first)]]

    @property
    def _original(self) -> pd.DataFrame:
        data = self.dataset
        return pd.concat([data.X, data.y], axis=1) if data.original is None else data.original

    @property
    def svdd_settings(self) -> str:
        """The SVDDs' ν and widths, in a phrase."""
        nu, widths = self.settings.nu, self.classes.width
        text = "ν by class" if isinstance(nu, tuple) else f"ν {nu:g}"
        text += ", suggested " if len(self.width_search) == len(widths) else ", "
        if widths.nunique() == 1:
            return f"{text}width {widths.min():g}"
        joint = "and" if widths.nunique() == 2 else "to"
        return f"{text}widths {widths.min():g} {joint} {widths.max():g}"


def _split_to_dict(errors: ErrorSplit) -> dict[str, Any]:
    names = "plain", "thresholded", "reference", "chance", "rows"
    gains = {"removed_by_threshold": errors.threshold, "removed_by_learner": errors.learner}
    return {name: getattr(errors, name) for name in names} | {
        name: {"part": gain.part, "measured": gain.measured, "interval": [gain.low, gain.high]}
        for name, gain in gains.items()
    }


def _without_non_finite(value: Any) -> Any:
    """JSON has no NaN or infinity; they become null."""
    if isinstance(value, dict):
        return {key: _without_non_finite(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
