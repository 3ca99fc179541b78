"""The Ensemble page's settings."""

from dataclasses import dataclass

import streamlit as st

from overlapcore.experiments.ensemble import EnsembleSettings
from overlapcore.experiments.metrics import METRICS
from overlapcore.ui import current
from overlapcore.ui.compare import settings as compare
from overlapcore.ui.holdout import score_choice
from overlapcore.ui.settings import Choice, LenientChoice, Number
from overlapcore.ui.svm_settings import GAMMA, C, gamma_value

CLUSTERS, SUBSETS, MEMBERS, VOTE, THRESHOLD = "clusters", "subsets", "members", "vote", "threshold"

STAGE = Choice(
    "stage",
    "Step",
    "SCE-SVM from start to finish. Take the steps in order.",
    CLUSTERS,
    {
        CLUSTERS: "1 Cluster",
        SUBSETS: "2 Deal",
        MEMBERS: "3 Train",
        VOTE: "4 Vote",
        THRESHOLD: "5 Threshold",
    },
)
CUT = Number(
    "threshold", "Threshold", "A row that scores above this is called positive.", 0, -2, 2, 0.02
)
SCORE = score_choice(METRICS, "f1")
VOTING = LenientChoice(
    compare.VOTING.key,
    "Voting",
    "Soft sums the members' decision values. Hard sums their votes, of +1 or −1.",
    "soft",
    {"soft": "Soft", "hard": "Hard"},
)


@dataclass(frozen=True)
class _Member(Number):
    """The committee shrinks as the data changes, which is no fault of a link."""

    def parse(self, text: str) -> float:
        return super().parse(str(min(int(text), int(self.high))))


def member(count: int) -> Number:
    return _Member("member", "Member", "Drag, or click a bar.", 1, 1, count, 1)


def more(*, roomy: bool) -> None:
    """Given the room, the vote's own controls come out of the menu for that step."""
    in_view = roomy and STAGE.value == VOTE
    if in_view:
        _vote_controls()
    with st.popover("More"):
        if not in_view:
            _vote_controls()
        C.select()
        GAMMA.select()


def _vote_controls() -> None:
    SCORE.select(width=190)
    VOTING.buttons()


def chosen_settings() -> EnsembleSettings:
    return EnsembleSettings(float(C.value), gamma_value(), VOTING.value, int(current.SEED.value))
