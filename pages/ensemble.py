"""The Ensemble page: SCE-SVM, one step at a time."""

import streamlit as st

from overlapcore.experiments.ensemble import rows_to_sample
from overlapcore.ui import current
from overlapcore.ui.ensemble import controls
from overlapcore.ui.ensemble.stages import show_stage
from overlapcore.ui.ensemble.tabs import show_tabs
from overlapcore.ui.holdout import choose_rows, has_more_features

st.title("SCE-SVM: can a committee cure imbalance?", anchor=False)

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.STAGE.buttons()
    data = current.two_class_dataset()
    rows = choose_rows(data, rows_to_sample(data))
    controls.more(roomy=not has_more_features(data))

# Only this part runs again while a slider moves.
st.fragment(show_stage)(rows)
show_tabs(rows)
