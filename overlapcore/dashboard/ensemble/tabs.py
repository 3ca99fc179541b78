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

1. **Cluster.** K-means cuts the majority into as many clusters as the minority has rows.
2. **Deal.** Each subset gets one row from every cluster, so it is as large as the minority and
   spread like the majority. The last takes all that is left, so it is usually not balanced.
3. **Train.** One SVM learns each subset with the whole minority. Its weight follows how many
   training rows it gets right.
4. **Vote.** The members' answers are added up, by weight. Does that beat simply giving one SVM
   class weights? Raise the imbalance, change the seed, and see.
5. **Threshold.** Lowering it finds more of the positive class, and raises more false alarms. Where
   two models' curves lie together, a threshold can turn one into the other. Give the **cost of a
   miss** in the sidebar to see which threshold is cheapest: relative cost is 1 for flagging no row
   or every row, whichever costs less.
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
