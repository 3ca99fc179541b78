"""The main plot of the Compare page, with the verdict and three numbers."""

from dataclasses import dataclass

import streamlit as st

from overlapcore.experiments.breakdown import overlap_summary
from overlapcore.experiments.methods import Arm
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import Level
from overlapcore.experiments.ranking import Standing, rank, trend, verdict
from overlapcore.experiments.results import Results
from overlapcore.figures.compare import ranking_figure, trend_figure
from overlapcore.ui.compare.settings import METRIC
from overlapcore.ui.compare.wording import cautions
from overlapcore.ui.live import Readout, Scene, plot
from overlapcore.ui.settings import LenientChoice

_HEIGHT = 385
_ROW_HEIGHT = 26
_PLAIN = "plain"


@dataclass(frozen=True)
class View:
    """Results, and the visitor's way of looking at them."""

    results: Results
    metric: str
    level: Level
    against: Arm | None

    @classmethod
    def of(cls, results: Results) -> "View":
        levels = {f"{level.ratio:.12g}": level for level in results.levels}
        level = levels[level_choice(results).value]
        arms = {arm_key(arm): arm for arm in results.spec.arms}
        return cls(results, METRIC.value, level, arms.get(baseline_choice(results).value))

    @property
    def standings(self) -> list[Standing]:
        return rank(self.results, self.metric, self.level, self.against)


def arm_key(arm: Arm) -> str:
    return f"{arm.method}.{arm.learner}"


def level_choice(results: Results) -> LenientChoice:
    options = {f"{level.ratio:.12g}": level.label for level in results.levels}
    help = "The imbalance that the verdict and the tabs describe."
    return LenientChoice("level", "At", help, list(options)[-1], options)


def baseline_choice(results: Results) -> LenientChoice:
    options = {_PLAIN: "The plain learner"} | {arm_key(a): a.label for a in results.spec.arms}
    help = "A method that brings its own learner is set against the best plain one."
    return LenientChoice("against", "Differences from", help, _PLAIN, options)


def show_overview(results: Results | None) -> None:
    if results is None or not results.done:
        st.container(height=_HEIGHT, border=False).caption("Results appear here, fold by fold.")
        return
    view = View.of(results)
    standings = view.standings
    if len(results.levels) > 1:
        figure, height = trend_figure(trend(results, view.metric), view.metric), _HEIGHT
    else:
        figure = ranking_figure(standings, view.metric)
        height = max(_HEIGHT, _ROW_HEIGHT * (len(results.spec.arms) + 3))
    figure["layout"]["uirevision"] = hash((results.spec, view.metric))
    sentence = verdict(results, view.metric, view.level, view.against)
    plot(Scene(figure, sentence, _readouts(view, standings)), key="compare", height=height)


def _readouts(view: View, standings: list[Standing]) -> list[Readout]:
    readouts = []
    if standings and standings[0].error is None:
        best, metric = standings[0], METRICS[view.metric]
        detail = f"{best.arm.label}, at {view.level.label}"
        readouts.append(Readout(f"Best {metric.label}", f"{best.mean:.3f}", detail, metric.help))
    if tested := [each.finding for each in standings if each.difference is not None]:
        baseline = "the plain learner" if view.against is None else view.against.label
        readouts.append(
            Readout(
                "Clearly better",
                f"{tested.count('better')} of {len(tested)}" if view.results.complete else "–",
                f"than {baseline}",
                "By a corrected paired t-test at 5%, adjusted for the number of methods.",
            )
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
    if notes := cautions(view.results, view.metric):
        readouts.append(Readout("Take note", "", " ".join(notes)))
    return readouts
