"""The Ensemble page's settings, and each step of SCE-SVM as a figure with its caption."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overlapcore.dashboard.core.fits.holdout_view import (
    HoldoutView,
    compared,
    holdout_in,
    noise_warning,
    score_choice,
)
from overlapcore.dashboard.core.fits.threshold_view import CHARTS, ON_TRAINING, ThresholdView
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
    PLAIN,
    SCE,
    WEIGHTED,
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
from overlapcore.text import counted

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


def chart_choice(state: Snapshot) -> Choice:
    default = "cost" if state[COST] or state[BUDGET] else "precision"
    return Choice("chart", "Chart", "What to draw beside the rows.", default, CHARTS)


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
    return view.labelled(replace(scene, note=scene.note + notes))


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
        why = f"one for each row of “{run.minority}”"
        if len(sizes) < n:
            why = f"as too few differ to make one for each row of “{run.minority}”"
        caption = (
            f"K-means cuts the {counted(s, 'training row')} of “{run.majority}” into "
            f"{counted(len(sizes), 'cluster')}, {why}."
        )
        note = "Each member of the committee needs a row from every cluster."
        readouts = [
            Readout("Clusters", f"{len(sizes):,}"),
            Readout(f"Rows of “{run.majority}”", f"{s:,}"),
            Readout(f"Rows of “{run.minority}”", f"{n:,}"),
            Readout("Members", f"{m:,}", "Their ratio, rounded up to an odd number"),
        ]
        return Scene(self.pictures.clusters(), caption, readouts, note=note)

    def subsets(self) -> Scene:
        run, size = self.run, self.run.subset_sizes[self.member]
        n = len(run.minority_rows)
        extra = ", and all that are left over" if size > run.committee.clusters_.max() + 1 else ""
        caption = (
            f"Member {self.member + 1} is dealt a row from every cluster{extra}: "
            f"{counted(size, 'row')} of “{run.majority}”, against {n:,} of “{run.minority}”."
        )
        readouts = [
            Readout(f"Rows of “{run.majority}”", f"{size:,}"),
            Readout(f"Rows of “{run.minority}”", f"{n:,}", "Every member gets them all"),
            Readout(
                "Dealt before",
                f"{len(run.reused_rows(self.member)):,}",
                "A cluster that has run out gives a row again",
            ),
        ]
        note = "The last member also takes any rows that are left over."
        return Scene(self.pictures.subset(self.member), caption, readouts, note=note)

    def members(self) -> Scene:
        committee, holdout = self.run.committee, self.run.holdout
        weights = committee.weights_
        said = committee.estimators_[self.member].predict(holdout.train)
        right, weight = f"{np.sum(said == holdout.train_labels):,}", f"{weights[self.member]:.3g}"
        caption = (
            f"Member {self.member + 1} is an SVM on the rows that it was dealt, and its {right} "
            f"right answers give its vote a weight of {weight}."
        )
        note = "The classes are equal, so there is one member: a plain SVM."
        if len(weights) > 1:
            spread = np.abs(weights * len(weights) - 1).max()
            note = f"No weight is more than {spread:.1%} from equal."
        readouts = [
            Readout("Weight", weight, "Its share of all members' right answers"),
            Readout("Right answers", right, f"of all {len(holdout.train):,} training rows"),
        ]
        return Scene(self.pictures.member(self.member), caption, readouts, note=note)

    def vote(self) -> Scene:
        metric = METRICS[self.state[SCORE]]
        scores = {name: f"{metric.compute(each):.2f}" for name, each in self.run.outcomes.items()}
        own, plain, weighted = (float(scores[name]) for name in (SCE, PLAIN, WEIGHTED))
        verbs = "beats", "about equals", "trails"
        caption = (
            f"Here SCE-SVM, a committee of SVMs, {compared(own, plain, verbs)} a plain SVM and "
            f"{compared(own, weighted, verbs)} class weights: {metric.label} {own:.2f}, "
            f"against {plain:.2f} and {weighted:.2f}."
        )
        readouts = [Readout(name, score, help=metric.help) for name, score in scores.items()]
        if whole := self.view.whole:
            real = metric.compute(run_ensemble(whole, chosen_settings(self.state)).outcome(SCE))
            readouts.append(Readout(f"{SCE} on {self.view.all_features}", f"{real:.2f}"))
        note = f"{metric.label}: {metric.help} {noise_warning(self.run.holdout)}"
        return Scene(self.pictures.vote(metric), caption, readouts, note=note)

    def threshold(self) -> Scene:
        run, slider, terms = self.run, threshold_slider(self.state), _terms(self.state, self.view)
        cut, rule = self.state[slider], ON_TRAINING if any(terms) else "at threshold 0"
        about = run.holdout.positive, colour_of("sce-svm"), rule
        view = ThresholdView(run.tested(slider.default), run.ranked[SCE], *about, *terms)
        chart = self.state[chart_choice(self.state)]
        return view.scene(cut, [chart], self.pictures.threshold_map(cut), rival_curves(run), SCE)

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
