"""The Papers page: the stored rerun of both papers, claim by claim and cell by cell."""

import streamlit as st

from overlapcore.dashboard.core.page import shows_instead
from overlapcore.dashboard.papers.claims import TERMS, choose_claim, show_evidence
from overlapcore.dashboard.papers.tabs import show_tabs
from overlapcore.papers.claims import CLAIMS

st.title("Do the papers' claims hold?", anchor=False)
shows_instead("the papers' sets, from a stored run")
st.sidebar.markdown(
    "**Paper 1**, claims 1 to 6. Xiong, Wu, Liu and Liu, “Towards classification with class "
    "overlapping”, *Journal of Management Sciences in China*, 2013.\n\n"
    "**Paper 2**, claim 7. Du and Zhang, “Imbalanced data classification algorithm based on split "
    "and classifier ensemble”, *Computer Systems & Applications*, 2017.\n\n"
    "This page shows a stored rerun on the papers' own data sets, not on your data."
)
claims, evidence = st.columns([11, 12], gap="medium")
with claims:
    number = choose_claim()
    if number in TERMS:
        st.caption(TERMS[number])
    st.caption(f"**The rule for claim {number}.** {CLAIMS[number].rule}")
with evidence:
    show_evidence(number)
show_tabs()
