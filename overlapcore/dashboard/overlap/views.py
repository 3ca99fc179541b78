"""The Overlap page's views, the settings that choose one, and the fits behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.fits.fitted_overlap import FeatureSpace
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.link import DATA_BOUND
from overlapcore.dashboard.core.state.settings import Choice, pick_axes, pick_features
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
from overlapcore.data.splitting import stratified_sample
from overlapcore.diagnosis.coverage import coverage_folds
from overlapcore.models.detector import DetectorSettings
from overlapcore.plotting.projection import (
    has_own_units,
    most_separating_pair,
)

BOUNDARIES, SCORES, PROJECTION, REFIT = "boundaries", "scores", "projection", "refit"

_VIEW = Choice(
    f"{DATA_BOUND}view",
    "View",
    "The score plane and the projection show the model of all features. Only the last view refits.",
    SCORES,
    {SCORES: "Score plane", PROJECTION: "Projection", REFIT: "Use only two features"},
)
_TWO_FEATURE_VIEW = replace(
    _VIEW,
    help="The boundaries among the rows, or each row's score on one SVDD against another.",
    default=BOUNDARIES,
    options={BOUNDARIES: "Boundaries", SCORES: "Score plane"},
)
PROJECTION_AXES = Choice(
    "projection",
    "Project on",
    "The two directions of greatest spread, or two features that you choose.",
    "pca",
    {"pca": "PCA", "features": "two features"},
)

MAP_NUS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
MAP_WIDTHS = (0.1, 0.15, 0.25, 0.35, 0.5, 0.75, 1.0, 2.0)
_MAP_ROWS = 1500


@dataclass(frozen=True)
class OverlapView:
    kind: str
    pair: tuple[int, int] | None = None
    """Two classes for the score plane; otherwise two features, or None for PCA."""

    @property
    def fitted_features(self) -> tuple[int, int] | None:
        """The two features that the SVDDs are fitted on, or None if they see all."""
        return self.pair if self.kind in (BOUNDARIES, REFIT) else None


CANVAS_VIEW = OverlapView(BOUNDARIES, (0, 1))


@dataclass(frozen=True, eq=False)
class SettingsMap:
    """The overlap share and held-out coverage at every setting, as `MAP_NUS` × `MAP_WIDTHS`."""

    share: Floats
    coverage: Floats
    rows: int

    def with_cell(self, nu: float, width: float, share: float, coverage: float) -> "SettingsMap":
        """With these values in the setting's cell, if it has one."""
        cell = np.outer(np.isclose(MAP_NUS, nu), np.isclose(MAP_WIDTHS, width))
        return SettingsMap(
            np.where(cell, share, self.share), np.where(cell, coverage, self.coverage), self.rows
        )


def is_blank(state: Snapshot, data: Dataset) -> bool:
    """Whether the brush is on over a real table, which then gives way to an empty canvas."""
    return state[selected_data.PAINT] and not has_own_units(data)


def view_choice(state: Snapshot, data: Dataset) -> Choice | None:
    """None if the data leaves only one view."""
    if len(data.classes) < 2 or state[selected_data.PAINT]:
        return None
    if has_own_units(data) or _has_two_features(data):
        return _TWO_FEATURE_VIEW
    return _VIEW if len(selected_data.encoded(data).names) > 1 else None


def view_kind(state: Snapshot, data: Dataset) -> str:
    if choice := view_choice(state, data):
        return state[choice]
    return BOUNDARIES if len(data.classes) < 2 or state[selected_data.PAINT] else SCORES


def axis_choices(state: Snapshot, data: Dataset) -> tuple[Choice, ...]:
    """The settings of what the view's two axes show, if the visitor has a say."""
    kind = view_kind(state, data)
    if kind == SCORES and len(data.classes) > 2:
        keys = "score-x", "score-y"
        return pick_axes(state.link, keys, "class whose score is", data.classes, (0, 1))
    if kind == REFIT or (kind == PROJECTION and state[PROJECTION_AXES] != "pca"):
        return pick_features(state.link, selected_data.encoded(data).names, _best_pair(data))
    return ()


def chosen_view(state: Snapshot, data: Dataset) -> OverlapView:
    kind = view_kind(state, data)
    if axes := axis_choices(state, data):
        return OverlapView(kind, (int(state[axes[0]]), int(state[axes[1]])))
    return OverlapView(kind, None if kind == PROJECTION else (0, 1))


@cached
def _has_two_features(data: Dataset) -> bool:
    """Whether a picture of two features shows the whole model."""
    numbers = data.X.select_dtypes("number").dropna()
    return numbers.shape == data.X.shape == (len(data.y), 2)


@cached
def _best_pair(data: Dataset) -> tuple[int, int]:
    return most_separating_pair(selected_data.encoded(data).values, data.labels)


def map_settings(space: FeatureSpace, grid: Sequence[Sequence[DetectorSettings]]) -> SettingsMap:
    """Try the settings of every cell. A large table is sampled."""
    rows = stratified_sample(space.labels, _MAP_ROWS, at_least=30)
    values, labels = space.values[rows], space.labels[rows]
    keys = None if space.split_keys is None else space.split_keys[rows]
    folds = coverage_folds(
        space.table.take(rows, axis=0), labels, space.preprocessor, split_keys=keys
    )
    share, coverage = np.empty((2, len(MAP_NUS), len(MAP_WIDTHS)))
    for i, j in np.ndindex(share.shape):
        detector = grid[i][j].build()
        share[i, j] = detector.fit(values, labels).in_overlap(values).mean()
        coverage[i, j] = folds.coverage(detector).overall
    return SettingsMap(share, coverage, len(rows))
