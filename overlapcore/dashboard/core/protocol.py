"""The settings of a comparison, and the link that opens Compare on a given spec."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.controls import (
    COMPARED_LEARNERS,
    COMPARED_METHODS,
    EXACT,
    METRIC_LABELS,
    NU,
    ONE_AGAINST_ALL,
    VOTING,
    WIDTH,
)
from overlapcore.dashboard.core.link import DATA_BOUND
from overlapcore.dashboard.core.settings import Choice, Number, Setting, Switch
from overlapcore.experiments.spec import ExperimentSpec

_MOST_LEVELS = 12


@dataclass(frozen=True)
class Numbers(Setting[tuple[float, ...]]):
    """Some numbers in a range, picked or typed. They are shown `scale` times as large."""

    low: float
    high: float
    suggested: tuple[float, ...]
    unit: str
    scale: float = 1

    def parse(self, text: str) -> tuple[float, ...]:
        values = {float(part) for part in text.split(",") if part}
        if len(values) > _MOST_LEVELS or not all(self.low <= v <= self.high for v in values):
            raise ValueError(text)
        return tuple(sorted(values))

    def format(self, value: tuple[float, ...]) -> str:
        return ",".join(f"{number:.12g}" for number in value)

    def select(self, **options: object) -> tuple[float, ...]:
        return self._control(
            st.multiselect,
            self._shown(self.value),
            default=self._shown(self.value),
            options=self._shown(sorted({*self.suggested, *self.value})),
            accept_new_options=True,
            max_selections=_MOST_LEVELS,
            **options,
        )

    def _shown(self, values: Sequence[float]) -> list[str]:
        return [f"{value * self.scale:g}{self.unit}" for value in values]

    def _changed(self, value: Sequence[str]) -> None:  # type: ignore[override]
        numbers = [self._typed(text) for text in value]
        valid = [number for number in numbers if self.low <= number <= self.high]
        if len(valid) < len(numbers):
            low, high = self._shown([self.low, self.high])
            st.toast(f"{self.label} must be numbers from {low} to {high}.")
        self.set(tuple(valid))

    def _typed(self, text: str) -> float:
        try:
            return float(text.strip().removesuffix(self.unit)) / self.scale
        except ValueError:
            return math.nan


RATIOS = Numbers(
    "ratios",
    "Ratios",
    "Majority rows per minority row, reached by thinning. Pick several, or type your own.",
    (),
    *(1, 10_000, (1, 2, 5, 10, 20, 50), ":1"),
)
KEPT = Numbers(
    "kept",
    "Shares kept",
    "How much of the minority to keep. Pick several, or type your own.",
    (),
    *(0.001, 1, (0.2, 0.4, 0.6, 0.8, 1), "%", 100),
)
BY = Choice(
    "by",
    "Set imbalance by",
    "Ratios suit any data. Paper 1 keeps shares of the minority.",
    "ratio",
    {"ratio": "Ratio", "kept": "Share kept"},
)
SAMPLE = Number(
    f"{DATA_BOUND}sample",
    "Rows in a sample",
    "Run on a stratified sample of about this many rows. 0 uses them all.",
    *(0, 0, 10_000_000, 1000),
)
AGAINST_REST = Switch(
    f"{DATA_BOUND}rest", "One class against the rest", "Make two classes of several.", False
)
FOLDS = Number("folds", "Folds", "Each row is tested once, by the other folds.", 10, 2, 20, 1)
REPEATS = Number("repeats", "Repeats", "Times to thin and cut the folds afresh.", 1, 1, 20, 1)
TUNE_METRIC = Choice(
    "tune-for", "Tune for", "What searches on inner folds maximise.", "macro_f1", METRIC_LABELS
)
SWITCHES = {
    "thin_training_only": Switch(
        "thin-training", "Thin only the training folds", "Test on untouched rows.", False
    ),
    "weighted": Switch(
        "weighted-schemes", "Class weights in the schemes", "Wrap a weighted learner.", False
    ),
    "one_against_all": ONE_AGAINST_ALL,
    "tune_svm": Switch(
        "tune-svm", "Tune C and γ", "For SCE-SVM and the RBF SVM, on inner folds.", False
    ),
}
"""By the spec's field that each sets."""


def query_for(spec: ExperimentSpec, classes: Sequence[str] = ()) -> dict[str, str]:
    """The query that opens Compare on a catalogue set with this spec's protocol.

    ν and the width must be the same for all classes. `classes` are the data's, needed only if
    one stands against the rest.
    """
    settings: list[tuple[Setting, object]] = [
        (selected_data.DATA, spec.source.name),
        (selected_data.SEED, spec.seed),
        (COMPARED_METHODS, spec.methods),
        (COMPARED_LEARNERS, spec.learners),
        (KEPT, spec.kept) if spec.kept else (RATIOS, spec.ratios),
        (FOLDS, spec.folds),
        (REPEATS, spec.repeats),
        (NU, spec.nu),
        (WIDTH, spec.width),
        (EXACT, spec.exact),
        (TUNE_METRIC, spec.tune_metric),
        (VOTING, spec.voting),
        *((switch, getattr(spec, field)) for field, switch in SWITCHES.items()),
    ]
    query = {setting.key: setting.format(value) for setting, value in settings}
    if spec.against_rest is not None:
        position = list(classes).index(spec.against_rest)
        query |= {AGAINST_REST.key: "1", f"{DATA_BOUND}positive": str(position)}
    return query
