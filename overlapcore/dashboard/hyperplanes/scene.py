"""The Hyperplanes page's settings, and its main figure at the chosen imbalance."""

from dataclasses import dataclass, replace

from overlapcore.dashboard.core.fits.fitted_overlap import project
from overlapcore.dashboard.core.fits.holdout import Holdout, ProjectedHoldout, best_feature_pair
from overlapcore.dashboard.core.fits.holdout_view import of_a_refit, shows_columns
from overlapcore.dashboard.core.fits.pointing import ids_of, with_cells
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.link import Changes, Link
from overlapcore.dashboard.core.state.model_settings import NU, WIDTH, C, DetectorControls
from overlapcore.dashboard.core.state.settings import Choice, Number, Switch, pick_features
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.hyperplanes.captions import answer, caveats, row_notes, to_one
from overlapcore.dashboard.hyperplanes.figures import (
    BALANCE,
    FIND_OVERLAP,
    SEPARATE,
    UNDERSAMPLE,
    BayesOdds,
    PlanesView,
    planes_figure,
)
from overlapcore.dashboard.hyperplanes.fits import (
    PlaneSettings,
    RatioFit,
    balanced_holdout,
    balanced_projected_holdout,
    balanced_split,
    earlier_h2,
    fit_ratio,
    negative_class,
    rows_a_class,
)
from overlapcore.dashboard.hyperplanes.sections import unplaced_rows
from overlapcore.data.dataset import Dataset
from overlapcore.data.splitting import rows_kept
from overlapcore.hyperplanes.planes import PLANE_NAMES
from overlapcore.plotting.outlines import trace_boundaries

STEP = Choice(
    "plane-step",
    "Step",
    "Go through the argument in order. Each step adds to the picture.",
    str(SEPARATE),
    {
        str(BALANCE): "1 Balanced",
        str(UNDERSAMPLE): "2 Undersample",
        str(FIND_OVERLAP): "3 Find the region",
        str(SEPARATE): "4 Separate",
    },
)
MARGINS = Choice(
    "margins",
    "Margins of",
    "Draws a plane's margins, dotted, and rings its support vectors.",
    "none",
    {"none": "no plane"} | {name: name for name in PLANE_NAMES},
)
WEIGHTED = Switch(
    "plane-weights",
    "Balanced class weights",
    "Each plane weighs its two classes alike, however few rows one has.",
    False,
)
COST = replace(
    C, key="plane-c", help="What a margin error costs. All four planes share it.", high=10
)
BAYES = replace(selected_data.BAYES, default=True)
# Nearly round boundaries make the overlap one large region, with enough rows for a plane.
PLANE_NU, PLANE_WIDTH = replace(NU, default=0.01, folded=True), replace(WIDTH, default=3.0)

MOST_THINNING = 20
_TRAIL_RATIOS = (1.5, 2, 3, 4, 6, 8, 11, 15)

_holdout = cached(balanced_projected_holdout)
_whole_holdout = cached(balanced_holdout)
_split = cached(balanced_split)
_best_pair = cached(best_feature_pair)
_fit = cached(fit_ratio)
_bayes_odds = cached(BayesOdds.of)


@dataclass(frozen=True)
class _Thinning(Number):
    rows: int = 1

    def changes(self, link: Link, value: float) -> Changes:
        """It carries to the other pages as their imbalance."""
        return selected_data.RATIO.changes(link, value) | super().changes(link, value)

    def stops(self) -> list[float]:
        """One for each number of rows kept, so that every step changes the picture."""
        return list({rows_kept(self.rows, 1 / stop): stop for stop in super().stops()}.values())

    def shown(self, value: float) -> str:
        """The ratio that whole rows reach."""
        return to_one(self.rows / rows_kept(self.rows, 1 / value))


