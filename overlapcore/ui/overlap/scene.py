"""The Overlap page's main picture, with its sentence and its numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from overlapcore.analysis.bayes import Bayes
from overlapcore.analysis.boundaries import trace_boundaries
from overlapcore.analysis.coverage import Coverage
from overlapcore.analysis.overlap import DetectorSettings, Overlap
from overlapcore.data.dataset import Dataset
from overlapcore.figures import overlap as figures
from overlapcore.figures.marks import MOST_DRAWN_ROWS
from overlapcore.figures.panels import drawn_rows
from overlapcore.figures.theme import Palette, clipped
from overlapcore.ui.cache import cached
from overlapcore.ui.live import Readout, Scene
from overlapcore.ui.overlap import views
from overlapcore.ui.overlap.views import View

BLANK = Scene(figures.blank_canvas(), "The canvas is blank. Paint two classes that run together.")
_MOST_CLASSES_LISTED = 4


def overlap_scene(
    data: Dataset,
    view: View,
    settings: DetectorSettings,
    palette: Palette,
    bayes: Bayes | None = None,
) -> Scene:
    if not len(data.y):
        return BLANK
    space = views.space(data, view.fitted_features)
    overlap = views.fit(data, view.fitted_features, settings)
    drawn, placed = _drawn_rows(data, view)
    rows = figures.MarkedRows(overlap, drawn, space.row_numbers, palette)
    if view.kind == views.SCORES and view.pair:
        figure = figures.score_plane(rows, *view.pair)
    elif view.kind == views.PROJECTION:
        figure = figures.projection(rows, views.flat(data, view.pair))
    else:
        flat = views.flat(data, view.pair)
        found = trace_boundaries(overlap.detector, flat.points, space.values)
        figure = figures.boundary_map(rows, flat, found, bayes.boundary if bayes else None)
    # A zoom belongs to one pair of axes.
    figure["layout"]["uirevision"] = repr(view)

    sentences = [_what_it_shows(data, view, overlap)]
    if placed < len(data.y):
        sentences.append(f"{len(data.y) - placed:,} rows lack one of these features.")
    if len(drawn) < placed:
        sentences.append(f"A sample of {len(drawn):,} rows is drawn; the numbers use all.")
    if overlap.detector.approximate_:
        sentences.append("The SVDDs are approximate at this size.")
    if bayes:
        sentences.append(f"No classifier can average under {bayes.error:.1%} error here.")
    held_out = coverage(data, view.fitted_features, settings)
    return Scene(figure, " ".join(sentences), _readouts(overlap, held_out, data.positive))


@cached
def coverage(data: Dataset, pair: tuple[int, int] | None, settings: DetectorSettings) -> Coverage:
    return views.space(data, pair).folds.coverage(settings.build())


@cached
def _drawn_rows(data: Dataset, view: View) -> tuple[NDArray[np.intp], int]:
    """The points to draw, and how many rows the view can place."""
    labels = data.labels if view.kind == views.SCORES else views.flat(data, view.pair).labels
    return drawn_rows(labels, MOST_DRAWN_ROWS), len(labels)


def _what_it_shows(data: Dataset, view: View, overlap: Overlap) -> str:
    if len(overlap.classes) < 2:
        return "One class has nothing to overlap with. Paint another."
    count = f"{overlap.in_overlap.sum():,} of {len(overlap.codes):,} rows"
    inside = f"inside {'both' if len(overlap.classes) == 2 else 'two or more'} boundaries"
    features = f"all {data.X.shape[1]} features" if data.X.shape[1] > 1 else "the one feature"
    if view.kind == views.REFIT:
        return f"Refitted on these two features alone, not on {features}: {count} lie {inside}."
    if view.kind == views.PROJECTION:
        return (
            f"{count} lie {inside} in {features}. This is only a shadow of them, "
            "so no boundary can be drawn."
        )
    if view.kind == views.SCORES and view.pair:
        both = (overlap.scores[:, list(view.pair)] >= 0).all(axis=1).sum()
        first, second = (overlap.classes[code] for code in view.pair)
        return (
            f"{both:,} of {len(overlap.codes):,} rows lie in the shaded quadrant: inside the "
            f"boundaries of both “{first}” and “{second}”, in {features}. The axes are logarithmic."
        )
    return f"{count} lie in the shaded overlap, {inside}."


def _readouts(overlap: Overlap, held_out: Coverage, positive: str) -> list[Readout]:
    classes, inside, svdds = overlap.classes, overlap.in_overlap, overlap.detector.svdds_
    held_out_detail = _by_class(classes, list(held_out.by_class.values()), ".0%")
    return [
        Readout(
            "In the overlap",
            f"{inside.mean():.0%}",
            _by_class(classes, overlap.share_by_class(inside).tolist(), ".0%"),
            "The share of rows that are inside at least two boundaries.",
        ),
        Readout(
            "Held-out coverage" + (" (sample)" if held_out.sampled else ""),
            _number(held_out.overall, ".0%"),
            held_out_detail,
            "The share of unseen rows inside their own class's boundary, by 5-fold validation.",
        ),
        Readout(
            "Imbalance in the overlap",
            _ratio(*overlap.imbalance(inside, positive)),
            f"{_ratio(*overlap.imbalance(~inside, positive))} outside it",
            f"Rows of the largest other class per row of {positive}.",
        ),
        Readout(
            "Inside no boundary",
            f"{np.mean(overlap.boundaries_around == 0):.0%}",
            help="These rows count as non-overlap.",
        ),
        Readout(
            f"σ of {_by_class(classes, [svdd.sigma_ for svdd in svdds], '.3g')}",
            "",
            f"γ of {_by_class(classes, [svdd.gamma_ for svdd in svdds], '.3g')}",
            "The kernel's σ in standardised units, and γ = 1/(2σ²).",
        ),
    ]


def _by_class(classes: Sequence[str], values: Sequence[float], style: str) -> str:
    if len(classes) > _MOST_CLASSES_LISTED:
        return f"the classes: {np.nanmin(values):{style}} to {np.nanmax(values):{style}}"
    pairs = zip(classes, values, strict=True)
    return " · ".join(f"{clipped(name, 12)}: {_number(value, style)}" for name, value in pairs)


def _number(value: float, style: str) -> str:
    return "–" if np.isnan(value) else format(value, style)


def _ratio(others: int, positives: int) -> str:
    if others and positives:
        return f"{others / positives:.1f}:1"
    return f"{others}:{positives}" if others or positives else "no rows"
