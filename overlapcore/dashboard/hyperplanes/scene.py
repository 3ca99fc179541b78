"""The Hyperplanes page's controls and its main figure: one frame for each imbalance ratio."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import streamlit as st

from overlapcore.arrays import Floats
from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.controls import NU, WIDTH, DetectorControls
from overlapcore.dashboard.core.live import Film, Scene
from overlapcore.dashboard.core.settings import Choice, Number, Switch, pick_features
from overlapcore.dashboard.hyperplanes.captions import caption, full_space, plane_readouts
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
    Trial,
    balanced_split,
    drift,
    flat_trial,
    full_trial,
)
from overlapcore.data.dataset import Dataset
from overlapcore.hyperplanes.planes import PLANE_NAMES
from overlapcore.plotting.outlines import Boundaries, trace_boundaries
from overlapcore.plotting.projection import Projection, most_separating_pair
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
RATIOS = tuple(np.arange(THINNING.low, THINNING.high + THINNING.step / 2, THINNING.step).tolist())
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
# Round, roomy boundaries: the overlap is then one region, with enough rows for a plane.
PLANE_NU, PLANE_WIDTH = replace(NU, default=0.01), replace(WIDTH, default=1.0)

_TRAIL_RATIOS = (1.5, 2, 3, 4, 6, 8, 11, 15)


@dataclass(frozen=True)
class Study:
    """Everything that the fits depend on, apart from the data."""

    pair: tuple[int, int]
    seed: int
    settings: PlaneSettings


def choose_study(data: Dataset) -> Study:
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
    return Study(_pair(data, seed), seed, PlaneSettings(detector.settings(data), cost, weighted))


def _pair(data: Dataset, seed: int) -> tuple[int, int]:
    if not selected_data.has_more_features(data):
        return 0, 1
    with st.sidebar:
        return pick_features(selected_data.encoded(data).names, _telling_pair(data, seed))


@cached
def _telling_pair(data: Dataset, seed: int) -> tuple[int, int]:
    rows = balanced_split(data, seed).training
    return most_separating_pair(selected_data.encoded(data).values[rows], data.labels[rows])


@dataclass(frozen=True, eq=False)
class FitsByRatio:
    """A stage for each of `RATIOS`: in the two features drawn and, if there are more, in all."""

    trial: Trial
    projection: Projection
    stages: list[RatioFit]
    full_stages: list[RatioFit] | None

    @cached_property
    def boundaries(self) -> dict[RatioFit, Boundaries]:
        points, values = self.projection.points, self.trial.values
        return {
            stage: trace_boundaries(stage.planes.detector, points, values)
            for stage in dict.fromkeys(self.stages)
        }


def position(step: int) -> int:
    """Which of `RATIOS` is on show."""
    return 0 if step == BALANCE else round((THINNING.value - THINNING.low) / THINNING.step)


@cached
def fit_all_ratios(data: Dataset, study: Study) -> FitsByRatio:
    trial, projection = flat_trial(data, selected_data.encoded(data), study.pair, study.seed)
    full = (
        _full_stages(data, study.seed, study.settings)
        if selected_data.has_more_features(data)
        else None
    )
    return FitsByRatio(trial, projection, drift(trial, RATIOS, study.settings), full)


def film(
    data: Dataset, study: Study, palette: Palette, step: int, inspected: str, bayes: bool
) -> Film | Scene:
    """The first step has nothing to play, so it is one scene."""
    fits = fit_all_ratios(data, study)
    on = PlanesView(
        fits.projection, fits.trial.positive, fits.trial.negative, palette, step, inspected
    )
    stages = fits.stages[:1] if step == BALANCE else fits.stages
    best = _bayes(data, study) if bayes else None
    scenes = []
    for index, stage in enumerate(stages):
        passed = [ratio for ratio in _TRAIL_RATIOS if ratio < RATIOS[index]]
        figure = planes_figure(
            on,
            stage.planes,
            fits.boundaries[stage] if step >= FIND_OVERLAP else None,
            [stages[RATIOS.index(ratio)].planes.h2 for ratio in passed],
            best[index] if best else None,
        )
        readouts = plane_readouts(on, stage)
        if fits.full_stages and step != BALANCE:
            readouts.append(full_space(on, fits.full_stages[index], data.X.shape[1]))
        scenes.append(Scene(figure, caption(on, stage, RATIOS[index]), readouts))
    if step == BALANCE:
        return scenes[0]
    return Film(THINNING, scenes, [f"{ratio:g}:1" for ratio in RATIOS])


@cached
def _bayes(data: Dataset, study: Study) -> list[Floats]:
    fits = fit_all_ratios(data, study)
    return bayes_boundaries(data, fits.projection, [stage.ratio for stage in fits.stages])


@cached
def _full_stages(data: Dataset, seed: int, settings: PlaneSettings) -> list[RatioFit]:
    return drift(full_trial(data, seed), RATIOS, settings)
