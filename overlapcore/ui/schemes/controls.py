"""The Schemes page's settings."""

from dataclasses import replace

import streamlit as st

from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.schemes import SchemeSettings
from overlapcore.ui import current
from overlapcore.ui.detector import DetectorControls
from overlapcore.ui.holdout import score_choice
from overlapcore.ui.link import DATA_BOUND
from overlapcore.ui.settings import Choice
from overlapcore.ui.svm_settings import ONE_AGAINST_ALL

ALL = "all"
SCHEMES = ("discarding", "merging", "hierarchical", "separating")
_AUTOMATIC = "auto"

SCHEME = Choice(
    "scheme",
    "Show",
    "The plain learner and the four schemes side by side, or one scheme taken apart.",
    ALL,
    {ALL: "Side by side"} | {key: METHODS[key].label for key in SCHEMES},
)
LEARNER = Choice(
    "learner",
    "Learner",
    "The kind of classifier that the plain model and every sub-model is.",
    "svm",
    {key: learner.label for key, learner in LEARNERS.items()},
)
# The sub-models' scores are on different scales, so this page leaves out the ranking metrics.
SCORE = score_choice((key for key, metric in METRICS.items() if not metric.ranks), "macro_f1")
_DRAWN = Choice(
    "drawn",
    "Rows drawn",
    "The models learn from the training rows, and are scored on the test rows: a third of all.",
    "test",
    {"training": "Training", "test": "Test"},
)


def drawn() -> Choice:
    """Side by side is about results; one scheme starts from what its sub-models learn."""
    return _DRAWN if SCHEME.value == ALL else replace(_DRAWN, default="training")


def more(classes: tuple[str, ...]) -> None:
    with st.popover("More"):
        SCORE.select()
        _first_class(classes).select()
        DetectorControls(classes).scope.select()
        ONE_AGAINST_ALL.toggle()


def chosen_settings(classes: tuple[str, ...]) -> SchemeSettings:
    first = _first_class(classes).value
    return SchemeSettings(
        LEARNER.value,
        DetectorControls(classes).settings(),
        None if first == _AUTOMATIC else classes[int(first)],
        ONE_AGAINST_ALL.value,
        int(current.SEED.value),
    )


def _first_class(classes: tuple[str, ...]) -> Choice:
    return Choice(
        f"{DATA_BOUND}first",
        "Hierarchical's first class",
        "M1 joins this class with the overlap, and M2 tells the two apart. The paper calls it A.",
        _AUTOMATIC,
        {_AUTOMATIC: "the one with most rows in the overlap"}
        | {str(position): name for position, name in enumerate(classes)},
    )
