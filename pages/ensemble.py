"""The Ensemble page: SCE-SVM, one step at a time."""

import streamlit as st

from overlapcore.experiments.ensemble import rows_to_sample
from overlapcore.ui import current
from overlapcore.ui.ensemble import controls
from overlapcore.ui.ensemble.stages import show_stage
from overlapcore.ui.ensemble.tabs import show_tabs
from overlapcore.ui.holdout import choose_rows
from overlapcore.ui.shell import fragment

st.title("SCE-SVM: can a committee cure imbalance?", anchor=False)

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.STAGE.buttons()
    data = current.two_class_dataset(current.ROWS_TO_TEACH_WITH)
    rows = choose_rows(data, rows_to_sample(data))
    controls.more(roomy=not current.has_more_features(data) and len(current.dataset().classes) == 2)

# Only this part runs again while a slider moves.
if fragment(lambda: show_stage(rows)):
    show_tabs(rows)
