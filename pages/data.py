"""The Data page: bring a table, and see whether its trouble is overlap, imbalance or both."""

import streamlit as st

from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, shows_instead
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.data import downloads, review
from overlapcore.dashboard.data.diagnosis import (
    TAB,
    diagnosis_with_progress,
    download_buttons,
    show_picture,
    show_tabs,
)

state = current()
draft = review.pending()
title = "Check how your file was read" if draft else "Is the trouble overlap, imbalance, or both?"
st.title(title, anchor=False)
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    review.uploader()
with st.container(horizontal=True, key="set-aside"):
    review.resume_buttons()

if draft:
    shows_instead(f"{draft.upload.name} (not yet in use)")
    with controls:
        review.decision_buttons(draft)
    review.show_review(draft)
elif absent := downloads.absent():
    st.info(md(f"{absent.title} is not on this machine yet. {absent.by_hand()}"))
    downloads.show_entry(absent)
else:
    data = selected_data.dataset_as_read(state)
    with controls:
        review.reopen_button()
        found = diagnosis_with_progress(data)
        if found:
            download_buttons(data, found)
    picture, tabs = st.container(), st.container()
    if state[TAB] == "predict":  # Compare links here, and its controls must be in view.
        picture, tabs = tabs, picture
    with picture:
        show_picture(found)
    with tabs:
        show_tabs(data, found)
