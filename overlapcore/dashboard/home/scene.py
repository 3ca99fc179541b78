"""The Home page's opening picture."""

from dataclasses import replace

from overlapcore.dashboard.core.fits.bayes import BayesRule, bayes_rule
from overlapcore.dashboard.core.fits.fitted_overlap import (
    coverage,
    feature_space,
    fit_overlap,
    project,
    suggest_widths,
)
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.examples import example_of
from overlapcore.dashboard.core.state.model_settings import DetectorControls
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, GENERATORS, generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.models.detector import DetectorSettings
from overlapcore.plotting.marks import class_dots, curve, shade
from overlapcore.plotting.outlines import Boundaries, trace_boundaries
from overlapcore.plotting.panels import drawn_rows
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import INK, OVERLAP, Figure, Palette, geometry_axes
from overlapcore.text import counted

_MOST_DRAWN_ROWS = 1000
_PAIR = 0, 1


def opening_scene(state: Snapshot) -> Scene:
    """The selected data if it is generated, and an example if not.

    The widths are the suggested ones, unless the visitor has set others.
    """
    if state[selected_data.DATA] not in GENERATORS:
        return _scene(_example(), DetectorSettings(), suggested=True)
    data = selected_data.dataset(state)
    controls = DetectorControls(state, data.classes)
    return _scene(data, controls.settings(), suggested=not controls.width_is_chosen)


@cached
def _example() -> Dataset:
    example = example_of("")
    return generate(example.data, GeneratorSettings(example.overlap, example.ratio))


@cached
def _scene(data: Dataset, settings: DetectorSettings, *, suggested: bool) -> Scene:
    if suggested:
        searches = suggest_widths(data, _PAIR, settings)
        settings = replace(settings, width=tuple((n, own.width) for n, own in searches.items()))
    projection, overlap = project(data, _PAIR), fit_overlap(data, _PAIR, settings)
    rule, svdds = bayes_rule(data.source), overlap.detector.svdds_
    rare, common = data.positive, data.classes[0]
    nu, widths = (
        " and ".join(dict.fromkeys(f"{getattr(svdd, name):g}" for svdd in svdds))
        for name in ("nu", "width")
    )
    held = f"The outlines hold {coverage(data, _PAIR, settings).overall:.0%} of unseen rows."
    caption = (
        f"The dashed line is the rule with the fewest errors there can be. It misses "
        f"{rule.missed[-1]:.0%} of “{rare}”, and {rule.missed[0]:.0%} of “{common}”."
    )
    drawn = projection[drawn_rows(projection.labels, _MOST_DRAWN_ROWS)]
    if len(drawn.rows) < len(data.y):
        caption += " Not every row is drawn."
    exact = "Computed from the true densities, so it does not depend on the rows drawn."
    readouts = [
        Readout(f"Missed of “{rare}”", f"{rule.missed[-1]:.0%}", _size(data, rare), exact),
        Readout(f"Missed of “{common}”", f"{rule.missed[0]:.0%}", _size(data, common), exact),
        Readout(
            "Rows in the overlap",
            f"{overlap.in_overlap.mean():.0%}",
            f"Inside two outlines, at ν {nu} and {'suggested' if suggested else 'your'} width "
            f"{widths}. {overlap.one_class_note() or held}",
            "Each outline is an SVDD of one class. The Overlap page tunes them.",
        ),
    ]
    found = trace_boundaries(overlap.detector, projection.points, feature_space(data, _PAIR).values)
    return Scene(_overlap_figure(drawn, found, rule), caption, readouts)


def _size(data: Dataset, name: str) -> str:
    return f"It has {counted(data.counts[name], 'row')}"


def _overlap_figure(rows: Projection, found: Boundaries, rule: BayesRule) -> Figure:
    palette = Palette(CLASS_NAMES)
    outlines = zip(CLASS_NAMES, found.outlines, strict=False)
    traces = [
        shade(found.overlap, OVERLAP, "overlap", 0.4),
        *class_dots(rows, palette, size=7),
        *(curve(outline, palette[name].colour) for name, outline in outlines),
        curve(rule.boundary, INK, "fewest errors", dash="dash"),
    ]
    return {"data": traces, "layout": geometry_axes(rows.names, rows.x_range, rows.y_range)}
