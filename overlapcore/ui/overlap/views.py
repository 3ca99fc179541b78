"""The ways to look at the overlap, and the controls that choose one."""

from dataclasses import dataclass, replace

from overlapcore.analysis.flat import Flat, has_own_units, on_components, on_features, telling_pair
from overlapcore.analysis.overlap import DetectorSettings, Overlap, Space
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.ui import current
from overlapcore.ui.cache import cached
from overlapcore.ui.link import DATA_BOUND
from overlapcore.ui.settings import Choice, pick, pick_features

BOUNDARIES, SCORES, PROJECTION, REFIT = "boundaries", "scores", "projection", "refit"

_VIEW = Choice(
    f"{DATA_BOUND}view",
    "View",
    "The score plane and the projection show the model of all features. Only the last view refits.",
    SCORES,
    {SCORES: "Score plane", PROJECTION: "Projection", REFIT: "Use only two features"},
)
_FLAT_VIEW = replace(
    _VIEW,
    help="The boundaries among the rows, or each row's score on one SVDD against another.",
    default=BOUNDARIES,
    options={BOUNDARIES: "Boundaries", SCORES: "Score plane"},
)
_PROJECTION_AXES = Choice(
    "projection",
    "Project on",
    "The two directions of greatest spread, or two features that you choose.",
    "pca",
    {"pca": "PCA", "features": "two features"},
)


@dataclass(frozen=True)
class View:
    kind: str
    pair: tuple[int, int] | None = None
    """Two classes for the score plane; otherwise two features, or None for PCA."""

    @property
    def fitted_features(self) -> tuple[int, int] | None:
        """The two features that the SVDDs are fitted on, or None if they see all."""
        return self.pair if self.kind in (BOUNDARIES, REFIT) else None


CANVAS_VIEW = View(BOUNDARIES, (0, 1))


def choose_view(data: Dataset) -> View:
    """Draw the view's controls."""
    if len(data.classes) < 2:
        return CANVAS_VIEW
    names = current.encoded(data).names
    offered = _FLAT_VIEW if _is_flat(data) else _VIEW
    kind = offered.buttons() if len(names) > 1 else SCORES
    if kind == BOUNDARIES:
        return CANVAS_VIEW
    if kind == SCORES:
        return View(kind, _pick_classes(data.classes))
    if kind == PROJECTION and _PROJECTION_AXES.select(width=140) == "pca":
        return View(kind)
    return View(kind, pick_features(names, _telling_pair(data)))


@cached
def flat(data: Dataset, pair: tuple[int, int] | None) -> Flat:
    encoded = current.encoded(data)
    return on_components(data, encoded) if pair is None else on_features(data, encoded, pair)


@cached
def space(data: Dataset, pair: tuple[int, int] | None) -> Space:
    if pair is None:
        return Space.of_all_features(data, current.encoded(data))
    return Space.of_two_features(data, flat(data, pair))


@cached
def fit(data: Dataset, pair: tuple[int, int] | None, settings: DetectorSettings) -> Overlap:
    rows = space(data, pair)
    return Overlap.fit(rows.values, rows.labels, settings)


@cached
def _is_flat(data: Dataset) -> bool:
    """Whether a picture of two features shows the whole model."""
    numbers = data.X.select_dtypes("number").dropna()
    return has_own_units(data) or numbers.shape == data.X.shape == (len(data.y), 2)


@cached
def _telling_pair(data: Dataset) -> tuple[int, int]:
    return telling_pair(current.encoded(data).values, data.labels)


def _pick_classes(classes: tuple[str, ...]) -> tuple[int, int]:
    if len(classes) == 2:
        return 0, 1
    across = pick("score-x", "Across", "The class whose score runs across.", classes, 0)
    up = pick("score-y", "Up", "The class whose score runs up.", classes, 1)
    pair = int(across.select(width=130)), int(up.select(width=130))
    if pair[0] == pair[1]:
        raise InputError("Choose two different classes.")
    return pair
