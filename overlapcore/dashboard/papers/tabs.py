"""The papers' tables and figures, with ours beside them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.files import download_button
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.papers import stored
from overlapcore.dashboard.papers.claims import SETTING, meaning
from overlapcore.dashboard.papers.figures import figure_7, figure_8
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS
from overlapcore.io.writing import to_csv
from overlapcore.papers import published as paper
from overlapcore.papers import tables

CAVEATS = {
    "Paper 1: Xiong, Wu, Liu and Liu (2013)": (
        "It gives no ν, kernel width, C or scaling, and the overlap share depends on them.",
        "Table 1 lists fourclass as 178 × 12 (it is 862 × 2), transfusion with 10 features (it "
        "has 4) and vehicle with 946 rows (it has 846).",
        "Pima's overlap is 7.6% in Table 1 and 7.9% in Table 2. We match the first.",
        "It does not say which 175 rows of glass it used. We take types 1, 2 and 7.",
        "It does not say which class is class 1. We take the minority.",
        "Table 4 prints |t|, so a loss looks like a gain. Figures 7 and 8 print no values.",
    ),
    "Paper 2: Du and Zhang (2017)": (
        "It gives no kernel, C, γ, scaling or validation protocol.",
        "Its figures for AdaBoost, SMOTE and SMOTEBoost are copied from its reference 14. We run "
        "all six methods on the same folds.",
        "Its text calls the majority positive, but its F values are the minority's, as ours are.",
        "It prints AUCs below 0.5, worse than chance, for three methods on haberman and balance.",
        "It lists letter's ratio as 24.39, where 19,211 to 789 is 24.35.",
    ),
}

_CRITICAL_T = 2.26
_BRACKETS = "Ours, with the printed figure in brackets."
_HOW_TO_READ = f"{_BRACKETS} Click an underlined one to compute it again in Compare."
_SETTING_NOTES = {
    "defaults": "",
    "matched": f"{meaning('matched')} With several classes the learner is one against all.",
    "tuned": "Only separating is tuned, and only with naive Bayes, 5-NN and the SVM. "
    + METHODS["separating-tuned"].help,
}

TAB = Choice(
    "papers-tab",
    "Details",
    "",
    "schemes",
    {
        "overlap": "Overlap (Table 1)",
        "schemes": "Schemes (Tables 2, 3)",
        "gains": "Gains (figure 7, Table 4)",
        "imbalance": "Imbalance (figure 8)",
        "sce-svm": "SCE-SVM (paper 2)",
        "about": "Caveats and this run",
    },
)
_SCHEME_SETTING = replace(SETTING, key="papers-setting")
_COMMITTEE_SETTING = replace(
    SETTING,
    key="committee-setting",
    options={key: tables.SETTINGS[key] for key in tables.COMMITTEE_EXPERIMENTS},
)


@dataclass(frozen=True)
class TableCell:
    """Our figure and the printed one, each bold if marked. `query` opens Compare."""

    ours: str
    printed: str = ""
    query: Mapping[str, str] | None = None
    marked: bool = False
    printed_marked: bool = False

    def html(self) -> str:
        text = _bold(self.ours, self.marked)
        if self.printed:
            text += f" <small>({_bold(self.printed, self.printed_marked)})</small>"
        if self.query is not None and stored.can_open(self.query):
            address = escape(f"compare?{urlencode(self.query, safe=',')}")
            text = f'<a href="{address}" title="Open in Compare">{text}</a>'
        return f"<td>{text}</td>"


def _bold(text: str, bold: bool) -> str:
    return f"<b>{escape(text)}</b>" if bold else escape(text)


def _show_table(heads: Sequence[str], rows: Mapping[str, Sequence[TableCell]]) -> None:
    """An HTML table. The first of `heads` is the header of the row names."""
    top = "".join(f'<th scope="col">{escape(head)}</th>' for head in heads)
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>{"".join(cell.html() for cell in cells)}</tr>'
        for name, cells in rows.items()
    )
    st.html(f'<div class="sheet"><table><tr>{top}</tr>{body}</table></div>')


def _about() -> None:
    st.markdown(
        "A claim that fails here fails with our settings. The authors' own may have differed, "
        "and they cannot be recovered from the papers."
    )
    for column, (title, caveats) in zip(st.columns(2), CAVEATS.items(), strict=True):
        column.markdown(f"**{title}**\n" + "".join(f"\n- {caveat}" for caveat in caveats))
    record = stored.run().record
    versions = ", ".join(f"{name} {version}" for name, version in record.versions.items())
    st.markdown(
        f"**This run** used seed {record.seed} and {record.cpu_seconds / 60:.0f} minutes of "
        f"processor time, with {versions}. Its folds are plain and stratified, as in the "
        "papers, so a row may be tested on its own duplicate. To check it, run "
        "`overlapcore reproduce`, or `overlapcore reproduce --quick` for a rough answer."
    )
    download_button(
        "Download every cell (CSV)",
        lambda: to_csv(stored.cells().round(4)),
        "cells.csv",
    )


def _learner(key: str, learners: Sequence[str]) -> str:
    options = {learner: LEARNERS[learner].label for learner in learners}
    return widgets.select(Choice(key, "Learner", "The base classifier.", "svm", options), width=170)


def _controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def _row(
    cells: pd.DataFrame, setting: str, query: Callable[[], Mapping[str, str]] | None
) -> list[TableCell]:
    """One cell a method. The best of ours and the best printed are marked."""
    ours, printed = cells[setting], cells["printed"]
    return [
        TableCell(
            "–" if np.isnan(value) else f"{value:.3f}",
            f"{theirs:.3f}",
            None if query is None or np.isnan(value) else query(),
            marked=ours.count() > 1 and value == ours.max(),
            printed_marked=theirs == printed.max(),
        )
        for value, theirs in zip(ours, printed, strict=True)
    ]


def _show_ranks(table: pd.DataFrame, over: str) -> None:
    ranks, p_value = tables.ranks_across_sets(table)
    order = ", ".join(
        f"{METHODS[str(key)].label} {rank:.2f}" for key, rank in ranks.sort_values().items()
    )
    st.markdown(f"Mean ranks across data sets, {over}: {order}. Friedman p = {p_value:.2g}.")


def _overlap() -> None:
    rows: dict[str, list] = {}
    for name in paper.XIONG_SETS:
        rows[name] = []
        for setting in ("defaults", "matched"):
            ours = stored.overlaps(setting).loc[name]
            share = TableCell(f"{ours['overlap_share']:.1%}", f"{paper.printed_share(name):.1%}")
            rows[name] += [share, TableCell(f"{ours['coverage']:.0%}")]
        rows[name] += [TableCell(f"{ours['nu']:g}"), TableCell(f"{ours['width']:g}")]
    heads = ["Share at our defaults", "Coverage", "Share when matched", "Coverage", "ν", "Width"]
    st.caption(
        f"{_BRACKETS} Coverage is the share of unseen rows inside their own class's boundary. "
        "The last two columns are the setting that matches the printed share."
    )
    _show_table(["Data set", *heads], rows)


def _schemes() -> None:
    with _controls():
        setting = widgets.buttons(_SCHEME_SETTING)
        learner = _learner("papers-learner", paper.XIONG_LEARNERS)
    cells = stored.cells().query(f"paper == '{paper.XIONG}' and table in (2, 3)")
    # Each row's name, and the score that gives it in Compare.
    scores = {
        "f1_class_1": ("minority F", "f1"),
        "f1_class_2": ("majority F", None),
        "macro_f1": ("mean F", "macro_f1"),
    }
    rows = {}
    groups = cells[cells["learner"] == learner].groupby(["dataset", "metric"], sort=False)
    for (name, score), row in groups:
        label, metric = scores[score]
        query = partial(stored.scheme_query, setting, name, learner, metric) if metric else None
        rows[f"{name}, {label}"] = _row(row, setting, query)
    st.caption(f"{_HOW_TO_READ} The best of a row is bold. {_SETTING_NOTES[setting]}")
    _show_table(["Data set", *(METHODS[key].label for key in paper.SCHEMES)], rows)
    if setting != "tuned":
        table = stored.evidence(1, setting).xs(learner, level="learner")
        _show_ranks(table, f"by macro-F1 with {LEARNERS[learner].label}")


def _gains() -> None:
    with _controls():
        setting = widgets.buttons(_SCHEME_SETTING)
        gains = stored.gains(setting)
        learners = [key for key in paper.XIONG_LEARNERS if key in set(gains["learner"])]
        learner = _learner(f"gains-learner.{setting}", learners)
    ours = gains[gains["learner"] == learner]
    clear = ours["gain"][ours["clear"]]
    caption = (
        f"Separating changes macro-F1 by {ours['gain'].mean():+.3f} on average. By the corrected "
        f"test it is clearly better on {(clear > 0).sum()} of {len(ours)} sets, and clearly worse "
        f"on {(clear < 0).sum()}."
    )
    figure = figure_7(gains, stored.overlaps(setting)["overlap_share"].to_dict(), learner)
    plot(Scene(figure, caption), key="figure-7", height=340)

    cells = stored.cells().query("metric == 'abs_t_vs_plain'")
    printed = cells.set_index(["dataset", "learner"])["printed"]
    rows = {
        row.dataset: _gain_cells(
            row, printed[row.dataset, learner], stored.gains_query(setting, row.dataset)
        )
        for row in ours.itertuples()
    }
    st.caption(
        f"{_HOW_TO_READ} The paper prints |t|, which hides losses; ours keeps its sign, and is "
        f"bold beyond ±{_CRITICAL_T}. That test overstates the evidence. The interval is corrected "
        "for shared training rows and for testing several learners. " + _SETTING_NOTES[setting]
    )
    _show_table(["Data set", "Plain", "Separating", "The paper's t", "Gain", "95% interval"], rows)


def _gain_cells(row: Any, printed: float, query: Mapping[str, str]) -> list[TableCell]:
    t = "no change" if np.isnan(row.t) else f"{row.t:+.2f}"
    return [
        TableCell(f"{row.plain:.3f}", query=query),
        TableCell(f"{row.separating:.3f}", query=query),
        TableCell(t, f"{printed:.2f}", None, abs(row.t) > _CRITICAL_T, printed > _CRITICAL_T),
        TableCell(f"{row.gain:+.3f}", query=query, marked=row.clear),
        TableCell(f"{row.low:+.3f} to {row.high:+.3f}", query=query),
    ]


def _imbalance() -> None:
    sets = {name: name for name in paper.THINNED_SETS}
    with _controls():
        name = widgets.select(
            Choice("papers-set", "Data set", "To be undersampled.", "ionosphere", sets),
            width=170,
        )
        learner = _learner("imbalance-learner", paper.BOUNDARY_LEARNERS)
        query = stored.thinning_query(name, learner)
        if stored.can_open(query):
            st.page_link("pages/compare.py", label="Open in Compare", query_params=query)
    gain = stored.thinning().set_index(["dataset", "learner", "kept"]).loc[name, learner]["gain"]
    steps = ", ".join(f"{gain[kept]:+.3f} at {kept:.0%}" for kept in paper.SHARES_KEPT)
    figure, note = figure_8(stored.thinning(), name, learner), "The paper prints no values."
    plot(Scene(figure, f"Separating's gain is {steps}.", note=note), key="figure-8", height=340)


def _committee() -> None:
    with _controls():
        setting = widgets.buttons(_COMMITTEE_SETTING)
    cells = stored.cells().query(f"paper == '{paper.DU}'")
    spread = stored.evidence(7, "defaults")["spread"]
    untuned = "The boosters are not tuned, nor is letter, for time." if setting == "tuned" else ""
    st.caption(
        f"{_HOW_TO_READ} The best of a row is bold. Spread is SCE-SVM's standard deviation over "
        f"seeds, at the defaults. Plain, cluster centroids and SMOTE use an RBF SVM. {untuned}"
    )
    heads = [METHODS[key].label for key in paper.DU_METHODS]
    for (number, metric), table in cells.groupby(["table", "metric"]):
        rows = {
            name: [
                *_row(row, setting, partial(stored.committee_query, setting, name, metric)),
                TableCell(f"{spread[name, metric]:.3f}"),
            ]
            for name, row in table.groupby("dataset", sort=False)
        }
        _show_table([f"Table {number}: {METRICS[metric].label}", *heads, "Spread"], rows)
        ours = stored.evidence(7, setting).xs(metric, level="metric")
        _show_ranks(ours[list(paper.DU_METHODS)], f"by {METRICS[metric].label}")


_TABS = {
    "overlap": _overlap,
    "schemes": _schemes,
    "gains": _gains,
    "imbalance": _imbalance,
    "sce-svm": _committee,
    "about": _about,
}


def show_tabs() -> None:
    key, tab = widgets.tabs(TAB)
    with tab:
        _TABS[key]()
