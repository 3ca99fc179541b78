"""The Overlap page's views, and the settings that choose one."""

from dataclasses import dataclass, replace

from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.link import DATA_BOUND
from overlapcore.dashboard.core.state.settings import Choice, pick_axes, pick_features
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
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
    {SCORES: "Score plane", PROJECTION: "Projection", REFIT: "Refit on two features"},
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
