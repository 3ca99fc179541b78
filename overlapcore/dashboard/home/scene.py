"""The Home page's opening picture: what is true of generated data, with no model fitted."""

from dataclasses import replace

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.fits.bayes import bayes_rule
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.examples import example_of
from overlapcore.dashboard.core.state.selected_data import OVERLAP, RATIO
from overlapcore.dashboard.core.state.settings import Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import AXIS, CLASS_NAMES, GENERATORS, generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.data.true_overlap import DENSEST, TrueOverlap
from overlapcore.plotting import theme
from overlapcore.plotting.marks import class_dots, curve, shade
from overlapcore.plotting.outlines import Grid
from overlapcore.plotting.panels import drawn_rows
from overlapcore.plotting.projection import Projection, on_canvas
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import INK, Figure, Palette, geometry_axes
from overlapcore.text import percent

_MOST_DRAWN_ROWS = 1000
_NEARLY_ALL = 0.9
"""With no line in the picture, a class that is missed this often is never predicted in it."""
_SLIDERS = (
    replace(OVERLAP, label="How much they overlap"),
    replace(RATIO, label="How imbalanced they are"),
)


def sliders(state: Snapshot) -> tuple[Number, ...]:
    return _SLIDERS


def opening_scene(state: Snapshot) -> Scene:
    """The selected data if it is generated, and an example if not."""
    if state[selected_data.DATA] in GENERATORS:
        return _scene(selected_data.dataset(state))
    return _scene(_example(state[OVERLAP], state[RATIO]))


@cached
def _example(overlap: float, ratio: float) -> Dataset:
    return generate(example_of("").data, GeneratorSettings(overlap, ratio))


@cached
def _scene(data: Dataset) -> Scene:
    rows, rule, truth = on_canvas(data), bayes_rule(data.source), TrueOverlap.of(data.source)
    drawn = rows[drawn_rows(rows.labels, _MOST_DRAWN_ROWS)]
    missed = {name: round(share, 4) for name, share in zip(data.classes, rule.missed, strict=True)}
    rarest_first = data.positive, *(name for name in data.classes if name != data.positive)
    exact = "Computed from how the rows are generated, so it does not depend on those drawn."
    readouts = [
        Readout(f"“{name}” rows missed", percent(missed[name]), help=exact) for name in rarest_first
    ]
    readouts.append(Readout("Rows in the true overlap", percent(truth.holds(rows.points).mean())))
    in_frame = (abs(rule.boundary) < (rows.x_range[1], rows.y_range[1])).all(axis=1).any()
    line = rule.boundary if in_frame else rule.boundary[:0]
    is_rare = data.counts[data.positive] < max(data.counts.values())
    caption = _rule_sentence({name: missed[name] for name in rarest_first}, bool(in_frame), is_rare)
    note = (
        f"Each outline holds {DENSEST:.0%} of its class, and they meet in the true overlap. "
        "In the mix, the common class is the safer guess."
    )
    if len(drawn.rows) < len(data.y):
        note += " Not every row is drawn."
    return Scene(_overlap_figure(drawn, truth, line), caption, readouts, note=note)


def _rule_sentence(missed: dict[str, float], has_line: bool, first_is_rare: bool) -> str:
    *first, last = (f"{percent(share)} of “{name}”" for name, share in missed.items())
    misses = f"misses {', '.join(first)} and {last}"
    said = [f"“{name}”" for name, share in sorted(missed.items()) if share < _NEARLY_ALL]
    rarest, *others = missed.values()
    if has_line and first_is_rare and rarest > max(others):
        return f"Even the best line gives up rare rows to save common ones: it {misses}."
    if has_line:
        return f"Even the best line makes errors: it {misses}."
    if len(said) == 1:
        return f"The fewest errors come from always saying {said[0]}, which {misses}."
    return f"No line beats a guess between {' and '.join(said)}, which {misses}."


def _overlap_figure(rows: Projection, truth: TrueOverlap, line: Floats) -> Figure:
    palette, grid = Palette(CLASS_NAMES), Grid(AXIS, AXIS)
    surfaces = zip(CLASS_NAMES, truth.classes, strict=False)
    traces = [
        shade(grid.area(truth.shared), theme.OVERLAP, "true overlap", 0.4),
        *class_dots(rows, palette, size=7),
        *(curve(grid.outline(surface), palette[name].colour) for name, surface in surfaces),
        curve(line, INK, "fewest errors" if len(line) else "", dash="dash"),
    ]
    return {"data": traces, "layout": geometry_axes(rows.names, rows.x_range, rows.y_range)}
