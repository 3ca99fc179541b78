"""What each of the Ensemble page's tabs adds to the picture."""

import streamlit as st

from overlapcore.dashboard.core.controls.stage import compare_link, score_tables
from overlapcore.dashboard.core.fits.holdout_view import HoldoutView
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state.model_settings import COMPARED_LEARNERS, COMPARED_METHODS
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.ensemble.fits import run_ensemble
from overlapcore.dashboard.ensemble.scene import SCORE, chosen_settings

TAB = Choice("ensemble-tab", "The open tab", "", "guide", {"guide": "Picture", "scores": "Scores"})
_ON_COMPARE = {
    COMPARED_METHODS.key: COMPARED_METHODS.format(("plain", "class-weights", "sce-svm")),
    COMPARED_LEARNERS.key: "rbf-svm",
}

_GUIDE = """
One SVM on imbalanced rows leans towards the majority. Dropping majority rows cures that, but
wastes them. **SCE-SVM** trains several SVMs on balanced parts, so that every row is used.
Their answers are added up, by weight. Does that beat one SVM with class weights?

At step 5, where two models' curves lie together, a threshold can turn one into the other. Give the
**cost of a miss** to see which threshold is cheapest. Relative cost is 1 for flagging no row or
every row, whichever costs less. Reliability should follow the dotted line.
"""


def show_tab(name: str, view: HoldoutView) -> None:
    if name == "guide":
        _guide()
    else:
        _scores(view)
    compare_link(_ON_COMPARE)


def _guide() -> None:
    st.markdown(_GUIDE)
    with st.expander("The formulas"):
        st.latex(
            r"m = \lceil s/n \rceil \text{, plus 1 if that is even}, \qquad "
            r"w_i = \frac{r_i}{\sum_j r_j}, \qquad f(x) = \sum_{i=1}^{m} w_i\, f_i(x)"
        )
        st.markdown(
            "The majority has *s* training rows and the minority *n*; member *i* gets *rᵢ* of "
            "them all right. With soft voting *fᵢ* is its decision value, and with hard voting ±1. "
            "The members and the two single SVMs share one RBF kernel and one C."
        )


def _scores(view: HoldoutView) -> None:
    settings = chosen_settings(current())
    score_tables(view, lambda each: run_ensemble(each, settings).outcomes, SCORE)
    st.caption("All at the threshold 0, whatever the slider says.")
