"""The Overlap page's main figure, with its caption and readouts."""

from dataclasses import replace

import numpy as np

from overlapcore.arrays import Indices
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
from overlapcore.dashboard.core.state.settings import Choice, Number, Switch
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
from overlapcore.plotting.theme import INK, Palette, Trace
from overlapcore.text import counted, percent

BLANK = Scene(blank_canvas(), "The canvas is blank: paint two classes that run together.")
TRUTH = Switch(
    "truth",
    "True overlap",
    f"Where two classes' densest {DENSEST:.0%} meet. The SVDDs aim at this when ν is "
    f"{1 - DENSEST:.1f}.",
    False,
)
MARKS = Switch(
    "marks",
    "Mark more rows",
    "Rings the rows that hold a boundary up, and crosses those inside no boundary.",
    False,
)
_DRAFT_ROWS = 1500
_DRAFT_ROWS_A_CLASS = 200


def detector_controls(state: Snapshot) -> DetectorControls:
    return DetectorControls(state, dataset(state, even_unfinished=True).classes)


def sliders(state: Snapshot) -> list[Number]:
    """Two classes with values of their own both have their sliders in view."""
    controls = detector_controls(state)
    if controls.scoped_class is None or len(controls.classes) != 2:
        return list(controls.sliders)
    return [controls.own(each, code) for each in (controls.nu, controls.width) for code in (0, 1)]


def scope_choice(state: Snapshot) -> Choice:
    """With both classes' sliders in view, there is no class to choose."""
    controls = detector_controls(state)
    scope = controls.scope
    if len(controls.classes) != 2:
        return scope
    apart = "1" if controls.scoped_class is None else state[scope]
    options = {scope.default: scope.options[scope.default], apart: "each class apart"}
    return replace(scope, help="Each class can have its own values.", options=options)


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
        with_marks=state[MARKS],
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
    with_marks: bool,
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
    numbers, ids = space.row_numbers[fitted_as], space.ids[fitted_as]
    rows = MarkedRows(overlap, places, numbers, ids, palette, with_marks)
    known_lines, known_sentences = _known(data, shows_truth, shows_bayes)
    if view.kind == views.SCORES and view.pair:
        figure = score_plane(rows, *view.pair)
    elif view.kind == views.PROJECTION:
        figure = projection_figure(rows, project(data, view.pair)[drawn])
    else:
        projection = project(data, view.pair)
        found = trace_boundaries(overlap.detector, projection.points, space.values)
        figure = boundary_map(rows, projection[drawn], found, known_lines)

    caption, advice = _answer(view, overlap)
    sentences = [advice, _how_to_read(data, view, overlap), *known_sentences]
    if placed < len(data.y):
        sentences.append(f"A missing value leaves out {counted(len(data.y) - placed, 'row')}.")
    if len(drawn) < placed and sample is None:
        sentences.append(f"A sample of {len(drawn):,} rows is drawn; the numbers use all.")
    if overlap.detector.approximate_:
        sentences.append("The SVDDs are approximate at this size.")
    held_out = coverage(data, view.fitted_features, settings) if with_coverage else None
    readouts = _readouts(overlap, held_out, data.positive)
    note = " ".join(sentences).strip()
    return Scene(figure, caption, readouts, draft, lacks_a_number=not with_coverage, note=note)


def _known(data: Dataset, with_truth: bool, with_bayes: bool) -> tuple[list[Trace], list[str]]:
    """Lines and sentences from a generator's true densities."""
    lines, sentences = [], []
    if with_truth:
        truth = TrueOverlap.of(data.source)
        outline = Grid(AXIS, AXIS).outline(truth.shared)
        lines.append(curve(outline, INK, "true overlap" if len(outline) else ""))
        share = truth.holds(data.X.to_numpy()).mean()
        sentences.append(
            f"The true overlap holds {percent(share)} of the rows."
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


def _answer(view: OverlapView, overlap: FittedOverlap) -> tuple[str, str]:
    """And any advice that follows from it."""
    if len(overlap.classes) < 2:
        return "One class has nothing to overlap with: paint another.", ""
    inside = overlap.in_overlap
    opening = "On two features alone, " if view.kind == views.REFIT else ""
    opening += f"{percent(overlap.share(inside))} of the rows are in the overlap region"
    shares, counts = overlap.share_by_class(inside), overlap.count_by_class(inside)
    most = counts.argmax()
    others, their_share = counts.sum() - counts[most], np.delete(shares, most).max()
    # A wide kernel bridges a class's separate parts, and takes in all that lies between them.
    if shares[most] > 0.5 and their_share < 0.25 and others < 0.1 * counts[most]:
        return (
            f"{opening}, but {'nearly ' if others else ''}all are “{overlap.classes[most]}”: "
            "another class's boundary encloses them."
        ), "Try a narrower kernel."
    whose = "both" if len(overlap.classes) == 2 else "two or more"
    return f"{opening}: inside {whose} classes' boundaries.", ""


def _how_to_read(data: Dataset, view: OverlapView, overlap: FittedOverlap) -> str:
    features = f"all {data.X.shape[1]} features" if data.X.shape[1] > 1 else "the one feature"
    if view.kind == views.PROJECTION:
        return f"The boundaries are in {features}, so a projection cannot draw them."
    if view.kind != views.SCORES or not view.pair:
        return "Each boundary is an SVDD (support vector data description): a one-class SVM."
    axes = f"A score, on a log scale, is 0 or more inside a class's boundary in {features}."
    if len(overlap.classes) == 2:
        return axes
    both = overlap.scores[:, list(view.pair)].min(axis=1) >= 0
    return f"{axes} {percent(overlap.share(both))} of the rows are inside these two."


def _readouts(overlap: FittedOverlap, held_out: Coverage | None, positive: str) -> list[Readout]:
    """Coverage takes five more fits a class, so a draft has none."""
    inside, covered = overlap.in_overlap, "…"
    others = [name for name in overlap.classes if name != positive]
    other = f"“{others[0]}”" if len(others) == 1 else "the commonest other class"
    if held_out:
        covered = "–" if np.isnan(held_out.overall) else f"{held_out.overall:.0%}"
    return [
        Readout(
            "In the overlap region",
            percent(overlap.share(inside)),
            help=f"{overlap.count(inside):,} of {overlap.sizes.sum():,} rows.",
        ),
        Readout(
            "Held-out coverage" + (" (sample)" if held_out and held_out.sampled else ""),
            covered,
            "Unseen rows inside their own boundary",
            "By 5-fold validation. If it is low, the boundaries have memorised their rows.",
        ),
        Readout(
            "Imbalance in the region",
            _ratio(*overlap.imbalance(inside, positive)),
            f"Rows of {other} to rows of “{positive}”",
            f"Outside the region: {_ratio(*overlap.imbalance(~inside, positive))}.",
        ),
        Readout(
            "Inside no boundary",
            percent(overlap.share(overlap.regions == Region.NONE)),
            help="These rows are outside the overlap region.",
        ),
    ]


def _ratio(others: int, positives: int) -> str:
    if min(others, positives) >= FEWEST_FOR_A_FINDING:
        return f"{others / positives:.1f}:1"
    return f"{others:,} to {positives:,}" if others or positives else "no rows"
