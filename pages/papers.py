"""The Papers page: the stored rerun of both papers, claim by claim and cell by cell."""

import streamlit as st

from overlapcore.dashboard.papers.claims import choose_claim, show_evidence
from overlapcore.dashboard.papers.tabs import show_tabs
from overlapcore.papers.claims import CLAIMS

st.title("Do the papers' claims hold?", anchor=False)
st.sidebar.caption("This page shows a stored run, which these controls do not change.")
claims, evidence = st.columns([11, 12], gap="medium")
with claims:
    number = choose_claim()
    st.caption(f"**The rule for claim {number}.** {CLAIMS[number].rule}")
with evidence:
    show_evidence(number)
show_tabs()
