"""What each of the Overlap page's tabs adds to the picture."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import streamlit as st

from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.fits.fitted_overlap import (
    coverage,
    fit_overlap,
    suggest_widths,
)
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, session
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.model_settings import DetectorControls
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.overlap import views
from overlapcore.dashboard.overlap.figures import pairwise_matrix, width_curves
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.io.writing import to_csv
from overlapcore.models.detector import DetectorSettings
from overlapcore.models.width import AUTO, WIDTHS, WidthSearch
from overlapcore.text import listed, percent

GUIDE, SUGGESTION = "guide", "width"
TAB = Choice(
    "overlap-tab",
    "The open tab",
    "",
    GUIDE,
    {
        GUIDE: "Picture",
        SUGGESTION: "Suggested width",
        "classes": "Class by class",
        "share": "Share",
    },
)
_MOST_CURVES = 7


def show_tab(name: str, data: Dataset, view: views.OverlapView) -> None:
    controls = DetectorControls(current(), data.classes)
    if name == GUIDE:
        _guide()
    elif name == "share":
        _share(data)
    elif len(data.classes) < 2 or views.is_blank(current(), data):
        st.info("Paint at least two classes first.")
    else:
        {SUGGESTION: _suggestion, "classes": _classes}[name](data, view, controls)


def _use_suggestion(pair: tuple[int, int] | None) -> None:
    # A drag may have changed the data since the button was drawn.
    state = session().snapshot()
    data = selected_data.dataset(state, even_unfinished=True)
    controls = DetectorControls(state, data.classes)
    with suppress(InputError):  # The tab gives the reason.
        searches = suggest_widths(data, pair, controls.settings())
        session().change(controls.with_widths({name: s.width for name, s in searches.items()}))


def _suggestion(data: Dataset, view: views.OverlapView, controls: DetectorControls) -> None:
    pair, settings = view.fitted_features, controls.settings()
    with st.spinner("Trying widths…"):
        searches = suggest_widths(data, pair, settings)
        curves = _coverage_curves(data, pair, replace(settings, width=AUTO))
    widths = listed(f"{search.width:g} for “{name}”" for name, search in searches.items())
    st.markdown(f"The suggested kernel widths are {md(widths)}.")
    st.button("Use these widths", type="primary", on_click=_use_suggestion, args=(pair,))
    if curves:
        figure = width_curves(curves, searches, selected_data.palette(current()))
        plot(Scene(figure), key="width-curves", height=250)
    st.caption(
        "Each is the narrowest that holds enough of its class's unseen rows, unless that takes in "
        "another class."
    )
    with st.expander("Why these widths"):
        st.markdown("\n".join(f"- {md(_reason(name, own))}" for name, own in searches.items()))


def _reason(name: str, search: WidthSearch) -> str:
    if not search.widths:
        return f"“{name}” has no row to hold out, and keeps the default, {search.width:g}."
    held = f"“{name}”: {search.width:g} holds {search.coverage:.0%} of its unseen rows"
    if search.too_wide:
        admitted = dict(zip(search.widths, search.admitted, strict=True))
        return (
            f"{held}, and {admitted[search.width]:.0%} of other classes' rows. A width of "
            f"{search.too_wide:g} would take in {admitted[search.too_wide]:.0%} of those."
        )
    return held + ("." if search.reached else f". No width reaches {search.bar:.0%}.")


@cached
def _coverage_curves(
    data: Dataset, pair: tuple[int, int] | None, settings: DetectorSettings
) -> dict[str, list[float]]:
    if len(data.classes) > _MOST_CURVES:
        return {}
    tried = [coverage(data, pair, replace(settings, width=width)).by_class for width in WIDTHS]
    return {name: [each[name] for each in tried] for name in tried[0]}


def _guide() -> None:
    st.markdown(
        "- The region's share depends on ν and the kernel width as much as on the data. Read it "
        "with **held-out coverage**: if that is low, the boundaries have memorised their rows.\n"
        "- Point at a row for its number and its scores. Drag across the plot to zoom."
    )
    with st.expander("The formulas"):
        st.latex(
            r"\min_{R,a,\xi}\; R^2 + \frac{1}{n\nu}\sum_i \xi_i \quad\text{subject to}\quad "
            r"\|\Phi(x_i)-a\|^2 \le R^2 + \xi_i,\;\; \xi_i \ge 0"
        )
        st.latex(
            r"f(x) = R^2 - \|\Phi(x)-a\|^2, \qquad K(x,y) = e^{-\|x-y\|^2/(2\sigma^2)}, \qquad "
            r"\sigma = \text{width}\cdot\sqrt{2\textstyle\sum_j \operatorname{var}_j}"
        )
        st.markdown("Features are standardised. A row is inside if its score f is 0 or more.")


def _classes(data: Dataset, view: views.OverlapView, controls: DetectorControls) -> None:
    settings = controls.settings()
    overlap = fit_overlap(data, view.fitted_features, settings)
    held_out = coverage(data, view.fitted_features, settings)
    table = overlap.by_class()
    table.insert(2, "held-out coverage", list(held_out.by_class.values()))
    main, kernels = table.iloc[:, :4], table.drop(columns=table.columns[1:4])
    st.dataframe(main.style.format("{:.1%}", list(main)[1:3], na_rep="–"), hide_index=True)
    with st.expander("Kernels and support vectors"):
        st.dataframe(kernels.style.format("{:.3g}", ["ν", "width", "σ", "γ"]), hide_index=True)
        st.caption(
            "σ is in standardised units, and γ = 1/(2σ²). Inner rows have no say in the boundary, "
            "boundary rows hold it up, and outer rows are left outside."
        )
    if len(overlap.classes) > 2:
        pairs = overlap.pairwise()
        most = np.unravel_index(np.nanargmax(pairs), pairs.shape)
        first, second = (overlap.classes[code] for code in most)
        caption = "No row is inside two boundaries."
        if pairs[most]:
            caption = f"“{first}” and “{second}” share the most rows: {percent(pairs[most])}."
        note = "Each cell is the share of two classes' rows inside both their boundaries."
        scene = Scene(pairwise_matrix(pairs, overlap.classes), caption, note=note)
        plot(scene, key="pairwise-overlap", height=220 + 16 * len(pairs))


def _share(data: Dataset) -> None:
    name = current()[selected_data.DATA]
    st.markdown("The address holds every setting: copy it to open this picture in any browser.")
    if name in selected_data.OWN_TITLES:
        st.markdown("It can't carry your own rows. Send their file, or their lesson, too.")
    if name != selected_data.UPLOADED and not views.is_blank(current(), data):
        download_button(
            "Download these rows as CSV",
            lambda: to_csv(data.X.join(data.y)),
            f"{name}.csv",
        )
