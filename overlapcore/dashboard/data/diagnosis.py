"""The Data page's diagnosis: its main figure, and the tabs below it."""

import math
from collections.abc import Callable
from pathlib import PurePath

import pandas as pd
import streamlit as st

from overlapcore.dashboard.core import progress, selected_data
from overlapcore.dashboard.core.controls import EXACT
from overlapcore.dashboard.core.jobs import State
from overlapcore.dashboard.core.live import Readout, Scene, plot
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.settings import Choice, pick
from overlapcore.dashboard.data import downloads, predicting
from overlapcore.dashboard.data.diagnosing import EVERY_ROW, diagnosis_job
from overlapcore.dashboard.data.review import show_notices, show_preview
from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis import report
from overlapcore.diagnosis.compute import ALL_ROWS_UP_TO
from overlapcore.diagnosis.error_split import Gain
from overlapcore.diagnosis.figures import class_sizes, distribution, row_types, short_names
from overlapcore.diagnosis.measures import ROW_TYPES
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.io.numerals import mark_to_write
from overlapcore.io.writing import to_csv
from overlapcore.text import counted

_SUSPECTS_SHOWN = 100

TAB = Choice(
    "data-tab",
    "The open tab",
    "",
    "where",
    {
        "where": "Where they mix",
        "suspects": "Suspect labels",
        "classes": "Class by class",
        "features": "Features",
        "rows": "Rows",
        "predict": "Predict another file",
        "more": "More data sets",
    },
)
_SHARES = {
    "best_error": "missed at best",
    "overlap_share": "in the overlap",
    "coverage": "held-out coverage",
    "n1": "N1",
    "n3": "N3",
    "kdn": "kDN",
    **{name: name for name in ROW_TYPES},
}


def diagnosis_with_progress(data: Dataset) -> Diagnosis | None:
    """The diagnosis if it is ready. Until then, this draws its progress."""
    job = diagnosis_job(data)
    if job.state == State.DONE:
        return job.result.found
    progress.watch(job, progress.status)
    if job.state in (State.CANCELLED, State.FAILED) and st.button("Diagnose", type="primary"):
        diagnosis_job(data, again=True)
        st.rerun()
    return None


def scene(data: Dataset, found: Diagnosis | None) -> Scene:
    most, fewest = max(data.counts.values()), min(data.counts.values())
    imbalance = Readout(
        "Imbalance",
        f"{most / fewest:,.1f}:1",
        f"{counted(most, 'row')} against {fewest:,}",
        "The largest class's rows for each row of the smallest.",
    )
    if found is None:
        caption = (
            f"{counted(len(data.y), 'row')} in {len(data.classes):,} classes, with "
            f"{counted(data.X.shape[1], 'feature')}."
        )
        return Scene(class_sizes(data.counts, selected_data.palette()), caption, [imbalance])
    readouts = [imbalance]
    if errors := found.errors:
        sampled = f", on {errors.rows:,} of the rows" * (errors.rows < len(data.y))
        readouts[:0] = [
            Readout(
                "Error that remains",
                f"{errors.best:.1%}",
                errors.interval_text + sampled,
                "Balanced error is the share of a class that is missed, averaged over the classes. "
                "This is the least that was reached on held-out rows, not a proven limit.",
            ),
            _gain("Gain from a threshold", errors.threshold, "One that counts all classes alike"),
            _gain("Gain from a better learner", errors.learner, "Our reference model"),
        ]
        if errors.bayes is not None:
            detail = "The least possible, known for generated data"
            readouts.insert(1, Readout("True Bayes error", f"{errors.bayes:.1%}", detail))
    caption = f"{found.verdict} Next step: {found.next_step}"
    return Scene(found.figure(selected_data.palette()), caption, readouts)


def _gain(label: str, gain: Gain, how: str) -> Readout:
    doubt = "" if gain.clear else ": within noise" if gain.part else ": no gain"
    help = f"Points of balanced error. 95% interval: {100 * gain.low:.1f} to {100 * gain.high:.1f}."
    return Readout(label, f"{100 * gain.part:.1f} points", how + doubt, help)


def _svdd_sentence(found: Diagnosis) -> str:
    nu, widths = found.settings.nu, found.classes["width"]
    at = "ν by class" if isinstance(nu, tuple) else f"ν {nu:g}"
    at += ", suggested " if len(found.width_search) == len(widths) else ", "
    if widths.nunique() == 1:
        at += f"width {widths.min():g}"
    else:
        at += f"widths {widths.min():g} {'and' if widths.nunique() == 2 else 'to'} {widths.max():g}"
    return (
        f"{_percent(found.overlap_share)} of the rows are in the SVDD overlap, at {at}. Held-out "
        f"coverage, the share of unseen rows inside their own class's boundary, is "
        f"{_percent(found.coverage.overall)}. Tune ν and the width on the Overlap page."
    )


def _percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{share:.0%}"


