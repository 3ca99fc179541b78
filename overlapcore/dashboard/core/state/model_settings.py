"""The settings that several pages share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal
from zlib import crc32

from overlapcore.dashboard.core.state.link import DATA_BOUND, Changes
from overlapcore.dashboard.core.state.option_controls import LABELS
from overlapcore.dashboard.core.state.settings import Choice, Choices, Number, NumberList, Switch
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import data_marks
from overlapcore.models.detector import DetectorSettings, PerClass, WidthPerClass
from overlapcore.models.svdd import DEFAULT_NU, DEFAULT_WIDTH

NU = Number(
    "nu",
    "ν (nu)",
    "At most this share of a class is left outside its boundary.",
    gloss="Share of a class left outside",
    default=DEFAULT_NU,
    low=0.01,
    high=1,
    step=0.01,
    log=True,
)
WIDTH = Number(
    "width",
    "Kernel width",
    "A narrow kernel gives a boundary that hugs the rows, and a wide one a round boundary.",
    gloss="Wider is a smoother outline",
    default=DEFAULT_WIDTH,
    low=0.05,
    high=3,
    step=0.01,
    log=True,
)
EXACT = Switch(
    "exact",
    "Exact fits, however large the class",
    "On very large classes, SVDDs and RBF SVMs are approximate. Exact ones can take minutes.",
    False,
)
_ALL_CLASSES = "all"
SVDD_PAIR, SVM_PAIR = ("nu", "width"), ("C", "gamma")
"""The fields of a spec that the Tune page tunes together."""

C = Number(
    "C",
    "C",
    "The SVMs' cost of a training error. Higher fits the rows more closely.",
    gloss="Cost of a training error",
    default=1,
    low=0.01,
    high=1000,
    step=0.01,
    log=True,
)


@dataclass(frozen=True)
class _Gamma(Number):
    """A number, or "scale". That depends on the features, so it has a stop at the left end."""

    def parse(self, text: str) -> float:
        return _SCALE if text == "scale" else super().parse(text)

    def format(self, value: float) -> str:
        return "scale" if value == _SCALE else super().format(value)

    def shown(self, value: float) -> str:
        return self.format(value)

    def stops(self) -> list[float]:
        return [_SCALE, *super().stops()]


_SCALE = 0.0
GAMMA = _Gamma(
    "gamma",
    "γ (gamma)",
    "Higher gives a narrower RBF kernel. “scale” is 1/features on standardised rows.",
    gloss="Higher bends the boundary",
    default=_SCALE,
    low=0.0001,
    high=10,
    step=0.001,
    log=True,
)
LEARNER = Choice(
    "learner",
    "Learner",
    "The kind of classifier that the plain model and every sub-model is.",
    "svm",
    {key: learner.label for key, learner in LEARNERS.items()},
)
ONE_AGAINST_ALL = Switch("ova", "One against all", "One model a class, as in paper 1.", False)

METHOD_LABELS = {key: method.label for key, method in METHODS.items()}
METRIC_LABELS = {key: metric.label for key, metric in METRICS.items()}

# Compare's settings. Other pages set them in their links to Compare.
COMPARED_METHODS = Choices(
    "methods",
    "Methods",
    "All run on the same folds. Each is tested against its own plain learner, added if need be.",
    ("plain", "class-weights", "separating", "sce-svm"),
    METHOD_LABELS,
)
COMPARED_LEARNERS = Choices(
    "learners",
    "Learners",
    "Each method runs with each of these, unless it brings its own.",
    ("svm",),
    LEARNER.options,
)
METRIC = Choice(
    "score", LABELS["metric"], "What the results are ranked by.", "macro_f1", METRIC_LABELS
)
VOTING = Choice(
    "votes",
    "SCE-SVM's voting",
    "Soft sums decision values, and hard sums votes. Both: hard classes with soft scores.",
    "soft",
    {"soft": "Soft", "hard": "Hard", "paper": "Both"},
)
RATIOS = NumberList(
    "ratios",
    "Ratios",
    "Majority rows per minority row, reached by undersampling. Pick several, or type your own.",
    default=(),
    low=1,
    high=10_000,
    suggested=(1, 2, 5, 10, 20, 50),
    unit=":1",
)
KEPT = NumberList(
    "kept",
    "Shares kept",
    "How much of the minority to keep. Pick several, or type your own.",
    default=(),
    low=0.001,
    high=1,
    suggested=(0.2, 0.4, 0.6, 0.8, 1),
    unit="%",
    scale=100,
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
    zero_means="all",
    default=0,
    low=0,
    high=10_000_000,
    step=1000,
)
AGAINST_REST = Switch(
    f"{DATA_BOUND}rest", "One class against the rest", "Make two classes of several.", False
)
FOLDS = Number(
    "folds",
    "Folds",
    "Each row is tested once, by the other folds.",
    default=10,
    low=2,
    high=20,
    step=1,
)
REPEATS = Number(
    "repeats",
    "Repeats",
    "Times to undersample and cut the folds afresh.",
    default=1,
    low=1,
    high=20,
    step=1,
)
TUNE_METRIC = Choice(
    "tune-for", "Tune for", "What searches on inner folds maximise.", "macro_f1", METRIC_LABELS
)
SWITCHES = {
    "thin_training_only": Switch(
        "thin-training", "Undersample only the training folds", "Test on untouched rows.", False
    ),
    "weighted": Switch(
        "weighted-schemes", "Class weights in the schemes", "Wrap a weighted learner.", False
    ),
    "plain_folds": Switch(
        "plain-folds",
        LABELS["plain_folds"],
        "Ignore duplicates, groups and time. A row may then be tested on its duplicate.",
        False,
    ),
    "keep_giveaways": Switch(f"{DATA_BOUND}give-aways", "With give-away columns", "", False),
    "one_against_all": ONE_AGAINST_ALL,
    "tune_svm": Switch(
        "tune-svm", "Tune C and γ", "For SCE-SVM and the RBF SVM, on inner folds.", False
    ),
}
"""Keyed by the field of `ExperimentSpec` that each sets."""
ADD_BASELINES = Switch(
    "baselines", "Add baselines", "Also run the plain learner that each method faces.", True
)
_THRESHOLD_KEYS = "cut", "threshold"
"""The threshold sliders of Compare and Ensemble, which a new cost or budget moves."""
COST = Number(
    "cost",
    LABELS["cost"],
    "In false alarms. A row is flagged if its probability is above 1 / (1 + cost). 0 sets none.",
    zero_means="none",
    default=0,
    low=0,
    high=1_000_000,
    step=1.0,
    resets=_THRESHOLD_KEYS,
)
BUDGET = Number(
    "budget",
    LABELS["budget"],
    "The most rows to flag, in the table or in a file to predict. 0 sets no budget.",
    zero_means="no limit",
    default=0,
    low=0,
    high=10_000_000,
    step=1,
    resets=_THRESHOLD_KEYS,
)


@dataclass(frozen=True)
class DetectorControls:
    """The controls of ν and the width, shared or per class. A page may give other defaults."""

    state: Snapshot
    classes: tuple[str, ...]
    nu: Number = NU
    width: Number = WIDTH

    @property
    def scope(self) -> Choice:
        return Choice(
            f"{DATA_BOUND}scope",
            "Set ν and width for",
            "Choose a class to give each class its own values, and move that class's.",
            _ALL_CLASSES,
            {_ALL_CLASSES: "all classes alike"}
            | {str(position): f"{name} alone" for position, name in enumerate(self.classes)},
        )

    @property
    def scoped_class(self) -> str | None:
        scope = self.state[self.scope]
        return None if scope == _ALL_CLASSES else self.classes[int(scope)]

    @property
    def sliders(self) -> tuple[Number, Number]:
        """ν and the width of the class that `scope` selects, or of all classes."""
        scope = self.state[self.scope]
        if scope == _ALL_CLASSES:
            return self.nu, self.width
        return self.own(self.nu, int(scope)), self.own(self.width, int(scope))

    def settings(self, fitted_on: Dataset | None = None) -> DetectorSettings:
        """A class that only `fitted_on` has, such as "not A", gets the shared values."""
        names = fitted_on.classes if fitted_on else self.classes
        return DetectorSettings(
            self._values(self.nu, names), self._values(self.width, names), self.state[EXACT]
        )

    @property
    def width_is_chosen(self) -> bool:
        """Whether the visitor set a width that is in use."""
        own = range(len(self.classes)) if self.state[self.scope] != _ALL_CLASSES else ()
        widths = self.width, *(self.own(self.width, position) for position in own)
        return any(each.chosen_text(self.state.link) is not None for each in widths)

    def with_widths(self, widths: Mapping[str, float]) -> Changes:
        """The changes that give each class a width of its own."""
        changes: Changes = {}
        if self.state[self.scope] == _ALL_CLASSES:
            changes[self.scope.key] = str(len(self.classes) - 1)
            for position in range(len(self.classes)):  # Earlier values would come back into use.
                changes[self.own(self.nu, position).key] = None
        for name, width in widths.items():
            changes[self.own(self.width, self.classes.index(name)).key] = self.width.format(width)
        return changes

    def settings_at(self, nu: float, width: float) -> DetectorSettings:
        """The settings, if the two `sliders` had these values."""
        now = self.settings()

        def moved(values: WidthPerClass, to: float) -> Any:
            if not isinstance(values, tuple):
                return to
            return tuple((name, to if name == self.scoped_class else own) for name, own in values)

        return replace(now, nu=moved(now.nu, nu), width=moved(now.width, width))

    def _values(self, shared: Number, names: tuple[str, ...]) -> PerClass:
        if self.state[self.scope] == _ALL_CLASSES:
            return self.state[shared]
        own = {name: self.state[self.own(shared, i)] for i, name in enumerate(self.classes)}
        return tuple((name, own.get(name, self.state[shared])) for name in names)

    def own(self, shared: Number, position: int) -> Number:
        """One class's ν or width."""
        return replace(
            shared,
            key=f"{DATA_BOUND}{shared.key}.{position}",
            label=f"{shared.label} of {self.classes[position]}",
            default=self.state[shared],
        )


def gamma_value(state: Snapshot) -> float | Literal["scale"]:
    return "scale" if state[GAMMA] == _SCALE else state[GAMMA]


def tuned_mark(data: Dataset, settings: tuple[str, str]) -> tuple[str, str]:
    """The key and text by which a link says that a pair of settings was tuned on these rows.

    Like the settings, it outlasts a visit to other data, and a new reading of the same file.
    """
    return f"tuned-{settings[0]}", f"{crc32(data_marks(data)[0].encode()):08x}"
