"""What each of the Hyperplanes page's tabs adds to the picture."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import streamlit as st

from overlapcore.dashboard.core.controls import widgets
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.settings import Choice
from overlapcore.dashboard.hyperplanes.captions import method_note, to_one
from overlapcore.dashboard.hyperplanes.figures import seeds_figure
from overlapcore.dashboard.hyperplanes.fits import (
    FEWEST_SEEDS,
    SEEDS,
    distances_over_seeds,
    negative_class,
    summarise_seeds,
)
from overlapcore.dashboard.hyperplanes.scene import PlaneSetup
from overlapcore.hyperplanes.plane import ClassBound
from overlapcore.hyperplanes.planes import MOST_TURN, PLANE_NAMES

TAB = Choice(
    "hyperplanes-tab",
    "The open tab",
    "",
    "guide",
    {
        "guide": "Picture",
        "seeds": f"Over {SEEDS} seeds",
        "equations": "Equations",
        "numbers": "Numbers",
    },
)
EXPLAINED = Choice(
    "equations",
    "Plane",
    "The plane whose fit fills in the equations.",
    "h2",
    {name: name for name in PLANE_NAMES},
)

_distances_over_seeds = cached(distances_over_seeds)


def show_tab(name: str, setup: PlaneSetup) -> None:
    if name != "guide":
        {"seeds": _seeds, "equations": _equations, "numbers": _numbers}[name](setup)
    st.caption(md(method_note(setup.data, setup.holdout, setup.protocol)))
    if name == "guide":
        _guide()


def _guide() -> None:
    st.markdown(
        "- **Why h2 drifts.** Where classes overlap, giving up a few minority rows costs less than "
        "crossing many majority ones. At step 2, faint red lines show where h2 has been.\n"
        "- **Does separating bring it back?** Xiong et al. (2013) argue that h3 and h4 both return "
        "towards h1. With a wide kernel, h4 is much like h2. A narrow one leaves only mixed rows, "
        "and h4 often answers “majority” for them all: it is **degenerate**, and shaded.\n"
        "- **The dashed line**, known for generated data, is the Bayes boundary. It moves too: "
        "drifting is right for accuracy, and bad for the minority."
    )
    with st.expander("How the planes are measured"):
        st.markdown(
            "- The **offset** is a plane's distance from the point of h1 nearest the data's "
            "centre, positive towards the minority. The **angle** is between the two normals.\n"
            "- The **distance** joins the two: it is the root mean square, over the balanced rows, "
            "of the change in a row's signed distance to the plane. A plane is **nearer** h1 than "
            f"h2 is if its distance is smaller and its angle is at most {MOST_TURN:g}°.\n"
            "- All four planes share one C and one scaling, learnt from the balanced rows. "
            "Distances are in the units of the axes if those are columns, and else standardised.\n"
            "- With more columns, a panel shows the only two directions that h1 and its plane "
            "depend on. So the angle is true, and every row is on its true side of both lines.\n"
            "- Undersampling is nested: the rows kept at 5:1 are among those kept at 2:1.\n"
            "- F1 depends on the imbalance, so even h1's falls as the minority shrinks."
        )


def _seeds(setup: PlaneSetup) -> None:
    data, shown = setup.data, setup.fit.ratio
    with st.spinner(f"Fitting {SEEDS} seeds…"):
        summary = summarise_seeds(_distances_over_seeds(data, setup.settings))
    ratio = min(summary.index.unique("ratio"), key=lambda each: abs(np.log(each / shown)))
    there = summary.xs(ratio, level="ratio")
    caption = (
        f"At {to_one(ratio)}, h2 moves into the minority in {there.loc['h2', 'drifted']} of "
        f"{SEEDS} seeds. h3 is nearer h1 than h2 is in {there.loc['h3', 'nearer']}, and h4 in "
        f"{there.loc['h4', 'nearer']}."
    )
    anew = "draws new rows" if data.source.kind == "generated" else "splits and undersamples anew"
    note = (
        f"h4 is degenerate, with one answer for all rows, in {there.loc['h4', 'degenerate']}. "
        f"Each seed {anew}, on all features. A line is the median of the other planes, if there "
        f"are {FEWEST_SEEDS} or more, and its band holds their middle half: where many are "
        "degenerate, it shows only the lucky ones."
    )
    plot(Scene(seeds_figure(summary), caption, note=note), key="over-seeds", height=330)


def _equations(setup: PlaneSetup) -> None:
    fit, holdout = setup.fit, setup.holdout
    name = widgets.buttons(replace(EXPLAINED, label=f"Plane, at {to_one(fit.ratio)}"))
    plane = fit.planes[name]
    if plane.bounds is None:
        st.info(f"{name} has no equations: {plane.degenerate}.")
        return
    positive, negative = plane.bounds
    bounds = {holdout.positive: positive, negative_class(holdout): negative}
    st.markdown(_terms_table(bounds))
    st.latex(_equation_15(positive, negative))
    st.markdown(
        r"An SVM gives each row a pull $\alpha$ between 0 and $C$. The two classes must pull "
        "equally hard, so the smaller one may have a larger share of its rows at the limit: "
        "its **margin errors**, inside the margin or on the wrong side. Class weights give "
        "each class its own $C$, which evens the shares out. The numbering is that of Xiong et al."
    )


def _terms_table(bounds: dict[str, ClassBound]) -> str:
    """The terms of equations 11–15. A Markdown table has larger text than ``st.table``."""
    (first, positive), (second, negative) = ((md(name), _terms(bounds[name])) for name in bounds)
    lines = [f"| {term} | {positive[term]} | {negative[term]} |" for term in positive]
    return "\n".join([f"| | {first} (+) | {second} (−) |", "|---|--:|--:|", *lines])


def _terms(own: ClassBound) -> dict[str, str]:
    return {
        "Rows, $l$": f"{own.rows}",
        r"Total pull, $\sum\alpha_i = \Delta$ (11)": f"{own.alpha_sum:.2f}",
        r"Largest pull, $\alpha_i \le C$ (13)": f"{own.cost:.3g}",
        r"$\Delta' = \Delta / C$ (12)": f"{own.most_errors:.2f}",
        r"Margin errors, $d \le \Delta'$ (14)": f"{own.margin_errors}",
        r"Their share, $d / l$": f"{own.margin_errors / own.rows:.1%}",
        r"Bound on their share, $v = \Delta' / l$": f"{own.most_error_share:.1%}",
    }


def _equation_15(positive: ClassBound, negative: ClassBound) -> str:
    if positive.cost == negative.cost:
        sides = rf"\frac{{l_-}}{{l_+}} = \frac{{{negative.rows}}}{{{positive.rows}}}"
    else:
        above, below = (rf"{own.cost:.3g} \times {own.rows}" for own in (negative, positive))
        sides = rf"\frac{{C_- l_-}}{{C_+ l_+}} = \frac{{{above}}}{{{below}}}"
    ratio = positive.most_error_share / negative.most_error_share
    return rf"\frac{{v_+}}{{v_-}} = {sides} = {ratio:.2f} \qquad (15)"


def _numbers(setup: PlaneSetup) -> None:
    planes, scores = setup.fit.planes, setup.fit.scores
    table = {
        name: {
            "rows": len(planes[name].rows),
            "offset": planes.offset(name),
            "angle": planes.angle(name),
            "distance": planes.distance(name),
        }
        for name in PLANE_NAMES
    }
    scored = pd.DataFrame(map(asdict, scores.values()), index=list(scores))
    joined = pd.concat([pd.DataFrame.from_dict(table, orient="index"), scored], axis="columns")
    formats = {"rows": "{:.0f}", "angle": "{:.1f}°", "recall": "{:.1%}", "F1": "{:.3f}"}
    formats["offset"] = "{:z.2f}"
    st.markdown(f"**At {to_one(setup.fit.ratio)}.** Each plane is scored alone, on all test rows.")
    st.table(joined.rename(columns={"f1": "F1"}).style.format(formats, precision=2, na_rep="–"))
