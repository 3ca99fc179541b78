"""The main plot of the Compare page, with its answer and numbers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from overlapcore.dashboard.compare.controls import UNLABELLED
from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.page import current, for_page
from overlapcore.dashboard.core.state.model_settings import EXACT, SWITCHES
from overlapcore.dashboard.core.state.session import Session
from overlapcore.dashboard.core.state.settings import Choice, LenientChoice
from overlapcore.dashboard.core.state.spec_fields import chosen_metric
from overlapcore.data.generators import PAINTED
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.levels import Level
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.reports.results_view import ResultsView
from overlapcore.text import quoted

SHOW = Choice(
    "show",
    "Show",
    "All methods meet the same folds, so their differences vary far less than their scores.",
    "scores",
    {"scores": "Scores", "differences": "Differences"},
)
_ROW_HEIGHT = 26
_MOST_ROWS_IN_VIEW = 12
_PLAIN = "plain"
_DESCRIBED = {
    "nu": "ν",
    "width": "width",
    "C": "C",
    "gamma": "γ",
    "voting": "voting",
    "tune_metric": "tuned for",
    "cost": "a miss costs",
    "budget": "rows to review",
}


def chosen_view(results: Results, shown: str) -> ResultsView:
    """The results, with the metric, imbalance level and baseline that the visitor chose."""
    against = contender_of(current()[baseline_choice(results.contenders)], results.contenders)
    choice = level_choice(results.levels, shown)
    level = results.levels[list(choice.options).index(current()[choice])]
    return ResultsView(results, chosen_metric(current()), level, against)


def contender_key(contender: Contender) -> str:
    return f"{contender.method}.{contender.learner}"


def contender_of(key: str, contenders: Iterable[Contender]) -> Contender | None:
    return next((each for each in contenders if contender_key(each) == key), None)


def choose_contender(
    key: str, contenders: Sequence[Contender], default: Contender | None = None
) -> Contender:
    """Draw a control that chooses one of the contenders, by default the first."""
    default, labels = default or contenders[0], {contender_key(e): e.label for e in contenders}
    choice = LenientChoice(key, "Method", "", contender_key(default), labels)
    return contender_of(widgets.select(choice, width=240, **UNLABELLED), contenders) or default


def choose_level(choice: Choice) -> None:
    if len(choice.options) > 1:
        widgets.select(choice, width=175, **UNLABELLED)


def level_choice(levels: Sequence[Level], shown: str = "") -> LenientChoice:
    """The highest ratio, but the lowest where the regions are `shown`: each needs enough rows."""
    options = {f"{level.ratio:.12g}": f"Answer for {level.label}" for level in levels}
    return LenientChoice(
        "level", "Answer for", "", list(options)[0 if shown == "regions" else -1], options
    )


def baseline_choice(contenders: Iterable[Contender]) -> LenientChoice:
    options = {_PLAIN: "vs its plain learner"} | {
        contender_key(each): f"vs {each.label}" for each in contenders
    }
    help = "SCE-SVM's is the RBF SVM, and the balanced forest's is a random forest."
    return LenientChoice("against", "Differences from", help, _PLAIN, options)


def show_overview(view: ResultsView) -> None:
    results, rows = view.results, len(view.results.contenders)
    if remedy := results.settings.why_unmeasured(view.metric):
        st.info(for_page(remedy))
        return
    is_long = len(results.levels) == 1 and rows > _MOST_ROWS_IN_VIEW
    plot(
        _scene(view),
        key="compare",
        height=_ROW_HEIGHT * (rows + 3) if is_long else None,
        on_pick=partial(_pick_level, results.levels) if len(results.levels) > 1 else None,
    )


def _scene(view: ResultsView) -> Scene:
    tuned = ", ".join(each.label for each in view.results.contenders if each.tuned_on)
    note = f"Tuned on these rows, and so scoring too high to test: {tuned}." if tuned else ""
    figure = view.differences_figure() if current()[SHOW] == "differences" else view.scores_figure()
    if figure is None:
        figure, note = view.scores_figure(), f"{note} No difference has been tested."
    return Scene(figure, view.answer, view.readouts(), note=note)


def _pick_level(levels: Sequence[Level], tab: Session, point: Mapping[str, Any]) -> None:
    choice = level_choice(levels)
    for level, key in zip(levels, choice.options, strict=True):
        if level.ratio == point.get("customdata"):
            tab.choose(choice, key)


def describe_spec(spec: ExperimentSpec) -> str:
    """The data, the seed, and those settings of the methods that are not the defaults."""
    changed = spec.model_dump(exclude_defaults=True)
    parts = [_data(spec), f"seed {spec.seed}"]
    parts += [
        f"{name} {_by_class(changed[key])}" for key, name in _DESCRIBED.items() if key in changed
    ]
    parts += [each.label for key, each in (SWITCHES | {"exact": EXACT}).items() if key in changed]
    return " · ".join(parts)


def _data(spec: ExperimentSpec) -> str:
    source, made = spec.source, spec.source.generator
    text = "a painting" if source == PAINTED else source.name
    if source.kind == "generated":
        text += f" ({made.rows:,} rows, {made.ratio:g}:1, overlap {made.overlap:g}"
        text += f", noise {made.noise:.0%})" if made.noise else ")"
    if source.options.ignore:
        text += f" without {quoted(source.options.ignore, 3)}"
    if spec.against_rest is not None:
        text += f", “{spec.against_rest}” against the rest"
    return text if spec.sample is None else f"a stratified sample of {spec.sample:,} rows of {text}"


def _by_class(value: float | str | tuple[tuple[str, float | str], ...]) -> str:
    if isinstance(value, tuple):
        return " / ".join(f"{_by_class(each)} ({name})" for name, each in value)
    return value if isinstance(value, str) else f"{value:g}"
