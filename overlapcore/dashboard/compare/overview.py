"""The main plot of the Compare page, with the verdict and three numbers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.page import current, for_page
from overlapcore.dashboard.core.state.model_settings import KEPT, RATIOS, SWITCHES, VOTING
from overlapcore.dashboard.core.state.selected_data import palette
from overlapcore.dashboard.core.state.session import Session
from overlapcore.dashboard.core.state.settings import Choice, LenientChoice
from overlapcore.dashboard.core.state.spec_fields import chosen_metric
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import PAINTED
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import describe_rows
from overlapcore.experiments.levels import Level
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.reports.diagnosis_layout import sizes_picture
from overlapcore.reports.results_view import ResultsView

SHOW = Choice(
    "show",
    "Show",
    "All methods meet the same folds, so their differences vary far less than their scores.",
    "scores",
    {"scores": "Scores", "differences": "Paired differences"},
)
_ROW_HEIGHT = 26
_MOST_ROWS_IN_VIEW = 12
_PLAIN = "plain"
_USUAL_LEVEL = "10"
"""Of the default ratios, the highest that leaves enough rows for a steady verdict."""


def chosen_view(results: Results) -> ResultsView:
    """The results, with the metric, imbalance level and baseline that the visitor chose."""
    against = contender_of(current()[baseline_choice(results.contenders)], results.contenders)
    return ResultsView(results, chosen_metric(current()), chosen_level(results.levels), against)


def _contender_key(contender: Contender) -> str:
    return f"{contender.method}.{contender.learner}"


def contender_of(key: str, contenders: Iterable[Contender]) -> Contender | None:
    return next((each for each in contenders if _contender_key(each) == key), None)


def contender_choice(
    key: str, label: str, help: str, contenders: Iterable[Contender], default: Contender
) -> LenientChoice:
    labels = {_contender_key(each): each.label for each in contenders}
    return LenientChoice(key, label, help, _contender_key(default), labels)


def choose_contender(
    key: str, label: str, help: str, contenders: Sequence[Contender], **options: Any
) -> Contender:
    """Draw a control that chooses one of the contenders, by default the first."""
    choice = contender_choice(key, label, help, contenders, contenders[0])
    return contender_of(widgets.select(choice, **options), contenders) or contenders[0]


def level_choice(levels: Sequence[Level]) -> LenientChoice:
    options = {_level_key(level.ratio): f"At {level.label}" for level in levels}
    by_default = {RATIOS.key, KEPT.key}.isdisjoint(current().link.chosen)
    default = _USUAL_LEVEL if by_default and _USUAL_LEVEL in options else list(options)[-1]
    help = "The imbalance that the verdict and the tabs describe."
    return LenientChoice("level", "At", help, default, options)


def _level_key(ratio: float) -> str:
    return f"{ratio:.12g}"


def chosen_level(levels: Sequence[Level]) -> Level:
    choice = level_choice(levels)
    return levels[list(choice.options).index(current()[choice])]


def baseline_choice(contenders: Iterable[Contender]) -> LenientChoice:
    options = {_PLAIN: "vs its plain learner"} | {
        _contender_key(each): f"vs {each.label}" for each in contenders
    }
    help = "SCE-SVM's is the RBF SVM, and the balanced forest's is a random forest."
    return LenientChoice("against", "Differences from", help, _PLAIN, options)


def show_classes(data: Dataset, note: str) -> None:
    """What there is to see before the first fold."""
    picture = sizes_picture(data, palette(current()))
    plot(Scene(picture.figure, f"{picture.caption} {note}", picture.readouts), key="sizes")


def show_overview(results: Results) -> None:
    view, rows = chosen_view(results), len(results.contenders)
    if remedy := results.settings.why_unmeasured(view.metric):
        st.info(for_page(remedy))
        return
    pick_level = partial(_pick_level, level_choice(results.levels), results.levels)
    is_long = len(results.levels) == 1 and rows > _MOST_ROWS_IN_VIEW
    plot(
        _scene(view),
        key="compare",
        height=_ROW_HEIGHT * (rows + 3) if is_long else None,
        on_pick=pick_level if len(results.levels) > 1 else None,
    )
    parts = [results.protocol, describe_rows(results, view.level), view.added_baselines()]
    st.caption(" ".join(map(for_page, parts)))
    if notes := view.cautions():
        st.markdown(f":orange-badge[Take note] {' '.join(map(for_page, notes))}")


def _scene(view: ResultsView) -> Scene:
    sentence, readouts = view.verdict, view.readouts()
    if current()[SHOW] == "differences":
        if figure := view.differences_figure():
            return Scene(figure, sentence, view.largest_gain() + readouts)
        sentence += " No difference has been tested, so these are the scores."
    return Scene(view.scores_figure(), sentence, readouts)


def _pick_level(
    choice: Choice, levels: Sequence[Level], tab: Session, point: Mapping[str, Any]
) -> None:
    for level in levels:
        if level.ratio == point.get("customdata"):
            tab.choose(choice, _level_key(level.ratio))


def describe_spec(spec: ExperimentSpec) -> str:
    """The data and settings in one line.

    It leaves out the folds, since the data may allow fewer than the spec asks for.
    """
    parts = [_data(spec), f"seed {spec.seed}"]
    parts.append(f"ν {_by_class(spec.nu)}, width {_by_class(spec.width)}")
    contenders = spec.contenders
    has_committee = any(each.definition.is_committee for each in contenders)
    taken = {name for each in contenders if each.base_learner for name in each.base_learner.takes}
    if taken or has_committee:
        has_gamma = (has_committee or "gamma" in taken) and not spec.tune_svm
        if has_gamma or any(each.learner == "svm" for each in contenders):
            parts.append(f"C {spec.C:g}, γ {spec.gamma}" if has_gamma else f"C {spec.C:g}")
    if has_committee:
        parts.append(f"voting {VOTING.options[spec.voting].lower()}")
    if spec.tune_svm or any("tuned" in key for key in spec.methods):
        parts.append(f"tuned for {METRICS[spec.tune_metric].label}")
    if spec.cost:
        parts.append(f"a miss costs {spec.cost:g}")
    if spec.budget:
        parts.append(f"{spec.budget:,.0f} rows to review")
    switched = [switch.label for field, switch in SWITCHES.items() if getattr(spec, field)]
    parts += [label[0].lower() + label[1:] for label in switched]
    if spec.exact:
        parts.append("exact SVDDs")
    return " · ".join(parts)


def _data(spec: ExperimentSpec) -> str:
    source, made = spec.source, spec.source.generator
    text = "a painting" if source == PAINTED else source.name
    if source.kind == "generated":
        text += f" ({made.rows:,} rows, {made.ratio:g}:1, overlap {made.overlap:g}"
        text += f", noise {made.noise:.0%})" if made.noise else ")"
    if spec.against_rest is not None:
        text += f", “{spec.against_rest}” against the rest"
    return text if spec.sample is None else f"a stratified sample of {spec.sample:,} rows of {text}"


def _by_class(value: float | str | tuple[tuple[str, float | str], ...]) -> str:
    if isinstance(value, tuple):
        return " / ".join(f"{_by_class(each)} ({name})" for name, each in value)
    return value if isinstance(value, str) else f"{value:g}"
