"""The list of verdicts, and the figure behind the chosen one."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.papers import stored
from overlapcore.dashboard.papers.figures import (
    imbalance_figure,
    learner_kinds_figure,
    offsets_figure,
    share_figure,
    wins_figure,
)
from overlapcore.papers import tables
from overlapcore.papers.claims import CLAIMS, Grade
from overlapcore.papers.experiments import WIDE_NU, WIDE_WIDTH
from overlapcore.papers.tables import SETTINGS
from overlapcore.plotting.theme import Figure

CLAIM = Choice(
    "claim",
    "Claim, and its verdict at our defaults",
    "Claims 1 to 6 are from Xiong et al. (2013), and 7 from Du and Zhang (2017).",
    "1",
    {str(number): claim.text for number, claim in CLAIMS.items()},
)
SETTING = Choice(
    "claim-setting",
    "Setting",
    "The papers give no parameters. Printed overlap sets ν and the width to match their overlap "
    "shares. Tuned chooses settings on inner folds, where the time allows. Wide kernel makes "
    "each boundary nearly a ball round its whole class.",
    "defaults",
    {key: SETTINGS[key] for key in tables.SCHEME_EXPERIMENTS},
)
_LIST_STYLE = """<style>
[data-testid="stColumn"]:has([class*="st-key-setting-claim"]) {
  min-width: min(24rem, 100%);
}
:is(.st-key-setting-claim, [class*="st-key-setting-claim--"]) [role="radiogroup"] {
  gap: 0.45rem;
  :is(p, span) { font-size: 1.1rem !important; }
}
</style>"""
_BADGES = {Grade.HOLDS: "green", Grade.IN_PART: "orange", Grade.FAILS: "red"}
_PLANES = (
    "h1 is a linear SVM's boundary on balanced data, and h2 the same once the minority is thinned. "
    "h3 is fitted on the thinned rows outside the overlap, and h4 on those inside it. A plane's "
    "offset is how far it has shifted from h1. A degenerate plane is no boundary at all: it had "
    "only one class to learn from, or gives every row the same answer. A wide kernel "
    f"(width {WIDE_WIDTH:g}, ν {WIDE_NU:g}) enlarges the overlap: h4 gains rows, and h3 loses them."
)
TERMS = {5: _PLANES, 6: _PLANES}
"""What a reader must know to follow a claim."""


def _scheme_wins(table: pd.DataFrame) -> Figure:
    printed = tables.printed_scheme_scores()
    return wins_figure(tables.wins(table).sum(), tables.wins(printed).sum(), "separating")


def _rival_wins(table: pd.DataFrame) -> Figure:
    ours, printed = table.drop(columns="spread"), tables.printed_rival_scores().loc[table.index]
    return wins_figure(tables.wins(ours).sum(), tables.wins(printed).sum(), "sce-svm")


_FIGURES: dict[int, Callable[[pd.DataFrame], Figure]] = {
    1: _scheme_wins,
    2: learner_kinds_figure,
    3: share_figure,
    4: imbalance_figure,
    5: lambda offsets: offsets_figure(offsets, "h3"),
    6: lambda offsets: offsets_figure(offsets, "h4"),
    7: _rival_wins,
}


def _entry(number: int) -> str:
    """A claim's line in the list: its verdict at our defaults, and any that differs elsewhere."""
    claim, grade = CLAIMS[number], stored.claim_verdict(number, "defaults").grade
    entry = f"**{number}.** {claim.text} :{_BADGES[grade]}-badge[{grade.capitalize()}]"
    for setting in claim.settings:
        if (other := stored.claim_verdict(number, setting).grade) != grade:
            entry += f"  \n:gray[{SETTINGS[setting]}: {other}]"
    return entry


def choose_claim() -> int:
    options = {str(number): _entry(number) for number in CLAIMS}
    st.html(_LIST_STYLE)
    return int(widgets.select(replace(CLAIM, options=options), st.radio))


def show_evidence(number: int) -> None:
    claim = CLAIMS[number]
    grades = {setting: stored.claim_verdict(number, setting).grade for setting in claim.settings}
    options = {setting: f"{SETTINGS[setting]}: {grade}" for setting, grade in grades.items()}
    control = replace(
        SETTING, key=f"{SETTING.key}.{number}", label="Verdict by setting", options=options
    )
    setting = widgets.buttons(control)
    figure = _FIGURES[number](stored.evidence(number, setting))
    plot(Scene(figure, stored.claim_verdict(number, setting).reason), key="papers", height=400)
