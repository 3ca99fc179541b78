"""What class overlap is, in one picture."""

from overlapcore.analysis.boundaries import Boundaries
from overlapcore.analysis.flat import Flat
from overlapcore.figures.marks import class_dots, curve, shade
from overlapcore.figures.theme import OVERLAP, Figure, Palette, geometry_axes


def overlap_picture(flat: Flat, found: Boundaries, palette: Palette) -> Figure:
    """Rows, each class's boundary and their overlap, with no axes to read."""
    outlines = zip(sorted(set(flat.labels.tolist())), found.outlines, strict=True)
    traces = [
        shade(found.overlap, OVERLAP, "overlap", 0.4) | {"legendrank": 2000},
        *(curve(outline, palette[name].colour) for name, outline in outlines),
        *class_dots(flat.points, flat.labels, palette, size=6),
    ]
    ranges = zip(flat.points.min(axis=0) - 0.2, flat.points.max(axis=0) + 0.2, strict=True)
    axes = geometry_axes(flat.names, *ranges)
    layout = {name: axis | {"visible": False} for name, axis in axes.items()} | {
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {
            "orientation": "v",
            "x": 1,
            "y": 0.5,
            "yanchor": "middle",
            "itemsizing": "constant",
        },
    }
    return {"data": traces, "layout": layout}
