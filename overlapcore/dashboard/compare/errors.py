"""Where the methods go wrong: by class, along their curves, and in the overlap region."""

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from overlapcore.dashboard.compare.overview import choose_contender
from overlapcore.dashboard.core.controls.blocks import show_sections
from overlapcore.dashboard.core.controls.plot import plot
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.experiments.evidence import scarce_class
from overlapcore.experiments.methods import Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.standings import who_leads
from overlapcore.reports import breakdown
from overlapcore.reports.comparison_layout import comparison_layout
from overlapcore.reports.results_view import ResultsView
from overlapcore.text import counted


def show_by_class(view: ResultsView, controls: DeltaGenerator) -> None:
    results, level = view.results, view.level
    contenders = breakdown.contenders_with_predictions(results, level)
    with controls:
        contender = choose_contender("matrix", contenders)
    matrix = breakdown.confusion(results, contender, level)
    positives = matrix.loc[results.positive]
    caption = (
        f"{contender.label} finds {round(positives[results.positive], 1):,.10g} of the "
        f"{counted(round(positives.sum()), 'row')} of “{results.positive}”."
    )
    scene = Scene(breakdown.confusion_figure(matrix), caption, note=_rows_counted(view))
    plot(scene, key="confusion", height=max(260, 26 * len(matrix)))
    show_sections(comparison_layout(view), "classes")


def _rows_counted(view: ResultsView) -> str:
    rows = "Test rows of an average repeat" if view.results.spec.repeats > 1 else "Test rows"
    return f"{rows}, {view.basis}."


def show_curves(view: ResultsView) -> None:
    results, level = view.results, view.level
    first = breakdown.contenders_with_predictions(results, level)[0]
    sizes = breakdown.confusion(results, first, level).sum(axis=1)
    share = sizes[results.positive] / sizes.sum()
    figure = breakdown.curves_figure(breakdown.curves(results, level), share)
    standings = ResultsView(results, "roc_auc", level, None).standings
    is_known = standings[0].scored and not standings[0].untested
    caption = f"{who_leads(standings, 'roc_auc')}." if is_known else ""
    note = f"Mean curves for “{results.positive}” {view.basis}."
    if any(each.definition.family == Family.SCHEME for each in results.contenders):
        note += " A scheme's scores mix the scales of its sub-models."
    plot(Scene(figure, caption, note=note), key="curves")


def show_regions(view: ResultsView) -> None:
    results = view.results
    scores = breakdown.by_region(results, view.metric, view.level)
    counts = breakdown.region_counts(results, view.level)
    rows, positives = counts.sum(), counts.loc[results.positive]
    note = (
        f"The overlap region holds {counted(rows['inside'], 'test row')} ({positives['inside']:,} "
        f"of “{results.positive}”) and the rest {rows['outside']:,} ({positives['outside']:,}). "
    )
    gap = (scores["outside"] - scores["inside"]).mean()
    caption = ""
    if results.complete and not np.isnan(gap):
        side = f"{abs(gap):.3f} {'lower' if gap > 0 else 'higher'}" if round(gap, 3) else "no lower"
        score = f"At {view.level.label}, the methods' mean {METRICS[view.metric].label}"
        caption = f"{score} is {side} in the overlap region than outside it."
    for region in counts:
        for label, few in scarce_class(results, counts[region], view.metric).items():
            scarce = f"{counted(few, 'row')} of “{label}” {region} the overlap region"
            caption = f"With {scarce}, there are too few to compare the regions."
    figure = breakdown.regions_figure(scores, view.metric)
    scene = Scene(figure, caption, view.overlap_readouts(), note=note + _rows_counted(view))
    plot(scene, key="regions", height=max(280, 26 * (len(scores) + 4)))
