"""What the teaching pages draw round their picture."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import sliders
from overlapcore.dashboard.core.fits.holdout import Holdout
from overlapcore.dashboard.core.fits.holdout_view import (
    PICTURE,
    HoldoutView,
    offers_refit,
    tested_on,
)
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import choices, current
from overlapcore.dashboard.core.state.model_settings import RATIOS
from overlapcore.dashboard.core.state.settings import Choice, Number
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.outcome import Outcome

_MOST_COLUMNS = 5


def tabbed_stage(tab: Choice) -> tuple[str, DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """A teaching page's layout: the open tab, and places for controls, picture and tab content.

    The first tab's content is under the picture. Any other's is beside it, so that both are in
    view with the sliders. The picture is outside the tabs, and so keeps its zoom.
    """
    with st.container(key="tab-strip"):
        name, _ = widgets.tabs(tab)
    controls = st.container(horizontal=True, vertical_alignment="center", key="stage-controls")
    with st.container(key="stage"):
        picture = st.container(key="picture")
        return (
            name,
            controls,
            picture,
            st.container(key="below" if name == tab.default else "beside"),
        )


def picture_controls(data: Dataset, axes: Sequence[Choice]) -> None:
    """The choice between the real model and a refit, and the refit's `axes`."""
    if offers_refit(data):
        widgets.select(PICTURE)
    for axis in axes:
        widgets.select(axis)


def folded_sliders(settings: Sequence[Number]) -> None:
    """Those of a plot's sliders that belong under More settings."""
    if folded := [each for each in settings if each.folded]:
        with widgets.more_settings():
            sliders(*folded)


def score_tables(
    view: HoldoutView, outcomes_of: Callable[[Holdout], Mapping[str, Outcome]], score: Choice
) -> None:
    """The picture's test scores, the chosen one first, and for a refit the real models' too."""
    metrics = [METRICS[key] for key in dict.fromkeys([current()[score], *score.options])]
    holdouts = {"As in the picture": view.holdout, f"On {view.all_features}": view.whole}
    for title, holdout in holdouts.items():
        if holdout is None:
            continue
        columns = {
            name: {metric.label: f"{metric.compute(outcome):.3f}" for metric in metrics}
            | _counts(outcome)
            for name, outcome in outcomes_of(holdout).items()
        }
        st.markdown(f"**{md(title)}**: {md(tested_on(holdout))}.")
        table = pd.DataFrame(columns)
        for start in range(0, len(columns), _MOST_COLUMNS):
            st.table(table.iloc[:, start : start + _MOST_COLUMNS])
    if view.split.protocol:
        st.caption(f"{md(view.split.protocol)}.")


def _counts(outcome: Outcome) -> dict[str, str]:
    """Of the positive class."""
    confusion, own = outcome.confusion, outcome.positive
    found = confusion[own, own]
    missed, alarms = confusion[own].sum() - found, confusion[:, own].sum() - found
    return {"Found": f"{found:,}", "Missed": f"{missed:,}", "False alarms": f"{alarms:,}"}


def compare_link(settings: Mapping[str, str]) -> None:
    """A link to Compare for this page's data, without undersampling, with these settings on top."""
    st.page_link(
        "pages/compare.py",
        label="One split can mislead. **Cross-validate these methods in Compare**",
        icon=":material/arrow_forward:",
        query_params={RATIOS.key: ""} | current().link.example | choices() | dict(settings),
    )
