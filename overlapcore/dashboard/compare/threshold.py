"""Compare's threshold view, of one method's out-of-fold rows, and its link to predicting."""

from collections.abc import Hashable
from dataclasses import replace
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.compare.overview import choose_contender
from overlapcore.dashboard.core.controls.fit_settings import predict_query
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.fits.threshold_view import ON_TRAINING, Ranked, ThresholdView
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import choices, current
from overlapcore.dashboard.core.state.settings import Number
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import PREDICTING_METHODS
from overlapcore.experiments.out_of_fold import out_of_fold
from overlapcore.experiments.results import Results
from overlapcore.models.decision import threshold_for_budget, threshold_for_cost
from overlapcore.reports.breakdown import contenders_with_predictions
from overlapcore.reports.comparison_figures import method_style
from overlapcore.reports.results_view import ResultsView

CUT = Number(
    "cut",
    "Threshold",
    "A row is flagged if its probability is above this.",
    default=0.5,
    low=0.001,
    high=1,
    step=0.001,
    log=True,
    style="{:.3g}",
)

# Not the pages' cache, which would keep large results after their job has been dropped.
_views: WeakKeyDictionary[Results, dict[Hashable, tuple[ThresholdView, float]]] = (
    WeakKeyDictionary()
)


def show_threshold(view: ResultsView, controls: DeltaGenerator) -> None:
    results, level = view.results, view.level
    with controls:
        contenders = contenders_with_predictions(results, level)
        contender = choose_contender("decider", contenders, view.best_with_predictions)
    views = _views.setdefault(results, {})
    if (contender, level) not in views:
        views[contender, level] = _view(results, contender, level)
    shown, start = views[contender, level]
    cut = replace(CUT, default=start)
    plot(lambda state: shown.scene(state[cut]), key="threshold", sliders=lambda _: [cut])
    st.caption(
        f"Every row was scored by a model that had not seen it, {md(view.basis)}. Relative cost is "
        "1 for flagging no row or every row, whichever is cheaper. Reliability is the share of "
        "rows that are positive at each probability: it should follow the dotted line."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        predict_link(results, contender, "Predict with this method")
        how = "change the cost or the budget" if results.settings.sets_threshold else "give a cost"
        st.caption(f"That predicts {shown.own_rule}. To move its threshold, {how}.")


def predict_link(results: Results, contender: Contender, label: str) -> None:
    """To the Data page, which fits this contender with the comparison's settings."""
    if contender.method in PREDICTING_METHODS:
        query = current().link.example | choices() | predict_query(results.spec, contender)
        icon = ":material/arrow_forward:"
        st.page_link("pages/data.py", label=f"**{md(label)}**", icon=icon, query_params=query)


def _view(results: Results, contender: Contender, level: Level) -> tuple[ThresholdView, float]:
    """The view, and the threshold to start from."""
    tested, settings = out_of_fold(results, contender, level), results.settings
    budget = settings.budget_share(len(results.y))
    starts = [threshold_for_cost(settings.cost)] if settings.cost else []
    starts += [threshold_for_budget(tested.probability, budget)] if budget else []
    rule = ON_TRAINING if starts else "at its own threshold"
    ranked, (colour, _) = Ranked(tested.truth, tested.probability), method_style(contender)
    view = ThresholdView(tested, ranked, results.positive, colour, rule, settings.cost, budget)
    return view, min(max(*starts or [CUT.default], CUT.low), CUT.high)
