"""What each of the Schemes page's tabs adds to the picture."""

import streamlit as st

from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.stage import compare_link, score_tables
from overlapcore.dashboard.core.fits.holdout_view import HoldoutView
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current, session
from overlapcore.dashboard.core.state.model_settings import (
    COMPARED_LEARNERS,
    COMPARED_METHODS,
    LEARNER,
)
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.schemes.figures import error_bars
from overlapcore.dashboard.schemes.fits import (
    PLAIN,
    SchemeRun,
    is_readable,
    rules_text,
)
from overlapcore.dashboard.schemes.scene import (
    ALL,
    SCORE,
    chosen_settings,
    fallbacks,
    fit_schemes,
    named_outcomes,
    scheme_choice,
)
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.text import counted

GUIDE = "guide"
TAB = Choice(
    "schemes-tab",
    "The open tab",
    "",
    GUIDE,
    {
        GUIDE: "Picture",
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
**Training rows** and **Test rows** to see what each sub-model learnt and which rows it decided.
"""


def show_tab(name: str, view: HoldoutView) -> None:
    settings = chosen_settings(current(), view.data.classes)
    run = fit_schemes(view.projected, settings)
    if name == "scores":
        score_tables(view, lambda each: named_outcomes(fit_schemes(each, settings)), SCORE.options)
    elif name == "errors":
        _errors(run)
    elif name == "rules" and is_readable(settings.learner):
        _rules(view, run)
    elif name == "rules":
        _readable_learner_buttons()
    if taken := fallbacks(run, current()[scheme_choice()]):
        st.info("\n".join(f"- {md(sentence)}" for sentence in taken))
    if name == GUIDE:
        st.markdown(_GUIDE)
    methods = COMPARED_METHODS.format((PLAIN, *SCHEMES))
    compare_link({COMPARED_METHODS.key: methods, COMPARED_LEARNERS.key: settings.learner})


def _errors(run: SchemeRun) -> None:
    inside, wrong = run.test_in_overlap, run.wrong(PLAIN)
    caption = f"The overlap holds {inside.sum():,} of the {len(inside):,} test rows" + (
        f", and {wrong[inside].sum():,} of the plain learner's {counted(wrong.sum(), 'error')}."
        if wrong.any()
        else ". The plain learner makes no error."
    )
    plot(Scene(error_bars(run), caption), key="scheme-errors", height=320)


def _rules(view: HoldoutView, run: SchemeRun) -> None:
    listings = [(METHODS[PLAIN].label, run.plain.estimator_, view.data.classes)]
    if current()[scheme_choice()] != ALL:
        models = run.schemes[current()[scheme_choice()]].models_
        listings = [(f"{m.name}: {m.description}", m.estimator, m.classes) for m in models]
    for title, model, classes in listings:
        text = rules_text(model, classes, view.projected.projection.columns)
        st.markdown(f"**{md(title)}**")
        st.code(text, None, height=400 if text.count("\n") > _LONGEST_LISTING else "content")
    st.caption(
        "Thresholds are in the data's own units, and the counts are of training rows."
        + (
            " Choose a scheme above to read its sub-models."
            if current()[scheme_choice()] == ALL
            else ""
        )
    )


def _readable_learner_buttons() -> None:
    st.markdown(f"{LEARNER.options[current()[LEARNER]]} has no tree or rules to read. These do:")
    with st.container(horizontal=True):
        for key in filter(is_readable, LEARNER.options):
            st.button(f"Use {LEARNER.options[key]}", on_click=session().choose, args=(LEARNER, key))
