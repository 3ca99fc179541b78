"""The Ensemble page: SCE-SVM, one step at a time."""

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.holdout_view import choose_holdout
from overlapcore.dashboard.core.shell import fragment
from overlapcore.dashboard.ensemble.fits import rows_to_sample
from overlapcore.dashboard.ensemble.scene import STAGE, more_controls, show_stage
from overlapcore.dashboard.ensemble.tabs import show_tabs

st.title("SCE-SVM: can a committee cure imbalance?", anchor=False)

with st.container(horizontal=True, vertical_alignment="bottom"):
    STAGE.buttons()
    data = selected_data.two_class_dataset(selected_data.ROWS_TO_TEACH_WITH)
    # One split for every seed, so that a seed shows the ensemble's own randomness on the same axes.
    view = choose_holdout(data, 0, rows_to_sample(data))
    more_controls(
        roomy=not selected_data.has_more_features(data)
        and len(selected_data.dataset().classes) == 2
    )

# Only this part runs again while a slider moves.
if fragment(lambda: show_stage(view)):
    show_tabs(view)
