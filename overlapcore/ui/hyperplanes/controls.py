"""The Hyperplanes page's settings, and the study that they describe."""

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st

from overlapcore.analysis.flat import telling_pair
from overlapcore.analysis.hyperplanes import PLANE_NAMES
from overlapcore.analysis.plane_drift import PlaneSettings
from overlapcore.analysis.plane_trial import balanced_split
from overlapcore.data.dataset import Dataset
from overlapcore.figures.hyperplanes import BALANCE, FIND_OVERLAP, SEPARATE, THIN
from overlapcore.ui import current
from overlapcore.ui.cache import cached
from overlapcore.ui.detector import NU, WIDTH, DetectorControls
from overlapcore.ui.settings import Choice, Number, Switch, pick_features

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
BAYES = replace(current.BAYES, default=True)
# Round, roomy boundaries: the overlap is then one region, with enough rows for a plane.
PLANE_NU, PLANE_WIDTH = replace(NU, default=0.01), replace(WIDTH, default=1.0)


@dataclass(frozen=True)
class Study:
    """Everything that the fits depend on, apart from the data."""

    pair: tuple[int, int]
    seed: int
    settings: PlaneSettings


def choose_study(data: Dataset) -> Study:
    """Draw the controls that change the fits: the switch, and the rarer ones behind a button."""
    weighted = WEIGHTED.toggle()
    detector = DetectorControls(current.dataset().classes, PLANE_NU, PLANE_WIDTH)
    with st.popover("More"):
        for setting in detector.sliders:
            setting.slider()
        detector.scope.select()
        cost = float(COST.buttons())
        if data.source.kind == "generated":
            BAYES.toggle()
    seed = int(current.SEED.value)
    return Study(_pair(data, seed), seed, PlaneSettings(detector.settings(data), cost, weighted))


def _pair(data: Dataset, seed: int) -> tuple[int, int]:
    if not current.has_more_features(data):
        return 0, 1
    with st.sidebar:
        return pick_features(current.encoded(data).names, _telling_pair(data, seed))


@cached
def _telling_pair(data: Dataset, seed: int) -> tuple[int, int]:
    rows = balanced_split(data, seed).training
    return telling_pair(current.encoded(data).values[rows], data.labels[rows])
