"""The Tune page's settings: what is tuned, on which two sliders, and the spec of its search."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.link import DATA_BOUND, Changes
from overlapcore.dashboard.core.state.model_settings import (
    FOLDS,
    GAMMA,
    LEARNER,
    NU,
    SVDD_PAIR,
    SVM_PAIR,
    WIDTH,
    C,
    DetectorControls,
    tuned_mark,
)
from overlapcore.dashboard.core.state.settings import Choice, Number, NumberList
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.core.state.spec_fields import chosen_metric, fit_settings, tuned_record
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import ExperimentSpec

_SVM = "rbf-svm"
TUNING_FOLDS = replace(FOLDS, default=5)
RATIO = Number(
    f"{DATA_BOUND}ratio",
    "Imbalance ratio",
    "Majority rows per minority row, reached by undersampling. 0 leaves the data as it is.",
    zero_means="as it is",
    default=0,
    low=0,
    high=10_000,
    step=1.0,
)
SURFACE = Choice(
    "surface",
    "The surface shows",
    "The cross-validated score, the share of held-out rows in the overlap region, or the share "
    "that is inside its own class's boundary.",
    "score",
    {"score": "Score", "overlap": "Rows in the overlap region", "coverage": "Coverage"},
)
WINDOW = tuple(
    NumberList(f"{DATA_BOUND}window-{axis}", "The zoom", "", (), 1e-6, 1e6, (), "") for axis in "yx"
)
"""The two ends of each slider's part of the surface, once it is zoomed in."""


def method_choice() -> Choice:
    options = {key: METHODS[key].label for key in ("separating", *SCHEMES, "sce-svm")}
    return Choice(
        "tuned",
        "Method",
        "A scheme is tuned over ν and the width, and an SVM or SCE-SVM over C and γ.",
        "separating",
        options | {_SVM: "RBF SVM"},
        resets=tuple(each.key for each in WINDOW),
    )


@dataclass(frozen=True)
class Task:
    """What a snapshot asks to have tuned."""

    state: Snapshot

    @property
    def key(self) -> str:
        return self.state[method_choice()]

    @property
    def is_scheme(self) -> bool:
        return self.key in SCHEMES

    @property
    def method(self) -> str:
        """Its key in `METHODS`."""
        return "plain" if self.key == _SVM else self.key

    @property
    def learner(self) -> str:
        return self.state[LEARNER] if self.is_scheme else _SVM

    @property
    def table(self) -> Dataset:
        return selected_data.dataset_as_read(self.state)

    @property
    def needs_two_classes(self) -> bool:
        return METHODS[self.method].binary_only

    @cached_property
    def against_rest(self) -> str | None:
        if self.needs_two_classes and len(self.table.classes) > 2:
            return selected_data.two_class_dataset(self.state).positive
        return None

    @cached_property
    def data(self) -> Dataset:
        """The rows, columns and classes that the method sees."""
        choose = (
            selected_data.two_class_dataset if self.needs_two_classes else selected_data.dataset
        )
        whole = choose(self.state)
        usable = selected_data.with_usable_columns(self.state, whole, self.against_rest)
        return whole if usable is whole else usable.checked

    @cached_property
    def svdds(self) -> DetectorControls:
        return DetectorControls(self.state, self.table.classes)

    @cached_property
    def sliders(self) -> dict[str, Number]:
        """By their names in the grid: up, and then across. Moving one counts as tuning."""
        pair, own = SVM_PAIR, ""
        sliders: tuple[Number, Number] = C, GAMMA
        if self.is_scheme:
            pair, sliders = SVDD_PAIR, self.svdds.sliders
            own = "" if (name := self.svdds.scoped_class) is None else f"[{name}]"
        marked = (replace(each, sets=(tuned_mark(self.table, pair),)) for each in sliders)
        return {name + own: slider for name, slider in zip(pair, marked, strict=True)}

    def choosing(self, params: dict[str, Any]) -> Changes:
        """The changes that put the sliders on a cell."""
        changes: Changes = {}
        for name, slider in self.sliders.items():
            changes |= slider.changes(self.state.link, params[name])
        return changes

    @property
    def spec(self) -> ExperimentSpec:
        """The method at the sliders' setting."""
        state = self.state
        fields = fit_settings(state, self.table, self.data, TUNING_FOLDS) | {"tune_svm": False}
        if not self.is_scheme:  # It must not be searched again when a setting of no use changes.
            fields |= vars(Settings().detector)
        return ExperimentSpec(
            methods=[self.method],
            learners=[self.learner] if METHODS[self.method].takes_learner else [],
            ratios=[max(state[RATIO], 1)] if state[RATIO] else [],
            calibrate=METRICS[chosen_metric(state)].calibrated,
            **fields,
        )

    @property
    def untuned(self) -> ExperimentSpec:
        """The method at the two settings' defaults, which no move of their sliders changes."""
        svdds = self.svdds.settings_at(NU.default, WIDTH.default) if self.is_scheme else None
        return self.spec.replace(**vars(svdds) if svdds else {"C": C.default, "gamma": "scale"})

    @property
    def follows_a_tuning(self) -> bool:
        """Whether these rows chose a setting that is held still, such as another class's."""
        spec = self.untuned
        record = tuned_record(self.state, self.table, spec)
        return bool(record and record.applied(spec.contenders[0]).tuned_on)

    @property
    def scale_gamma(self) -> float:
        """About the value of γ's first stop, "scale"."""
        return 1 / len(selected_data.encoded(self.data).names)
