"""What lies below the Data page's main picture."""

from pathlib import PurePath

import streamlit as st

from overlapcore.analysis.diagnosis import ALL_ROWS_UP_TO, Diagnosis, annotated_rows
from overlapcore.analysis.measures import ROW_TYPES
from overlapcore.data.dataset import Dataset
from overlapcore.data.export import to_csv
from overlapcore.figures.diagnosis import distribution
from overlapcore.ui import current
from overlapcore.ui.data_page import downloads, predicting
from overlapcore.ui.data_page.layout import show_notices
from overlapcore.ui.data_page.overview import EVERY_ROW
from overlapcore.ui.data_page.review import show_preview
from overlapcore.ui.detector import EXACT
from overlapcore.ui.live import Scene, plot
from overlapcore.ui.settings import Choice, pick
from overlapcore.ui.text import md

TAB = Choice(
    "data-tab",
    "The open tab",
    "",
    "classes",
    {
        "classes": "Class by class",
        "features": "Features",
        "rows": "Rows",
        "predict": "Predict another file",
        "more": "More data sets",
    },
)
_SHARES = {
    "overlap_share": "in the overlap",
    "coverage": "held-out coverage",
    "n1": "N1",
    "n3": "N3",
    "kdn": "kDN",
    **{name: name for name in ROW_TYPES},
}


def show_tabs(data: Dataset, found: Diagnosis) -> None:
    name, tab = TAB.tabs()
    with tab:
        if name == "classes":
            _classes(data, found)
        elif name == "features":
            _features(data, found)
        elif name == "rows":
            _rows(data, found)
        elif name == "predict":
            predicting.show(data)
        else:
            downloads.show_all()


def download_button(data: Dataset, found: Diagnosis) -> None:
    st.download_button(
        "Download annotated rows",
        lambda: to_csv(annotated_rows(data, found)),
        f"{PurePath(data.name).stem}-annotated.csv",
        "text/csv",
        help="The original rows, IDs included, with each one's region, scores and row type.",
        on_click="ignore",
    )


def _classes(data: Dataset, found: Diagnosis) -> None:
    table = found.classes[["rows", "fisher_ratio", *_SHARES]].reset_index()
    table = table.rename(columns={"fisher_ratio": "Fisher ratio", **_SHARES})
    formats = dict.fromkeys(_SHARES.values(), "{:.1%}") | {"rows": "{:,}", "Fisher ratio": "{:.3g}"}
    st.dataframe(table.style.format(formats, na_rep="–"), hide_index=True)
    _notes(found)
    with st.expander("What the measures mean, and large tables"):
        st.markdown(
            "All are taken on standardised features, class by class, because an overall figure "
            "hides the minority.\n"
            "- **Row types** count the other classes among a row's 5 nearest neighbours: 0 or 1 "
            "is *safe*, 2 or 3 *borderline*, 4 *rare* and 5 an *outlier*. **kDN** is their share.\n"
            "- **N3** is the share of rows whose nearest neighbour is of another class.\n"
            "- **N1** is the share of rows that the minimum spanning tree joins to another class.\n"
            "- The **Fisher ratio** is the best single feature's (μ₁ − μ₂)²/(σ₁² + σ₂²), the class "
            "against the rest. Here, higher is easier."
        )
        EXACT.toggle()
        if len(data.y) > ALL_ROWS_UP_TO:
            EVERY_ROW.toggle()


def _features(data: Dataset, found: Diagnosis) -> None:
    features = found.features
    for name in found.giveaways[:5]:
        st.warning(
            f"{md(name)} alone gives the label away. If it is not known before the label is, "
            "ignore that column."
        )
    left, right = st.columns([2, 3])
    bar = st.column_config.ProgressColumn(
        help="100%: the classes are alike in this feature. 0%: it alone tells them apart.",
        format="%.0f%%",
        min_value=0,
        max_value=100,
    )
    shown = features[["feature"]].assign(overlap=100 * features["overlap"])
    left.dataframe(shown, hide_index=True, column_config={"overlap": bar})
    with right:
        names = list(data.X)
        least = names.index(features["feature"].iloc[-1])
        choice = pick("feature", "Feature", "At first, the one that overlaps least.", names, least)
        name = names[int(choice.select(width=260))]
        share = features.set_index("feature")["overlap"][name]
        most = features.iloc[0]
        caption = f"The classes' distributions of “{name}” overlap by {share:.0%}."
        if most["overlap"] > share:
            caption += f" Those of “{most['feature']}” overlap most: {most['overlap']:.0%}."
        figure = distribution(data.X[name], data.y, current.palette())
        plot(Scene(figure, caption), key="feature", height=300)


def _rows(data: Dataset, found: Diagnosis) -> None:
    st.markdown(md(f"The label is “{data.label}”, and the positive class is “{data.positive}”."))
    show_notices(data.notices)
    show_preview(annotated_rows(data, found), height=390)
    _notes(found)


def _notes(found: Diagnosis) -> None:
    if found.notes:
        st.caption(md(" ".join(found.notes)))
