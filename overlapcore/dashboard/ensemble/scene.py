"""The Ensemble page's settings, and each step of SCE-SVM as a figure with its caption."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overlapcore.dashboard.core.fits.holdout_view import (
    HoldoutView,
    holdout_in,
    noise_warning,
    score_choice,
    whole_table_readout,
)
from overlapcore.dashboard.core.fits.threshold_view import ON_TRAINING, ThresholdView
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.model_settings import (
    BUDGET,
    COST,
    GAMMA,
    VOTING,
    C,
    gamma_value,
)
from overlapcore.dashboard.core.state.session import Session
from overlapcore.dashboard.core.state.settings import Choice, LenientChoice, Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.ensemble.axes import MOST_OUTLINES, ColumnAxes, ScoreAxes
from overlapcore.dashboard.ensemble.figures import EnsemblePictures, rival_curves
from overlapcore.dashboard.ensemble.fits import (
    SCE,
    EnsembleRun,
    EnsembleSettings,
    rows_to_sample,
    run_ensemble,
)
from overlapcore.experiments.metrics import METRICS
from overlapcore.models.bounded_svc import STOPPED_EARLY, stopped_early
from overlapcore.plotting.marks import MOST_DRAWN_ROWS
from overlapcore.plotting.panels import MOST_ROWS_IN_A_PANEL
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import Palette
from overlapcore.reports.comparison_figures import colour_of
from overlapcore.text import counted, plural

CLUSTERS, SUBSETS, MEMBERS, VOTE, THRESHOLD = "clusters", "subsets", "members", "vote", "threshold"
BY_MEMBER = SUBSETS, MEMBERS
SPLIT_SEED = 0
"""One split for every seed, so that a seed shows the ensemble's own randomness on the same axes."""

STAGE = Choice(
    "stage",
    "Step",
    "SCE-SVM from start to finish. Take the steps in order.",
    VOTE,
    {
        CLUSTERS: "1 Cluster",
        SUBSETS: "2 Deal",
        MEMBERS: "3 Train",
        VOTE: "4 Vote",
        THRESHOLD: "5 Threshold",
    },
)
_DRAFT_RARE_ROWS = 20
"""No SVDD needs more, and a committee's boundary holds with few."""
THRESHOLD_SLIDER = Number(
    "threshold",
    "Threshold",
    "A row that scores above this is called positive.",
    0,
    -2,
    2,
    0.02,
    refits=False,
)
SCORE = score_choice((key for key, each in METRICS.items() if not each.calibrated), "g_mean")
COMMITTEE_VOTING = LenientChoice(
    VOTING.key,
    "Voting",
    "Soft sums the members' decision values. Hard sums their votes, of +1 or −1.",
    "soft",
    {"soft": "Soft", "hard": "Hard"},
)


@dataclass(frozen=True)
class _Member(Number):
    """A member's number. Other data may have fewer members, so one too high means the last."""

    def parse(self, text: str) -> float:
        return super().parse(str(min(int(text), int(self.high))))


def chosen_holdout(state: Snapshot) -> HoldoutView:
    data = selected_data.two_class_dataset(state, selected_data.ROWS_TO_TEACH_WITH)
    return holdout_in(state, data, SPLIT_SEED, rows_to_sample(data), rare_rows=_DRAFT_RARE_ROWS)


def member_slider(state: Snapshot) -> Number:
    count = len(run_ensemble(chosen_holdout(state).holdout, chosen_settings(state)).subset_sizes)
    return _Member("member", "Member", "Drag, or click a bar.", 1, 1, count, 1, refits=False)


def _terms(state: Snapshot, view: HoldoutView) -> tuple[float | None, float | None]:
    """The cost of a miss, and the share of the rows that can be reviewed."""
    return state[COST] or None, min(state[BUDGET] / len(view.data.y), 1) or None


def threshold_slider(state: Snapshot) -> Number:
    view = chosen_holdout(state)
    run = run_ensemble(view.holdout, chosen_settings(state))
    return replace(THRESHOLD_SLIDER, default=run.threshold_for(*_terms(state, view)))


def sliders(state: Snapshot) -> list[Number]:
    if state[STAGE] in BY_MEMBER:
        return [member_slider(state), *((C, GAMMA) if state[STAGE] == MEMBERS else ())]
    if state[STAGE] == THRESHOLD:
        return [threshold_slider(state), C, GAMMA]
    return [C, GAMMA] if state[STAGE] == VOTE else []


