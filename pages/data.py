"""The Data page: bring a table, and see whether its trouble is overlap, imbalance or both."""

import streamlit as st

from overlapcore.ui import current
from overlapcore.ui.data_page import downloads, overview, review, tabs
from overlapcore.ui.live import plot
from overlapcore.ui.text import md

draft = review.pending()
title = "Check how your file was read" if draft else "Is the trouble overlap, imbalance, or both?"
st.title(title, anchor=False)
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    review.uploader()

if draft:
    with controls:
        review.decision_buttons(draft)
    review.show_review(draft)
elif absent := downloads.absent():
    st.info(md(f"{absent.title} is not on this machine yet. {absent.by_hand()}"))
    downloads.offer(absent)
else:
    data = current.dataset()
    with controls:
        review.reopen_button()
        found = overview.diagnosis_with_progress(data)
        tabs.download_button(data, found)
    plot(overview.scene(data, found), key="diagnosis", height=410)
    tabs.show_tabs(data, found)
