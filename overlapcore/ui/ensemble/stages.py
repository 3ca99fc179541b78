"""Each step of SCE-SVM as a picture, with its sentence, its numbers and its slider."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overlapcore.analysis.holdout import FlatHoldout
from overlapcore.data.cells import counted
from overlapcore.experiments.ensemble import (
    MOST_OUTLINES,
    SCE,
    EnsembleRun,
    EnsembleSettings,
    Surfaces,
    run_ensemble,
)
from overlapcore.experiments.metrics import METRICS
from overlapcore.figures.ensemble import EnsemblePictures
from overlapcore.figures.marks import MOST_DRAWN_ROWS
from overlapcore.figures.panels import MOST_ROWS_IN_A_PANEL
from overlapcore.figures.threshold import threshold_views
from overlapcore.ui import current
from overlapcore.ui.cache import cached
from overlapcore.ui.ensemble import controls
from overlapcore.ui.holdout import Rows, noise_warning, whole_table_readout
from overlapcore.ui.live import Readout, Scene, plot
from overlapcore.ui.settings import Number

fit = cached(run_ensemble)


def show_stage(rows: Rows) -> None:
    name = controls.STAGE.value
    surfaces = _surfaces(rows.flat, controls.chosen_settings())
    member = controls.member(len(surfaces.run.subset_sizes))
    stage = _Stage(rows, EnsemblePictures(surfaces, current.palette()), member)
    by_member = name in (controls.SUBSETS, controls.MEMBERS)

    def choose(point: Mapping[str, Any]) -> None:
        if point.get("customdata"):
            member.set(point["customdata"])

    scene = _SCENES[name](stage)
    plot(
        rows.labelled(replace(scene, caption=scene.caption + stage.drawing_note(name))),
        key="ensemble",
        height=490,
        sliders=[member] if by_member else [controls.CUT] if name == controls.THRESHOLD else [],
        on_pick=choose if by_member else None,
    )


@cached
def _surfaces(rows: FlatHoldout, settings: EnsembleSettings) -> Surfaces:
    return Surfaces(fit(rows, settings), rows)


@dataclass(frozen=True)
class _Stage:
    rows: Rows
    pictures: EnsemblePictures
    slider: Number

    @property
    def run(self) -> EnsembleRun:
        return self.pictures.run

    @property
    def member(self) -> int:
        return int(self.slider.value) - 1

    def clusters(self) -> Scene:
        run, sizes = self.run, np.bincount(self.run.committee.clusters_)
        s, n, m = sizes.sum(), len(run.minority_rows), len(run.subset_sizes)
        caption = f"K-means cuts the {s:,} training rows of “{run.majority}” into "
        caption += counted(len(sizes), "cluster")
        if len(sizes) == n:
            caption += f", one for each row of “{run.minority}”."
        else:
            caption += f": too few of them differ to make {n:,}."
        if (sizes != m).any():
            caption += (
                " Each member needs a row from every cluster: "
                f"{np.sum(sizes < m):,} will run out, and {np.sum(sizes > m):,} will have spares."
            )
        readouts = [
            Readout("Majority, s", f"{s:,}", f"training rows of “{run.majority}”"),
            Readout("Minority, n", f"{n:,}", f"training rows of “{run.minority}”"),
            Readout("Members, m", f"{m:,}", f"s/n = {s / n:,.2f}, rounded up to an odd number"),
        ]
        return Scene(self.pictures.clusters(), caption, readouts)

    def subsets(self) -> Scene:
        run, sizes, n = self.run, self.run.subset_sizes, len(self.run.minority_rows)
        size, left_over = sizes[self.member], sizes[-1] - run.committee.clusters_.max() - 1
        caption = "Each subset is dealt one row from every cluster. " + (
            f"The last also takes the {left_over:,} left over: {sizes[-1]:,} rows of "
            f"“{run.majority}” against {n:,} of “{run.minority}”."
            if left_over
            else "Here no row is left over for the last one."
        )
        readouts = [
            Readout(f"Rows of “{run.majority}”", f"{size:,}", f"{size / n:,.1f}:1 to the minority"),
            Readout(f"Rows of “{run.minority}”", f"{n:,}", "Every member gets them all"),
            Readout(
                "Dealt before",
                f"{len(run.reused_rows(self.member)):,}",
                "A cluster that has run out gives a row again",
            ),
        ]
        return Scene(self.pictures.subset(self.member), caption, readouts)

    def members(self) -> Scene:
        committee, holdout = self.run.committee, self.run.holdout
        weights = committee.weights_
        right = np.sum(
            committee.estimators_[self.member].predict(holdout.train) == holdout.train_labels
        )
        caption = (
            "Each member is an SVM on its subset and the whole minority, weighted by its right "
            "answers on all training rows. "
        ) + (
            f"No weight is more than {np.abs(weights * len(weights) - 1).max():.1%} from equal."
            if len(weights) > 1
            else "The classes are equal, so there is one member: a plain SVM."
        )
        readouts = [
            Readout("Right answers", f"{right:,}", f"of all {len(holdout.train):,} training rows"),
            Readout(
                "Weight",
                f"{weights[self.member]:.3g}",
                f"Its share of all members' right answers. Equal would be {1 / len(weights):.3g}",
            ),
        ]
        return Scene(self.pictures.member(self.member), caption, readouts)

    def vote(self) -> Scene:
        metric, outcomes = METRICS[controls.SCORE.value], self.run.outcomes
        sce, plain, weighted = (f"{metric.compute(each):.2f}" for each in outcomes.values())
        caption = (
            f"{metric.label} is {sce} for the weighted {controls.VOTING.value} vote, {plain} for "
            f"one plain SVM and {weighted} with class weights. {noise_warning(self.run.holdout)}"
        )
        readouts = []
        for name, outcome in outcomes.items():
            (_, alarms), (missed, found) = outcome.confusion
            detail = f"{found:,} found · {missed:,} missed · {alarms:,} false alarms"
            readouts.append(Readout(name, f"{metric.compute(outcome):.2f}", detail, metric.help))
        if whole := self.rows.whole:
            on_all = fit(whole, controls.chosen_settings()).outcomes
            readouts.append(whole_table_readout(self.rows, on_all, controls.SCORE.value))
        return Scene(self.pictures.vote(metric), caption, readouts)

    def threshold(self) -> Scene:
        cut = controls.CUT.value
        outcome, at_zero = self.run.outcome(SCE, cut), self.run.outcome(SCE)
        (_, alarms), (missed, found) = outcome.confusion
        caption = (
            f"At {cut:g}, SCE-SVM finds {found:,} of the {counted(found + missed, 'test row')} of "
            f"“{self.run.holdout.positive}”, and wrongly flags {alarms:,}. A threshold picked by "
            "looking at these rows flatters the score: a fair one is picked without them."
        )
        readouts = [
            Readout(
                metric.label,
                f"{metric.compute(outcome):.2f}",
                f"{metric.compute(at_zero):.2f} at threshold 0",
                metric.help,
            )
            for metric in (METRICS[key] for key in ("precision", "recall", "f1"))
        ]
        return Scene(threshold_views(self.pictures, cut), caption, readouts)

    def drawing_note(self, name: str) -> str:
        if name in (controls.VOTE, controls.THRESHOLD):
            thinned = len(self.run.holdout.test) > MOST_ROWS_IN_A_PANEL
        else:
            thinned = len(self.run.committee.majority_rows_) > MOST_DRAWN_ROWS
        if name in (controls.MEMBERS, controls.VOTE) and self.slider.high > MOST_OUTLINES:
            return f" Not every {'row or ' * thinned}member is drawn."
        return " Not every row is drawn." * thinned


_SCENES: dict[str, Callable[[_Stage], Scene]] = {
    controls.CLUSTERS: _Stage.clusters,
    controls.SUBSETS: _Stage.subsets,
    controls.MEMBERS: _Stage.members,
    controls.VOTE: _Stage.vote,
    controls.THRESHOLD: _Stage.threshold,
}