def choose_member(tab: Session, point: Mapping[str, Any]) -> None:
    if point.get("customdata"):
        state = tab.snapshot()
        tab.choose(member_slider(state), point["customdata"])


def chosen_settings(state: Snapshot) -> EnsembleSettings:
    return EnsembleSettings(
        state[C], gamma_value(state), state[COMMITTEE_VOTING], int(state[selected_data.SEED])
    )


def ensemble_scene(state: Snapshot) -> Scene:
    view = chosen_holdout(state)
    axes = _axes(view, chosen_settings(state), selected_data.palette(state))
    stage = _Stage(state, view, EnsemblePictures(axes))
    scene = _SCENES[state[STAGE]](stage)
    notes = stage.drawing_note(state[STAGE])
    if stopped_early(list(stage.run.models.values())):
        notes += f" {STOPPED_EARLY}"
    return view.labelled(replace(scene, caption=scene.caption + notes))


@cached
def _axes(
    view: HoldoutView, settings: EnsembleSettings, palette: Palette
) -> ColumnAxes | ScoreAxes:
    run = run_ensemble(view.holdout, settings)
    return (
        ColumnAxes(run, palette, view.projected)
        if view.projected
        else ScoreAxes(run, palette, view)
    )


@dataclass(frozen=True)
class _Stage:
    state: Snapshot
    view: HoldoutView
    pictures: EnsemblePictures

    @property
    def run(self) -> EnsembleRun:
        return self.pictures.run

    @property
    def member(self) -> int:
        return int(self.state[member_slider(self.state)]) - 1

    def clusters(self) -> Scene:
        run, sizes = self.run, np.bincount(self.run.committee.clusters_)
        s, n, m = sizes.sum(), len(run.minority_rows), len(run.subset_sizes)
        caption = f"K-means cuts the {counted(s, 'training row')} of “{run.majority}” into "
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
            Readout("Clusters", f"{len(sizes):,}"),
            Readout("Majority, s", f"{s:,}", f"{plural(s, 'training row')} of “{run.majority}”"),
            Readout("Minority, n", f"{n:,}", f"{plural(n, 'training row')} of “{run.minority}”"),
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
        metric, outcomes = METRICS[self.state[SCORE]], self.run.outcomes
        sce, plain, weighted = (f"{metric.compute(each):.2f}" for each in outcomes.values())
        voting = self.state[COMMITTEE_VOTING]
        caption = (
            f"{metric.label} is {sce} for the weighted {voting} vote, {plain} for "
            f"one plain SVM and {weighted} with class weights. {noise_warning(self.run.holdout)}"
        )
        readouts = []
        for name, outcome in outcomes.items():
            (_, alarms), (missed, found) = outcome.confusion
            detail = f"{found:,} found · {missed:,} missed · {counted(alarms, 'false alarm')}"
            readouts.append(Readout(name, f"{metric.compute(outcome):.2f}", detail, metric.help))
        if whole := self.view.whole:
            on_all = run_ensemble(whole, chosen_settings(self.state)).outcomes
            readouts.append(whole_table_readout(self.view, on_all, self.state[SCORE]))
        return Scene(self.pictures.vote(metric), caption, readouts)

    def threshold(self) -> Scene:
        run, slider, terms = self.run, threshold_slider(self.state), _terms(self.state, self.view)
        cut, rule = self.state[slider], ON_TRAINING if any(terms) else "at threshold 0"
        about = run.holdout.positive, colour_of("sce-svm"), rule
        view = ThresholdView(run.tested(slider.default), run.ranked[SCE], *about, *terms)
        return view.scene(cut, self.pictures.threshold_map(cut), rival_curves(run))

    def drawing_note(self, name: str) -> str:
        if name in (VOTE, THRESHOLD):
            is_sampled = len(self.run.holdout.test) > MOST_ROWS_IN_A_PANEL
        else:
            is_sampled = len(self.run.committee.majority_rows_) > MOST_DRAWN_ROWS
        has_outlines = self.view.projected and name in (MEMBERS, VOTE)
        if has_outlines and len(self.run.subset_sizes) > MOST_OUTLINES:
            return f" Not every {'row or member' if is_sampled else 'member'} is drawn."
        return " Not every row is drawn." if is_sampled else ""


_SCENES: dict[str, Callable[[_Stage], Scene]] = {
    CLUSTERS: _Stage.clusters,
    SUBSETS: _Stage.subsets,
    MEMBERS: _Stage.members,
    VOTE: _Stage.vote,
    THRESHOLD: _Stage.threshold,
}
