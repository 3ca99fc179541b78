"""The Data page's diagnosis: its main figure, and the tabs below it."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePath

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.controls import EXACT, DetectorControls
from overlapcore.dashboard.core.link import DATA_BOUND, visitor_link
from overlapcore.dashboard.core.live import Readout, Scene, plot
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.settings import Choice, Switch, pick
from overlapcore.dashboard.data import downloads, predicting
from overlapcore.dashboard.data.review import show_notices, show_preview
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.compute import ALL_ROWS_UP_TO, diagnose
from overlapcore.diagnosis.figures import distribution
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv
from overlapcore.models.detector import DetectorSettings
from overlapcore.models.width import AUTO
from overlapcore.text import quoted

EVERY_ROW = Switch(
    "every-row",
    "Find every row's neighbours",
    "A large table's row types come from a sample. Finding them all can take many minutes.",
    False,
)
_CELLS_WORTH_A_BAR = 100_000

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


@dataclass(frozen=True)
class _Progress:
    """A progress callback. All compare equal, so that it plays no part in the cache's key."""

    report: Callable[[float, str], object] = field(compare=False)


def diagnosis_with_progress(data: Dataset) -> Diagnosis:
    slot = st.empty()

    def report(done: float, stage: str) -> None:
        if data.X.size > _CELLS_WORTH_A_BAR or len(data.y) > ALL_ROWS_UP_TO:
            slot.progress(done, f"{stage}…", width=300)

    found = _diagnose(
        data, _settings(data), EVERY_ROW.value, int(selected_data.SEED.value), _Progress(report)
    )
    slot.empty()
    return found


def _settings(data: Dataset) -> DetectorSettings:
    """The visitor's settings, with the suggested width for each class that they gave none."""
    controls = DetectorControls(data.classes)
    settings, chosen = controls.settings(), visitor_link().chosen
    if controls.width.key in chosen:
        return settings
    if not isinstance(settings.width, tuple):
        return replace(settings, width=AUTO)
    widths = tuple(
        (name, width if f"{DATA_BOUND}{controls.width.key}.{position}" in chosen else AUTO)
        for position, (name, width) in enumerate(settings.width)
    )
    return replace(settings, width=widths)


def scene(data: Dataset, found: Diagnosis) -> Scene:
    figure = found.figure(selected_data.palette())
    caption = found.verdict
    if found.giveaways:
        caption += f" Beware: the label can be read off {quoted(found.giveaways, 3)} alone."
    return Scene(figure, caption, _readouts(found))


@cached
def _diagnose(
    data: Dataset, settings: DetectorSettings, every_row: bool, seed: int, progress: _Progress
) -> Diagnosis:
    return diagnose(
        data, **asdict(settings), every_row=every_row, random_state=seed, progress=progress.report
    )


def _readouts(found: Diagnosis) -> list[Readout]:
    sizes = found.classes["rows"]
    nu, widths = found.settings.nu, found.classes["width"]
    at = "ν by class" if isinstance(nu, tuple) else f"ν {nu:g}"
    at += ", suggested " if len(found.width_search) == len(widths) else ", "
    if widths.nunique() == 1:
        at += f"width {widths.min():g}"
    else:
        at += f"widths {widths.min():g} {'and' if widths.nunique() == 2 else 'to'} {widths.max():g}"
    approximate = ", approximate" if found.approximate else ""
    sampled = ", from a sample" if found.coverage.sampled else ""
    return [
        Readout("The trouble", found.trouble.capitalize()),
        Readout(
            "Imbalance",
            f"{found.imbalance_ratio:,.1f}:1",
            f"{sizes.max():,} rows against {sizes.min():,}",
            "The largest class's rows for each row of the smallest.",
        ),
        Readout(
            "Mixed neighbours",
            _percent(found.classes["balanced_kdn"].max()),
            "At equal class sizes: 0% is apart, 50% is alike",
            "The share of a row's 5 nearest neighbours from the other side, for the most mixed "
            "class. Equal samples keep imbalance out of it.",
        ),
        Readout(
            "In the SVDD overlap",
            _percent(found.overlap_share),
            f"At {at}{approximate}. Held-out coverage {_percent(found.coverage.overall)}{sampled}",
            "Rows inside two or more classes' boundaries. Coverage is the share of unseen rows "
            "inside their own class's boundary. A class's suggested width is the narrowest that "
            "holds enough of them: 80% at ν 0.1. Tune ν and the width on the Overlap page.",
        ),
        Readout(
            "Duplicate rows",
            f"{found.duplicate_rows:,}",
            f"{found.conflicting_rows:,} rows have a twin of another class",
            "Rows whose features repeat an earlier row's. No model can tell twins apart.",
        ),
    ]


def _percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{share:.0%}"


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
            predicting.show_prediction_tab(data)
        else:
            downloads.show_all()


def download_button(data: Dataset, found: Diagnosis) -> None:
    st.download_button(
        "Download annotated rows",
        lambda: to_csv(
            found.annotated_rows(), mark_to_write(data.original, data.source.options.decimal)
        ),
        f"{PurePath(data.name).stem}-annotated.csv",
        "text/csv",
        help="The original rows, IDs included, with each one's region, scores and row type.",
        on_click="ignore",
    )


def _classes(data: Dataset, found: Diagnosis) -> None:
    table = found.classes[["rows", "width", "fisher_ratio", *_SHARES]].reset_index()
    table = table.rename(columns={"fisher_ratio": "Fisher ratio", **_SHARES})
    formats = dict.fromkeys(_SHARES.values(), "{:.1%}")
    formats |= {"rows": "{:,}", "width": "{:g}", "Fisher ratio": "{:.3g}"}
    st.dataframe(table.style.format(formats, na_rep="–"), hide_index=True)
    _notes(found)
    with st.expander("What the measures mean, and large tables"):
        st.markdown(
            "All are taken on standardised features, class by class, because an overall figure "
            "hides the minority.\n"
            "- **Row types** count the other classes among a row's 5 nearest neighbours: 0 or 1 "
            "is *safe*, 2 or 3 *borderline*, 4 *rare* (if its one ally is as isolated) and 5 an "
            "*outlier*. **kDN** is their share.\n"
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
        figure = distribution(data.X[name], data.y, selected_data.palette())
        plot(Scene(figure, caption), key="feature", height=300)


def _rows(data: Dataset, found: Diagnosis) -> None:
    st.markdown(md(f"The label is “{data.label}”, and the positive class is “{data.positive}”."))
    show_notices(data.notices)
    show_preview(found.annotated_rows(), height=390)
    _notes(found)


def _notes(found: Diagnosis) -> None:
    if found.notes:
        st.caption(md(" ".join(found.notes)))
