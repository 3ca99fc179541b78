"""The Hyperplanes page: a linear SVM drifts as the minority thins, and what brings it back."""

import streamlit as st

from overlapcore.ui import current
from overlapcore.ui.hyperplanes.controls import BAYES, MARGINS, STEP, choose_study
from overlapcore.ui.hyperplanes.film import film, footage, position
from overlapcore.ui.hyperplanes.tabs import show_tabs
from overlapcore.ui.hyperplanes.wording import method_note
from overlapcore.ui.live import plot
from overlapcore.ui.text import md

st.title("How does imbalance move an SVM's boundary?", anchor=False)
with st.sidebar:
    data = current.two_class_dataset(current.ROWS_TO_TEACH_WITH)

with st.container(horizontal=True, vertical_alignment="bottom"):
    step = int(STEP.buttons())
    inspected = MARGINS.select(width=130)
    study = choose_study(data)

bayes = data.source.kind == "generated" and BAYES.value
plot(film(data, study, current.palette(), step, inspected, bayes), key="hyperplanes", height=460)
st.caption(md(method_note(data, footage(data, study).trial, current.has_more_features(data))))
show_tabs(data, study, position(step))
