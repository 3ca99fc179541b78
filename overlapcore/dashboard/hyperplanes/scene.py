"""The Hyperplanes page's controls and its main figure: one frame for each imbalance ratio."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import streamlit as st

from overlapcore.arrays import Floats
from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.controls import NU, WIDTH, DetectorControls
from overlapcore.dashboard.core.holdout import ProjectedHoldout
from overlapcore.dashboard.core.live import Film, Scene
from overlapcore.dashboard.core.settings import Choice, Number, Switch, pick_features
from overlapcore.dashboard.hyperplanes.captions import (
    all_features_readout,
    caption,
    plane_readouts,
    to_one,
)
from overlapcore.dashboard.hyperplanes.figures import (
    BALANCE,
    FIND_OVERLAP,
    SEPARATE,
    THIN,
    PlanesView,
    bayes_boundaries,
    planes_figure,
)
from overlapcore.dashboard.hyperplanes.fits import (
    PlaneSettings,
    RatioFit,
    balanced_holdout,
    balanced_projected_holdout,
    balanced_split,
    fit_ratios,
    negative_class,
)
from overlapcore.data.dataset import Dataset
from overlapcore.hyperplanes.planes import PLANE_NAMES
from overlapcore.plotting.outlines import Boundaries, trace_boundaries
from overlapcore.plotting.projection import most_separating_pair, on_features
from overlapcore.plotting.theme import Palette

STEP = Choice(
    "plane-step",
    "Step",
    "Go through the argument in order. Each step adds to the picture.",
    str(SEPARATE),
    {
        str(BALANCE): "1 Balanced",
        str(THIN): "2 Thin",
        str(FIND_OVERLAP): "3 Find overlap",
        str(SEPARATE): "4 Separate",
    },
)
THINNING = Number("thin", "Thin to", "Removes minority rows.", 3, 1, 20, 0.25)
FILM_RATIOS = tuple(
    np.arange(THINNING.low, THINNING.high + THINNING.step / 2, THINNING.step).tolist()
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
COST = Choice(
    "plane-c",
    "C",
    "What a margin error costs. All four planes share it.",
    "1",
    {value: value for value in ("0.01", "0.1", "1", "10")},
)
BAYES = replace(selected_data.BAYES, default=True)
# Wide, round boundaries make the overlap one region, with enough rows for a plane.
PLANE_NU, PLANE_WIDTH = replace(NU, default=0.01), replace(WIDTH, default=1.0)

_TRAIL_RATIOS = (1.5, 2, 3, 4, 6, 8, 11, 15)


@dataclass(frozen=True)
class PlaneSetup:
    """Everything that the fits depend on, apart from the data. `pair` is the features drawn."""

    pair: tuple[int, int]
    settings: PlaneSettings


@dataclass(frozen=True, eq=False)
class FitsByRatio:
    """A fit for each of `FILM_RATIOS`: on the two features drawn and, if there are more, on all."""

    holdout: ProjectedHoldout
    by_ratio: list[RatioFit]
    on_all_features: list[RatioFit] | None
    protocol: str
    """How copies, groups or time shaped the split, if they did."""

    @cached_property
    def boundaries(self) -> dict[RatioFit, Boundaries]:
        points, values = self.holdout.train_points, self.holdout.train
        return {
            fit: trace_boundaries(fit.planes.detector, points, values)
            for fit in dict.fromkeys(self.by_ratio)
        }


def choose_setup(data: Dataset) -> PlaneSetup:
    """Draw the controls that change the fits: the switch, and the rarer ones behind a button."""
    weighted = WEIGHTED.toggle()
    detector = DetectorControls(selected_data.dataset().classes, PLANE_NU, PLANE_WIDTH)
    with st.popover("More"):
        for setting in detector.sliders:
            setting.slider()
        detector.scope.select()
        cost = float(COST.buttons())
        if data.source.kind == "generated":
            BAYES.toggle()
    seed = int(selected_data.SEED.value)
    return PlaneSetup(
        _choose_pair(data, seed), PlaneSettings(detector.settings(data), cost, weighted, seed)
    )


def _choose_pair(data: Dataset, seed: int) -> tuple[int, int]:
    if not selected_data.has_more_features(data):
        return 0, 1
    with st.sidebar:
        return pick_features(selected_data.encoded(data).names, _best_pair(data, seed))


@cached
def _best_pair(data: Dataset, seed: int) -> tuple[int, int]:
    rows = balanced_split(data, seed).train
    return most_separating_pair(selected_data.encoded(data).values[rows], data.labels[rows])


def position(step: int) -> int:
    """The position in `FILM_RATIOS` of the ratio that is shown."""
    return 0 if step == BALANCE else round((THINNING.value - THINNING.low) / THINNING.step)


@cached
def fit_all_ratios(data: Dataset, setup: PlaneSetup) -> FitsByRatio:
    projection = on_features(data, selected_data.encoded(data), setup.pair)
    holdout = balanced_projected_holdout(data, setup.settings.seed, projection)
    full = (
        _fit_on_all_features(data, setup.settings)
        if selected_data.has_more_features(data)
        else None
    )
    protocol = balanced_split(data, setup.settings.seed).protocol
    return FitsByRatio(holdout, fit_ratios(holdout, FILM_RATIOS, setup.settings), full, protocol)


def film(
    data: Dataset, setup: PlaneSetup, palette: Palette, step: int, inspected: str, bayes: bool
) -> Film | Scene:
    """The main figure at every ratio. The first step is not thinned, so it is one scene."""
    fits = fit_all_ratios(data, setup)
    view = PlanesView(
        fits.holdout.projection,
        fits.holdout.positive,
        negative_class(fits.holdout),
        palette,
        step,
        inspected,
    )
    by_ratio = fits.by_ratio[:1] if step == BALANCE else fits.by_ratio
    best = _bayes(data, setup) if bayes else None
    scenes = []
    for index, fit in enumerate(by_ratio):
        passed = [ratio for ratio in _TRAIL_RATIOS if ratio < FILM_RATIOS[index]]
        figure = planes_figure(
            view,
            fit.planes,
            fits.boundaries[fit] if step >= FIND_OVERLAP else None,
            [by_ratio[FILM_RATIOS.index(ratio)].planes.h2 for ratio in passed],
            best[index] if best else None,
        )
        readouts = plane_readouts(view, fit)
        if fits.on_all_features and step != BALANCE:
            readouts.append(
                all_features_readout(view, fits.on_all_features[index], data.X.shape[1])
            )
        scenes.append(Scene(figure, caption(view, fit, FILM_RATIOS[index]), readouts))
    if step == BALANCE:
        return scenes[0]
    return Film(THINNING, scenes, [to_one(fit.ratio) for fit in by_ratio])


@cached
def _bayes(data: Dataset, setup: PlaneSetup) -> list[Floats]:
    fits = fit_all_ratios(data, setup)
    return bayes_boundaries(data, fits.holdout.projection, [fit.ratio for fit in fits.by_ratio])


@cached
def _fit_on_all_features(data: Dataset, settings: PlaneSettings) -> list[RatioFit]:
    return fit_ratios(balanced_holdout(data, settings.seed), FILM_RATIOS, settings)
