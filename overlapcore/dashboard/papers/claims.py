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
from overlapcore.text import first_sentence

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
    "The papers give no parameters, so we tried more than one choice.",
    "defaults",
    {key: SETTINGS[key] for key in tables.SCHEME_EXPERIMENTS},
)
_MEANINGS = {
    "matched": "makes the overlap region as large as the paper reports",
    "tuned": "chooses the settings by cross-validation, where the time allows",
    "wide": f"makes each class's boundary nearly a ball (width {WIDE_WIDTH:g}, ν {WIDE_NU:g}), "
    "so h4 gains rows and h3 loses them",
}
_BADGES = {Grade.HOLDS: "green", Grade.IN_PART: "orange", Grade.FAILS: "red"}
_PLANES = (
    "h1 is a linear SVM's boundary on balanced data, and h2 the same once the minority is "
    "undersampled. h3 is fitted on those rows outside the overlap region, and h4 on those inside."
)
_DEGENERATE = "A degenerate plane had one class to learn from, or gives every row the same answer."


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


def _grades(number: int) -> dict[str, Grade]:
    return {each: stored.claim_verdict(number, each).grade for each in CLAIMS[number].settings}


def _depends_on_settings(number: int) -> bool:
    return len(set(_grades(number).values())) > 1


def answer() -> str:
    holding = sum(_grades(number)["defaults"] == Grade.HOLDS for number in CLAIMS)
    return f"At our default settings, **{holding} of the {len(CLAIMS)} claims hold**."


def meaning(setting: str) -> str:
    return f"“{SETTINGS[setting]}” {_MEANINGS[setting]}." if setting in _MEANINGS else ""


def _entry(number: int) -> str:
    grade = _grades(number)["defaults"]
    star = " \\*" if _depends_on_settings(number) else ""
    badge = f":{_BADGES[grade]}-badge[{grade.capitalize()}]"
    return f"**{number}.** {CLAIMS[number].text} {badge}{star}"


def choose_claim() -> int:
    options = {str(number): _entry(number) for number in CLAIMS}
    chosen = widgets.select(replace(CLAIM, options=options), st.radio, label_visibility="collapsed")
    st.caption("\\* The papers give no settings, and this verdict changes with the choice.")
    return int(chosen)


def show_evidence(number: int) -> None:
    claim, is_of_planes = CLAIMS[number], "wide" in CLAIMS[number].settings
    options = {each: f"{SETTINGS[each]}: {grade}" for each, grade in _grades(number).items()}
    control = replace(SETTING, key=f"{SETTING.key}.{number}", options=options)
    setting = widgets.buttons(control, label_visibility="collapsed")
    reason = stored.claim_verdict(number, setting).reason
    note = " ".join([_PLANES if is_of_planes else "", *map(meaning, claim.settings)]).strip()
    figure = _FIGURES[number](stored.evidence(number, setting))
    plot(Scene(figure, first_sentence(reason), note=note), key="papers", height=310)
    with st.expander(f"How claim {number} is judged"):
        st.markdown(reason)
        st.markdown(f"{claim.rule} {_DEGENERATE}" if is_of_planes else claim.rule)
