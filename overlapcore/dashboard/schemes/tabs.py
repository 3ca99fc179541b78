"""What lies below the Schemes page's main picture."""

import streamlit as st

from overlapcore.dashboard.core.controls import COMPARED_LEARNERS, COMPARED_METHODS, LEARNER
from overlapcore.dashboard.core.holdout_view import HoldoutView, compare_link, score_table
from overlapcore.dashboard.core.live import Scene, plot
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.settings import Choice
from overlapcore.dashboard.schemes.figures import error_bars
from overlapcore.dashboard.schemes.fits import (
    PLAIN,
    SchemeRun,
    SchemeSettings,
    describe,
    is_readable,
)
from overlapcore.dashboard.schemes.scene import ALL, SCHEME, SCHEMES, SCORE, fit, named_outcomes
from overlapcore.experiments.methods import METHODS
from overlapcore.text import counted

GUIDE = "guide"
TAB = Choice(
    "schemes-tab",
    "The open tab",
    "",
    GUIDE,
    {
        GUIDE: "How they work",
        "scores": "Scores",
        "errors": "Where the errors fall",
        "rules": "Trees and rules",
    },
)
_LONGEST_LISTING = 16

_GUIDE = """
One SVDD a class is fitted on the training rows, and the **overlap** is where two or more meet.
Each scheme then treats the overlap's rows in its own way.

| Scheme | Training | A new row | Look for |
| --- | --- | --- | --- |
| **Discarding** | M1 learns the rows outside the overlap. | M1 decides. | \
Does the boundary move once the muddled rows are gone? |
| **Merging** | M1 learns the overlap as one more class. M2 learns its rows' true classes. | \
M1 decides, unless it says “overlap”; then M2 does. | Can this learner draw the overlap's shape? |
| **Hierarchical** | M1 learns one class, A, and the overlap as one. M2 tells A from the overlap. \
M3 learns the overlap's true classes. | M1, then M2, then M3, until one names a class. | \
A row that M1 sends the wrong way never comes back. |
| **Separating** | M1 learns the overlap's rows, and M2 all the others. | \
The SVDDs choose the model. | Does M1 find a boundary, or give one answer throughout? |

Only separating asks the SVDDs about a new row. Choose a scheme above, and switch between
**Training** and **Test** to see what each sub-model learnt and which rows it decided.
"""


def show_tabs(rows: HoldoutView, settings: SchemeSettings) -> None:
    name, tab = TAB.tabs()
    with tab:
        if name == GUIDE:
            st.markdown(_GUIDE)
        elif name == "scores":
            _scores(rows, settings)
        elif name == "errors":
            _errors(fit(rows.projection, settings))
        elif is_readable(settings.learner):
            _rules(rows, fit(rows.projection, settings))
        else:
            _offer_readable_learners()
        methods = COMPARED_METHODS.format((PLAIN, *SCHEMES))
        compare_link({COMPARED_METHODS.key: methods, COMPARED_LEARNERS.key: settings.learner})


def _scores(rows: HoldoutView, settings: SchemeSettings) -> None:
    score_table(
        "As in the picture",
        rows.projection,
        named_outcomes(fit(rows.projection, settings)),
        SCORE.options,
    )
    if whole := rows.whole:
        score_table(
            f"On {rows.all_features}", whole, named_outcomes(fit(whole, settings)), SCORE.options
        )


def _errors(run: SchemeRun) -> None:
    inside, wrong = run.test_in_overlap, run.wrong(PLAIN)
    caption = f"The overlap holds {inside.sum():,} of the {len(inside):,} test rows" + (
        f", and {wrong[inside].sum():,} of the plain learner's {counted(wrong.sum(), 'error')}."
        if wrong.any()
        else ". The plain learner makes no error."
    )
    plot(Scene(error_bars(run), caption), key="scheme-errors", height=320)


def _rules(rows: HoldoutView, run: SchemeRun) -> None:
    listings = [(METHODS[PLAIN].label, run.plain, rows.data.classes)]
    if SCHEME.value != ALL:
        models = run.schemes[SCHEME.value].models_
        listings = [(f"{m.name}: {m.description}", m.estimator, m.classes) for m in models]
    for title, model, classes in listings:
        text = describe(model, classes, rows.projection.projection.names)
        st.markdown(f"**{md(title)}**")
        st.code(text, None, height=400 if text.count("\n") > _LONGEST_LISTING else "content")
    st.caption(
        "Thresholds are in the units of the picture's axes, and the counts are of training rows."
        + (" Choose a scheme above to read its sub-models." if SCHEME.value == ALL else "")
    )


def _offer_readable_learners() -> None:
    st.markdown(f"{LEARNER.options[LEARNER.value]} has no tree or rules to read. These do:")
    with st.container(horizontal=True):
        for key in filter(is_readable, LEARNER.options):
            st.button(f"Use {LEARNER.options[key]}", on_click=LEARNER.set, args=(key,))
