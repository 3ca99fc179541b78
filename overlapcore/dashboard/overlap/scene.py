"""The Overlap page's main figure, with its caption and readouts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from overlapcore.arrays import Indices, Mask
from overlapcore.dashboard.core.fits.bayes import bayes_rule
from overlapcore.dashboard.core.fits.fitted_overlap import (
    FittedOverlap,
    coverage,
    feature_space,
    fit_overlap,
    project,
)
from overlapcore.dashboard.core.fits.holdout import FEWEST_FOR_A_FINDING
from overlapcore.dashboard.core.live.draft import Draft
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.model_settings import DetectorControls
from overlapcore.dashboard.core.state.selected_data import BAYES, DATA, dataset, palette
from overlapcore.dashboard.core.state.settings import Number, Switch
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.overlap import views
from overlapcore.dashboard.overlap.figures import (
    MarkedRows,
    blank_canvas,
    boundary_map,
    projection_figure,
    score_plane,
)
from overlapcore.dashboard.overlap.views import OverlapView
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import AXIS, GENERATORS
from overlapcore.data.true_overlap import DENSEST, TrueOverlap
from overlapcore.diagnosis.coverage import Coverage
from overlapcore.models.detector import DetectorSettings, Region
from overlapcore.plotting.marks import MOST_DRAWN_ROWS, curve
from overlapcore.plotting.outlines import Grid, trace_boundaries
from overlapcore.plotting.panels import drawn_rows
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import INK, Palette, Trace, clipped
from overlapcore.text import counted

BLANK = Scene(blank_canvas(), "The canvas is blank. Paint two classes that run together.")
TRUTH = Switch(
    "truth",
    "True overlap",
    f"Where two classes' densest {DENSEST:.0%} meet. The SVDDs aim at this when ν is "
    f"{1 - DENSEST:.1f}.",
    False,
)
_MOST_CLASSES_LISTED = 4
_DRAFT_ROWS = 1500
_DRAFT_ROWS_A_CLASS = 200


def detector_controls(state: Snapshot) -> DetectorControls:
    return DetectorControls(state, dataset(state, even_unfinished=True).classes)


def sliders(state: Snapshot) -> tuple[Number, Number]:
    return detector_controls(state).sliders


def overlap_scene(state: Snapshot) -> Scene:
    data = dataset(state, even_unfinished=True)
    view, settings = views.chosen_view(state, data), detector_controls(state).settings()
    if views.is_blank(state, data) or not len(data.y):
        return BLANK
    is_known = view == views.CANVAS_VIEW and state[DATA] in GENERATORS
    bayes, truth = is_known and state[BAYES], is_known and state[TRUTH]
    is_draft = state.hurried and _draft_sample(data, view) is not None
    return _scene(
        data,
        view,
        settings,
        palette(state),
        shows_bayes=bayes,
        shows_truth=truth,
        is_draft=is_draft,
        with_coverage=not (is_draft or state.crowded),
    )


@cached
def _scene(
    data: Dataset,
    view: OverlapView,
    settings: DetectorSettings,
    palette: Palette,
    *,
    shows_bayes: bool,
    shows_truth: bool,
    is_draft: bool,
    with_coverage: bool,
) -> Scene:
    space = feature_space(data, view.fitted_features)
    drawn, fitted_as, placed = _drawn_rows(data, view)
    sample = _draft_sample(data, view) if is_draft else None
    if sample is None:
        draft = None
        overlap, places = fit_overlap(data, view.fitted_features, settings), fitted_as
    else:
        kept = space.values[sample], space.labels[sample]
        draft, overlap = Draft.fitted_on(*kept), FittedOverlap.fit(*kept, settings)
        overlap, places = replace(overlap, sizes=space.sizes), np.searchsorted(sample, fitted_as)
    rows = MarkedRows(overlap, places, space.row_numbers[fitted_as], space.ids[fitted_as], palette)
    known_lines, known_sentences = _known(data, shows_truth, shows_bayes)
    if view.kind == views.SCORES and view.pair:
        figure = score_plane(rows, *view.pair)
    elif view.kind == views.PROJECTION:
        figure = projection_figure(rows, project(data, view.pair)[drawn])
    else:
        projection = project(data, view.pair)
        found = trace_boundaries(overlap.detector, projection.points, space.values)
        figure = boundary_map(rows, projection[drawn], found, known_lines)

    sentences = [_what_it_shows(data, view, overlap), *known_sentences, overlap.one_class_note()]
    if placed < len(data.y):
        sentences.append(f"A missing value leaves out {counted(len(data.y) - placed, 'row')}.")
    if len(drawn) < placed and sample is None:
        sentences.append(f"A sample of {len(drawn):,} rows is drawn; the numbers use all.")
    if overlap.detector.approximate_:
        sentences.append("The SVDDs are approximate at this size.")
    held_out = coverage(data, view.fitted_features, settings) if with_coverage else None
    readouts = _readouts(overlap, held_out, data.positive)
    caption = " ".join(filter(None, sentences))
    return Scene(figure, caption, readouts, draft, lacks_a_number=not with_coverage)


def _known(data: Dataset, with_truth: bool, with_bayes: bool) -> tuple[list[Trace], list[str]]:
    """Lines and sentences from a generator's true densities."""
    lines, sentences = [], []
    if with_truth:
        truth = TrueOverlap.of(data.source)
        outline = Grid(AXIS, AXIS).outline(truth.shared)
        lines.append(curve(outline, INK, "true overlap" if len(outline) else ""))
        count = truth.holds(data.X.to_numpy()).sum()
        sentences.append(
            f"The true overlap holds {count:,} ({count / len(data.y):.0%})."
            if len(outline)
            else "There is no true overlap."
        )
    if with_bayes:
        bayes = bayes_rule(data.source)
        lines.append(curve(bayes.boundary, INK, "Bayes boundary", dash="dash", width=2))
        sentences.append(f"No classifier can average under {bayes.error:.1%} error here.")
    return lines, sentences


