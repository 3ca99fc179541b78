"""What the papers leave out or get wrong, and how the stored run was made."""

import streamlit as st

from overlapcore.data.export import to_csv
from overlapcore.ui.papers import stored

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


def show_about() -> None:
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
        f"processor time, with {versions}. To check it, run `overlapcore reproduce`, or "
        "`overlapcore reproduce --quick` for a rough answer."
    )
    st.download_button(
        "Download every cell (CSV)",
        lambda: to_csv(stored.cells().round(4)),
        "cells.csv",
        "text/csv",
    )
