"""What each of the Schemes page's tabs adds to the picture."""

import numpy as np
import streamlit as st

from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.controls.stage import compare_link, score_tables
from overlapcore.dashboard.core.fits.holdout_view import HoldoutView
from overlapcore.dashboard.core.fits.method_fits import (
    PLAIN,
    SchemeRun,
    is_readable,
    rules_text,
    run_schemes,
)
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.page import current
from overlapcore.dashboard.core.state.model_settings import (
    COMPARED_LEARNERS,
    COMPARED_METHODS,
    LEARNER,
)
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.schemes.figures import error_bars
from overlapcore.dashboard.schemes.scene import (
    ALL,
    SCORE,
    chosen_run,
    chosen_settings,
    fallbacks,
    named_outcomes,
    panel_methods,
    scheme_choice,
    shown_methods,
)
from overlapcore.experiments.methods import METHODS
from overlapcore.text import counted

GUIDE = "guide"
TAB = Choice(
    "schemes-tab",
    "The open tab",
    "",
    GUIDE,
    {GUIDE: "Picture", "scores": "Scores", "errors": "Errors", "rules": "Trees and rules"},
)
_LONGEST_LISTING = 16

_SCORE_AXES = """
These models are fitted on every column, so the axes are their scores. A row's side of the solid
line is the method's answer or, with more than two classes, whether that answer is right. A row is
**mended** if only the method gets it right, and **broken** if only the plain learner does. Point at
a row to see its cells.
"""
_GUIDE = """
| Scheme | Training | A new row |
| --- | --- | --- |
| **Discarding** | M1 learns the rows outside the overlap region. | M1 decides. |
| **Merging** | M1 learns the region as one more class. M2 learns its rows' true classes. | \
M1 decides, unless it says “overlap”; then M2 does. |
| **Hierarchical** | M1 learns one class, A, and the region as one. M2 tells A from the region. \
M3 learns the region's true classes. | M1, then M2, then M3, until one names a class. |
| **Separating** | M1 learns the region's rows, and M2 all the others. | \
The SVDD boundaries choose the model. |

Choose a scheme above, and switch between **Training rows** and **Test rows** to see what each
sub-model learnt and which rows it decided.
"""


def show_tab(name: str, view: HoldoutView) -> None:
    """The tabs compare the methods that are side by side, and the scheme that is taken apart."""
    state = current()
    methods = tuple(dict.fromkeys([*panel_methods(state), *shown_methods(state)]))
    settings = chosen_settings(state).replace(methods=methods)
    if name == "scores":
        score_tables(
            view, lambda each: named_outcomes(run_schemes(view.data, each, settings)), SCORE
        )
        _resampled(run_schemes(view.data, view.holdout, settings))
    elif name == "errors":
        _errors(run_schemes(view.data, view.holdout, settings))
    elif name == "rules" and is_readable(settings.learner):
        _rules(chosen_run(state))
    elif name == "rules":
        readable = " or ".join(label for key, label in LEARNER.options.items() if is_readable(key))
        st.markdown(f"This learner has no tree or rules to read. Choose {readable} above.")
    if taken := fallbacks(chosen_run(state)):
        st.info("\n".join(f"- {md(sentence)}" for sentence in taken), title="Fallbacks")
    if name == GUIDE:
        st.markdown(_GUIDE if view.projected else _SCORE_AXES + _GUIDE)
    compared = COMPARED_METHODS.format((PLAIN, *methods))
    compare_link({COMPARED_METHODS.key: compared, COMPARED_LEARNERS.key: settings.learner})


def _errors(run: SchemeRun) -> None:
    inside, wrong = run.test_in_overlap, run.wrong(PLAIN)
    caption = f"The overlap region holds {inside.sum():,} of the {len(inside):,} test rows" + (
        f", and {wrong[inside].sum():,} of the plain learner's {counted(wrong.sum(), 'error')}."
        if wrong.any()
        else ". The plain learner makes no error."
    )
    note = f"Held-out coverage: {run.coverage:.0%} of test rows are inside their own boundary."
    plot(Scene(error_bars(run), caption, note=note), key="scheme-errors", height=300)


def _resampled(run: SchemeRun) -> None:
    for key in (key for key in run.models if METHODS[key].is_sampler):
        removed, made = run.resampling(key)
        rows = counted(len(removed), "training row")
        st.caption(f"{METHODS[key].label} removed {rows}, and made {len(made.y):,}.")


def _rules(run: SchemeRun) -> None:
    every_row = np.arange(len(run.train))
    listings = [(METHODS[PLAIN].label, run.models[PLAIN].estimator_, every_row, run.train.y)]
    if current()[scheme_choice()] != ALL:
        models = run.schemes[current()[scheme_choice()]].models_
        listings = [(f"{m.name}: {m.description}", m.estimator, m.rows, m.targets) for m in models]
    for title, model, rows, targets in listings:
        text = rules_text(model, run.holdout, rows, targets)
        st.markdown(f"**{md(title)}**")
        st.code(text, None, height=400 if text.count("\n") > _LONGEST_LISTING else "content")
    st.caption(
        "Thresholds are in the data's own units, and the counts are of training rows. "
        "Each scheme above lists its own sub-models."
    )
