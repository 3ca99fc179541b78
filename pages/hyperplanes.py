"""The Hyperplanes page: a linear SVM drifts as the minority thins, and what brings it back."""

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.live import plot
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.hyperplanes.captions import method_note
from overlapcore.dashboard.hyperplanes.scene import (
    BAYES,
    MARGINS,
    STEP,
    choose_setup,
    film,
    fit_all_ratios,
    position,
)
from overlapcore.dashboard.hyperplanes.tabs import show_tabs

st.title("How does imbalance move an SVM's boundary?", anchor=False)
with st.sidebar:
    data = selected_data.two_class_dataset(selected_data.ROWS_TO_TEACH_WITH)

with st.container(horizontal=True, vertical_alignment="bottom"):
    step = int(STEP.buttons())
    inspected = MARGINS.select(width=130)
    setup = choose_setup(data)

bayes = data.source.kind == "generated" and BAYES.value
plot(
    film(data, setup, selected_data.palette(), step, inspected, bayes),
    key="hyperplanes",
    height=460,
)
fits = fit_all_ratios(data, setup)
st.caption(
    md(method_note(data, fits.holdout, selected_data.has_more_features(data), fits.protocol))
)
show_tabs(data, setup, position(step))