@dataclass(frozen=True)
class PlaneSetup:
    """The data as two classes, and its balanced hold-out on all columns or on the two drawn."""

    state: Snapshot
    data: Dataset
    holdout: Holdout
    seed: int

    @property
    def protocol(self) -> str:
        """How copies, groups or time shaped the split, if they did."""
        return _split(self.data, self.seed).protocol

    @property
    def thinning(self) -> Number:
        """The page's one imbalance control. It starts at the other pages' imbalance."""
        start = min(self.state[selected_data.RATIO], MOST_THINNING)
        about = selected_data.THINNING_KEY, "Imbalance", "Undersamples the minority."
        rows = rows_a_class(self.holdout)
        return _Thinning(*about, start, 1, MOST_THINNING, 0.25, log=True, plays=True, rows=rows)

    @property
    def ratio(self) -> float:
        return 1 if int(self.state[STEP]) == BALANCE else self.state[self.thinning]

    @property
    def settings(self) -> PlaneSettings:
        detector = detector_controls(self.state).settings(self.data)
        return PlaneSettings(detector, self.state[COST], self.state[WEIGHTED], self.seed)

    @property
    def fit(self) -> RatioFit:
        return _fit(self.holdout, self.ratio, self.settings)


def detector_controls(state: Snapshot) -> DetectorControls:
    return DetectorControls(state, selected_data.dataset(state).classes, PLANE_NU, PLANE_WIDTH)


def axis_choices(state: Snapshot) -> tuple[Choice, ...]:
    """The settings that choose the picture's two features, if it is of two among more."""
    data = selected_data.two_class_dataset(state, selected_data.ROWS_TO_TEACH_WITH)
    if not (selected_data.has_more_features(data) and shows_columns(state, data)):
        return ()
    split, names = _split(data, int(state[selected_data.SEED])), selected_data.encoded(data).names
    return pick_features(state.link, names, _best_pair(data, split, names))


def chosen_setup(state: Snapshot) -> PlaneSetup:
    data = selected_data.two_class_dataset(state, selected_data.ROWS_TO_TEACH_WITH)
    seed = int(state[selected_data.SEED])
    if not shows_columns(state, data):
        return PlaneSetup(state, data, _whole_holdout(data, seed), seed)
    across, up = [int(state[axis]) for axis in axis_choices(state)] or (0, 1)
    return PlaneSetup(state, data, _holdout(data, seed, project(data, (across, up))), seed)


def sliders(state: Snapshot) -> list[Number]:
    step = int(state[STEP])
    if step == BALANCE:
        return [COST]
    svdds = detector_controls(state).sliders if step >= FIND_OVERLAP else ()
    return [chosen_setup(state).thinning, *svdds[::-1], replace(COST, folded=True)]


def planes_scene(state: Snapshot) -> Scene:
    setup, step = chosen_setup(state), int(state[STEP])
    data, holdout, ratio, fit = setup.data, setup.holdout, setup.ratio, setup.fit
    classes = holdout.positive, negative_class(holdout)
    found, bayes, trail = None, None, []
    if isinstance(holdout, ProjectedHoldout):
        rows = holdout.projection
        if step >= FIND_OVERLAP:
            found = trace_boundaries(fit.planes.detector, holdout.train_points, holdout.train)
        if data.source.kind == "generated" and state[BAYES]:
            bayes = _bayes_odds(data, rows).boundary(fit.ratio)
        if step == UNDERSAMPLE:
            earlier = (each for each in _TRAIL_RATIOS if each < ratio)
            trail = [earlier_h2(holdout, each, setup.settings) for each in earlier]
    else:
        rows = unplaced_rows(fit.planes.h1, holdout, ids_of(data))
    view = PlanesView(rows, *classes, selected_data.palette(state), step, state[MARGINS])
    figure = planes_figure(view, fit.planes, row_notes(view, fit, holdout), found, trail, bayes)
    said, readouts = answer(view, fit, weighted=setup.settings.weighted)
    if view.on_columns and selected_data.has_more_features(data):
        said = of_a_refit(said)
    return Scene(with_cells(figure, data), said, readouts, note=caveats(view, fit, ratio))