def show_tabs(data: Dataset, found: Diagnosis | None) -> None:
    name, tab = TAB.tabs()
    views = {"where": _where, "suspects": _suspects, "classes": _classes, "features": _features}
    with tab:
        if name == "predict":
            predicting.show_prediction_tab(data)
        elif name == "more":
            downloads.show_all()
        elif name == "rows":
            _rows(data, found)
        elif found:
            views[name](data, found)
        else:
            st.caption("This tab needs the diagnosis.")
        # Also without a diagnosis: these may be what it is waiting for.
        if name == "classes":
            EXACT.toggle()
            if len(data.y) > ALL_ROWS_UP_TO:
                EVERY_ROW.toggle()


def download_button(data: Dataset, found: Diagnosis) -> None:
    help = "The original rows, IDs included, with each one's region, scores and row type."
    _download("annotated", found.annotated_rows, data, help)


def _download(kind: str, rows: Callable[[], pd.DataFrame], data: Dataset, help: str) -> None:
    st.download_button(
        f"Download {kind} rows",
        lambda: to_csv(rows(), mark_to_write(data.original, data.source.options.decimal)),
        f"{PurePath(data.name).stem}-{kind}.csv",
        "text/csv",
        help=help,
        on_click="ignore",
    )


def _where(data: Dataset, found: Diagnosis) -> None:
    sizes = [f"{count:,} “{name}”" for name, count in data.counts.items()]
    st.markdown(md(f"Rows by class: {', '.join(sizes[:8])}{', …' if sizes[8:] else '.'}"))
    if found.separating_columns:
        st.markdown(md(report.columns_sentence(found.separating_columns)))
    if found.rules:
        st.markdown(
            "\n".join(
                f"1. **{md(rule.text)}**  \n   "
                + md(f"{counted(rule.rows, 'row')}: {rule.mix} ({rule.finding})")
                for rule in found.rules
            )
        )
        st.caption(
            "The rules come from a small tree grown on some of the rows, and are counted on the "
            f"others. {report.RULE_FINDINGS}"
        )
    else:
        st.markdown("No short rule tells the classes apart.")
    _notes(found)


def _suspects(data: Dataset, found: Diagnosis) -> None:
    if found.suspects.empty:
        learnt = found.errors and found.errors.signal
        st.markdown(
            "Every tested row has its likeliest label."
            if learnt
            else "Labels can be judged only where a model tells the classes apart."
        )
        return
    st.markdown(md(report.suspects_sentence(found.suspects)))
    st.dataframe(found.suspect_rows().head(_SUSPECTS_SHOWN), hide_index=True, height=320)
    _download("suspect", found.suspect_rows, data, "All of them, with their row numbers.")
    st.caption(
        "A row looks mislabelled if a model that never saw it finds it typical of another class. "
        "Overlap alone puts a few rows there, so check them before you change any."
    )
    _notes(found)


def _classes(data: Dataset, found: Diagnosis) -> None:
    figure = row_types(found.classes, sampled=found.neighbour_rows < len(data.y))
    plot(Scene(figure), key="row-types", height=min(400, 90 + 45 * len(data.classes)))
    table = found.classes[["rows", "width", "fisher_ratio", *_SHARES]].reset_index()
    table = table.rename(columns={"fisher_ratio": "Fisher ratio", **_SHARES})
    table["class"] = short_names(table["class"], 28)
    formats = dict.fromkeys(_SHARES.values(), "{:.1%}")
    formats |= {"rows": "{:,}", "width": "{:g}", "Fisher ratio": "{:.3g}"}
    st.dataframe(table.style.format(formats, na_rep="–"), hide_index=True)
    st.markdown("\n".join(f"- **{name}**: {text}" for name, text in report.MEASURES.items()))
    st.markdown(md(_svdd_sentence(found)))
    st.markdown(
        f"Duplicate rows: {found.duplicate_rows:,}. Rows with a twin of another class, which no "
        f"model can tell apart: {found.conflicting_rows:,}."
    )
    _notes(found)


def _features(data: Dataset, found: Diagnosis) -> None:
    features = found.features[::-1]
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
        least = names.index(next(iter(found.separating_columns), features["feature"].iloc[0]))
        choice = pick("feature", "Feature", "At first, the one that separates best.", names, least)
        name = names[int(choice.select(width=260))]
        share = features.set_index("feature")["overlap"][name]
        caption = f"The classes' distributions of “{name}” overlap by {share:.0%}."
        figure = distribution(data.X[name], data.y, selected_data.palette())
        plot(Scene(figure, caption), key="feature", height=300)


def _rows(data: Dataset, found: Diagnosis | None) -> None:
    st.markdown(md(f"The label is “{data.label}”, and the positive class is “{data.positive}”."))
    show_notices(data.notices)
    if found:
        show_preview(found.annotated_rows(), height=390)
        _notes(found)


def _notes(found: Diagnosis) -> None:
    if found.notes:
        st.caption(md(" ".join(found.notes)))
