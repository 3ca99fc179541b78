"""The Papers page: the stored rerun of both papers, claim by claim and cell by cell."""

import streamlit as st

from overlapcore.dashboard.core.page import shows_instead
from overlapcore.dashboard.papers.claims import answer, choose_claim, show_evidence
from overlapcore.dashboard.papers.tabs import show_tabs

st.title("Do the papers' claims hold?", anchor=False)
shows_instead("the papers' sets, from a stored run")
st.sidebar.expander("The two papers").markdown(
    "**Paper 1**, claims 1 to 6. Xiong, Wu, Liu and Liu, “Towards classification with class "
    "overlapping”, *Journal of Management Sciences in China*, 2013.\n\n"
    "**Paper 2**, claim 7. Du and Zhang, “Imbalanced data classification algorithm based on split "
    "and classifier ensemble”, *Computer Systems & Applications*, 2017."
)
st.container(key="papers-answer").markdown(answer())
claims, evidence = st.columns([11, 12], gap="medium")
with claims:
    number = choose_claim()
with evidence:
    show_evidence(number)
show_tabs()