@cached
def _drawn_rows(data: Dataset, view: OverlapView) -> tuple[Indices, Indices, int]:
    """The points to draw, their rows in the feature space, and how many points there are."""
    if view.kind == views.SCORES:
        drawn = drawn_rows(data.labels, MOST_DRAWN_ROWS)
        return drawn, drawn, len(data.y)
    points = project(data, view.pair)
    drawn = drawn_rows(points.labels, MOST_DRAWN_ROWS)
    return drawn, points.rows[drawn] if view.kind == views.PROJECTION else drawn, len(points.rows)


@cached
def _draft_sample(data: Dataset, view: OverlapView) -> Indices | None:
    """Rows of the feature space, the drawn among them. None if the table needs no draft."""
    labels = feature_space(data, view.fitted_features).labels
    size = max(_DRAFT_ROWS, _DRAFT_ROWS_A_CLASS * len(data.classes))
    if len(labels) <= 2 * size:
        return None
    return np.union1d(drawn_rows(labels, size), _drawn_rows(data, view)[1])


def _what_it_shows(data: Dataset, view: OverlapView, overlap: FittedOverlap) -> str:
    if len(overlap.classes) < 2:
        return "One class has nothing to overlap with. Paint another."
    count = _rows_lie(overlap, overlap.in_overlap)
    inside = f"inside {'both' if len(overlap.classes) == 2 else 'two or more'} boundaries"
    features = f"all {data.X.shape[1]} features" if data.X.shape[1] > 1 else "the one feature"
    if view.kind == views.REFIT:
        return f"Refitted on these two features alone, not on {features}: {count} {inside}."
    if view.kind == views.PROJECTION:
        return (
            f"{count} {inside} in {features}. This is only a shadow of them, "
            "so no boundary can be drawn."
        )
    if view.kind == views.SCORES and view.pair:
        both = overlap.scores[:, list(view.pair)].min(axis=1) >= 0
        first, second = (overlap.classes[code] for code in view.pair)
        quadrant = (
            f"{_rows_lie(overlap, both)} in the shaded quadrant: inside the "
            f"boundaries of both “{first}” and “{second}”, in {features}."
        )
        if len(overlap.classes) > 2:
            quadrant += (
                f" The whole overlap, of any two of the {len(overlap.classes)} classes, holds "
                f"{overlap.count(overlap.in_overlap):,} ({overlap.share(overlap.in_overlap):.0%})."
            )
        return f"{quadrant} The axes are logarithmic."
    return f"{count} in the shaded overlap, {inside}."


def _rows_lie(overlap: FittedOverlap, chosen: Mask) -> str:
    some, total = overlap.count(chosen), overlap.sizes.sum()
    about = "≈" if len(chosen) < total else ""
    return f"{about}{some:,} of {total:,} rows {'lies' if some == 1 else 'lie'}"


def _coverage(held_out: Coverage | None) -> Readout:
    """It takes five more fits a class, so a draft has none."""
    label = "Held-out coverage"
    help = "The share of unseen rows inside their own class's boundary, by 5-fold validation."
    if held_out is None:
        return Readout(label, "…", "It comes at rest", help)
    detail = _by_class(list(held_out.by_class), list(held_out.by_class.values()), ".0%")
    label += " (sample)" if held_out.sampled else ""
    return Readout(label, _number(held_out.overall, ".0%"), detail, help)


def _readouts(overlap: FittedOverlap, held_out: Coverage | None, positive: str) -> list[Readout]:
    classes, inside, svdds = overlap.classes, overlap.in_overlap, overlap.detector.svdds_
    return [
        Readout(
            "In the overlap",
            f"{overlap.share(inside):.0%}",
            _by_class(classes, overlap.share_by_class(inside).tolist(), ".0%"),
            "The share of rows that are inside at least two boundaries.",
        ),
        _coverage(held_out),
        Readout(
            "Imbalance in the overlap",
            _ratio(*overlap.imbalance(inside, positive)),
            f"{_ratio(*overlap.imbalance(~inside, positive))} outside it",
            f"Rows of the largest other class per row of {positive}. With under "
            f"{FEWEST_FOR_A_FINDING} rows of either, the two counts are given.",
        ),
        Readout(
            "Inside no boundary",
            f"{overlap.share(overlap.regions == Region.NONE):.0%}",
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
    if min(others, positives) >= FEWEST_FOR_A_FINDING:
        return f"{others / positives:.1f}:1"
    return f"{others:,} to {positives:,}" if others or positives else "no rows"
