"""The main plot of the Compare page, with the verdict and three numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import streamlit as st

from overlapcore.dashboard.compare.breakdown import contenders_with_predictions, overlap_summary
from overlapcore.dashboard.compare.controls import metric_choice
from overlapcore.dashboard.core.controls import KEPT, RATIOS, SWITCHES, VOTING
from overlapcore.dashboard.core.link import visitor_link
from overlapcore.dashboard.core.live import Readout, Scene, plot
from overlapcore.dashboard.core.markdown import md, without_options
from overlapcore.dashboard.core.settings import Choice, LenientChoice
from overlapcore.data.generators import PAINTED
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import describe_folds, describe_rows, level_name
from overlapcore.experiments.figures import gain_figure, ranking_figure, trend_figure
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import Standing, baseline_name, leaders, rank, trend, verdict
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.text import counted

SHOW = Choice(
    "show",
    "Show",
    "All methods meet the same folds, so their differences vary far less than their scores.",
    "scores",
    {"scores": "Scores", "differences": "Paired differences"},
)
_WAITING_HEIGHT = 335
_ROW_HEIGHT = 26
_MOST_ROWS_IN_VIEW = 12
_PLAIN = "plain"
_USUAL_LEVEL = "10"
"""Of the default ratios, the highest that leaves enough rows for a steady verdict."""


@dataclass(frozen=True)
class ResultsView:
    """Results, with the metric, imbalance level and baseline that the visitor chose."""

    results: Results
    metric: str
    level: Level
    against: Contender | None

    @classmethod
    def of(cls, results: Results) -> "ResultsView":
        against = contender_of(baseline_choice(results.contenders).value, results.contenders)
        return cls(results, metric_choice().value, chosen_level(results.levels), against)

    @cached_property
    def standings(self) -> list[Standing]:
        return rank(self.results, self.metric, self.level, self.against)

    @property
    def basis(self) -> str:
        """Such as "at 5:1, on 10 folds"."""
        results, level = self.results, self.level
        return f"at {level_name(results, level)}, on {describe_folds(results, level)}"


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
    return contender_of(choice.select(**options), contenders) or contenders[0]


def level_choice(levels: Sequence[Level]) -> LenientChoice:
    options = {_level_key(level.ratio): f"At {level.label}" for level in levels}
    by_default = {RATIOS.key, KEPT.key}.isdisjoint(visitor_link().chosen)
    default = _USUAL_LEVEL if by_default and _USUAL_LEVEL in options else list(options)[-1]
    help = "The imbalance that the verdict and the tabs describe."
    return LenientChoice("level", "At", help, default, options)


def _level_key(ratio: float) -> str:
    return f"{ratio:.12g}"


def chosen_level(levels: Sequence[Level]) -> Level:
    choice = level_choice(levels)
    return levels[list(choice.options).index(choice.value)]


def baseline_choice(contenders: Iterable[Contender]) -> LenientChoice:
    options = {_PLAIN: "vs its plain learner"} | {
        _contender_key(each): f"vs {each.label}" for each in contenders
    }
    help = "SCE-SVM's is the RBF SVM, and the balanced forest's is a random forest."
    return LenientChoice("against", "Differences from", help, _PLAIN, options)


def show_overview(results: Results | None, *, running: bool) -> None:
    if results is None or not results.done:
        text = "Results appear here, fold by fold." if running else "No fold finished."
        st.container(height=_WAITING_HEIGHT, border=False).caption(text)
        return
    view, rows = ResultsView.of(results), len(results.contenders)
    if remedy := results.settings.why_unmeasured(view.metric):
        st.info(md(without_options(remedy)))
        return
    is_long = len(results.levels) == 1 and rows > _MOST_ROWS_IN_VIEW
    plot(
        _scene(view),
        key="compare",
        height=_ROW_HEIGHT * (rows + 3) if is_long else None,
        on_pick=partial(_pick_level, results.levels) if len(results.levels) > 1 else None,
    )
    parts = [results.protocol, describe_rows(results, view.level), *_added_baselines(results.spec)]
    st.caption(md(" ".join(parts)))
    if notes := cautions(results, view.metric):
        st.markdown(f":orange-badge[Take note] {md(' '.join(notes))}")


def _scene(view: ResultsView) -> Scene:
    results, metric, levels = view.results, view.metric, view.results.levels
    sentence, readouts = verdict(results, metric, view.level, view.against), _readouts(view)
    if SHOW.value == "differences":
        standings = {level: rank(results, metric, level, view.against) for level in levels}
        if any(each.difference for own in standings.values() for each in own):
            figure = gain_figure(standings, metric, view.level)
            return Scene(figure, sentence, _largest_gain(view) + readouts)
        sentence += " No difference has been tested, so these are the scores."
    if len(levels) == 1:
        return Scene(ranking_figure(view.standings, metric), sentence, readouts)
    return Scene(trend_figure(trend(results, metric), metric, view.level), sentence, readouts)


def _pick_level(levels: Sequence[Level], point: Mapping[str, Any]) -> None:
    for level in levels:
        if level.ratio == point.get("customdata"):
            level_choice(levels).set(_level_key(level.ratio))


def _largest_gain(view: ResultsView) -> list[Readout]:
    gaps = [(each, each.difference) for each in view.standings if each.difference]
    if not gaps:
        return []
    best, gap = max(gaps, key=lambda pair: pair[1].mean)
    value = f"{gap.mean:+.3f}".replace("-", "−")
    return [Readout("Largest gain", value, f"{best.contender.label}: {best.finding}")]


def _added_baselines(spec: ExperimentSpec) -> list[str]:
    asked = spec.replace(add_baselines=False).contenders
    added = [each.label for each in spec.contenders if each not in asked]
    return [f"Added as baselines: {', '.join(added)}."] if added else []


def _readouts(view: ResultsView) -> list[Readout]:
    readouts, standings = [], view.standings
    if view.results.complete and (best := leaders(standings)):
        metric, score = METRICS[view.metric], f"{best[0].mean:.3f}"
        who = best[0].contender.label if len(best) == 1 else f"A tie of {len(best)} methods"
        readouts.append(Readout(f"Best {metric.label}", score, f"{who}, {view.basis}", metric.help))
    if tested := [each.finding for each in standings if each.difference is not None]:
        baseline = baseline_name(view.results, view.against)
        readouts.append(
            Readout(
                "Clearly better",
                f"{tested.count('better')} of {len(tested)}",
                f"than {baseline}, allowing for {counted(len(tested), 'test')}",
                "By a corrected paired t-test at 5%, with Holm's adjustment.",
            )
        )
    if blind := _never_positive(view):
        detail = f"They never answer “{view.results.positive}”."
        help = f"{', '.join(blind)}."
        readouts.append(
            Readout("Miss the whole class", f"{len(blind)} of {len(standings)}", detail, help)
        )
    if overlap := overlap_summary(view.results, view.level):
        readouts.append(
            Readout(
                "Test rows in the overlap",
                f"{overlap.share:.0%}",
                f"{overlap.coverage:.0%} lie inside their own class's boundary",
                "By the SVDDs of each fold's training rows.",
            )
        )
    return readouts


def _never_positive(view: ResultsView) -> list[str]:
    """The methods that gave no test row the positive class. Their lines lie on one another."""
    results, level = view.results, view.level
    positive = results.classes.index(results.positive)
    return [
        each.label
        for each in contenders_with_predictions(results, level)
        if not any(positive in fit.predicted for _, fit in results.by_fold(each, level))
    ]


def describe_spec(spec: ExperimentSpec, *, mapped: bool = False) -> str:
    """The data and settings in one line. `mapped` omits the settings that a score map varies.

    It leaves out the folds, since the data may allow fewer than the spec asks for.
    """
    parts = [_data(spec), f"seed {spec.seed}"]
    if not mapped:
        parts.append(f"ν {_by_class(spec.nu)}, width {_by_class(spec.width)}")
    contenders = spec.contenders
    has_committee = any(each.definition.is_committee for each in contenders)
    taken = {name for each in contenders if each.base_learner for name in each.base_learner.takes}
    if (taken or has_committee) and not (mapped and has_committee):
        has_gamma = (has_committee or "gamma" in taken) and not spec.tune_svm
        if has_gamma or any(each.learner == "svm" for each in contenders):
            parts.append(f"C {spec.C:g}" + f", γ {spec.gamma}" * has_gamma)
    if has_committee:
        parts.append(f"voting {VOTING.options[spec.voting].lower()}")
    if spec.tune_svm or any("tuned" in key for key in spec.methods):
        parts.append(f"tuned for {METRICS[spec.tune_metric].label}")
    parts += [f"a miss costs {spec.cost:g}"] if spec.cost else []
    parts += [f"{spec.budget:,.0f} rows to review"] if spec.budget else []
    switched = [switch.label for field, switch in SWITCHES.items() if getattr(spec, field)]
    parts += [label[0].lower() + label[1:] for label in switched]
    return " · ".join(parts + ["exact SVDDs"] * spec.exact)


def cautions(results: Results, metric: str) -> list[str]:
    """Notes on the run: changes that the data required, failed methods, and the metric's limits."""
    notes = [without_options(note) for note in results.notes]
    fits = results.fits
    if failed := len(fits[fits["error"].notna()].groupby(["method", "learner"])):
        notes.append(f"{failed} of {len(results.contenders)} methods failed. Ranking says why.")
    by_scores = results.settings.sets_threshold
    if METRICS[metric].ranks or by_scores:
        if len(results.classes) > 2 and METRICS[metric].ranks:
            notes.append(f"{METRICS[metric].label} is for “{results.positive}” against the rest.")
        if any(METHODS[key].family == Family.SCHEME for key in results.spec.methods):
            notes.append(
                "A scheme's scores come from sub-models on different scales, which can distort "
                f"{METRICS[metric].label}." + " Trust F1 and G-mean first." * (not by_scores)
            )
    return notes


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
