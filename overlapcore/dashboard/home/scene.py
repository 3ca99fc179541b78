"""The Home page's opening picture, and its lesson cards."""

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.controls import DetectorControls
from overlapcore.dashboard.core.fitted_overlap import coverage, feature_space, fit_overlap, project
from overlapcore.dashboard.core.lessons import LESSONS, Lesson
from overlapcore.dashboard.core.live import Scene
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, GENERATORS, generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.models.detector import DetectorSettings
from overlapcore.plotting.marks import class_dots, curve, shade
from overlapcore.plotting.outlines import Boundaries, trace_boundaries
from overlapcore.plotting.panels import drawn_rows
from overlapcore.plotting.projection import Projection
from overlapcore.plotting.theme import OVERLAP, Figure, Palette, geometry_axes

_MOST_DRAWN_ROWS = 1000


def opening_scene() -> Scene:
    """The Overlap page's own fit of the selected data if it is generated, and an example if not."""
    if (name := selected_data.DATA.value) not in GENERATORS:
        return _example()
    data = selected_data.dataset()
    return _scene(data, DetectorControls(data.classes).settings(), GENERATORS[name].title)


@cached
def _example() -> Scene:
    name = selected_data.DATA.default
    data = generate(name, GeneratorSettings(ratio=selected_data.RATIO.default))
    return _scene(data, DetectorSettings(), "Example data")


@cached
def _scene(data: Dataset, settings: DetectorSettings, title: str) -> Scene:
    pair = (0, 1)
    projection, overlap = project(data, pair), fit_overlap(data, pair, settings)
    values = feature_space(data, pair).values
    found = trace_boundaries(overlap.detector, projection.points, values)
    nu, width = (
        " and ".join(dict.fromkeys(f"{getattr(svdd, name):g}" for svdd in overlap.detector.svdds_))
        for name in ("nu", "width")
    )
    held = f"The outlines hold {coverage(data, pair, settings).overall:.0%} of unseen rows."
    caption = (
        f"{title}, at ν {nu} and width {width}: {overlap.in_overlap.mean():.0%} of rows are in "
        f"the overlap. {overlap.one_class_note() or held}"
    )
    drawn = projection.take(drawn_rows(projection.labels, _MOST_DRAWN_ROWS))
    if len(drawn.rows) < len(data.y):
        caption += " Not every row is drawn."
    return Scene(_overlap_figure(drawn, found, Palette(CLASS_NAMES)), caption)


def _overlap_figure(projection: Projection, found: Boundaries, palette: Palette) -> Figure:
    """Rows, each class's boundary and their overlap, without axes."""
    outlines = zip(sorted(set(projection.labels.tolist())), found.outlines, strict=True)
    traces = [
        shade(found.overlap, OVERLAP, "overlap", 0.4) | {"legendrank": 2000},
        *(curve(outline, palette[name].colour) for name, outline in outlines),
        *class_dots(projection.points, projection.labels, palette, size=6),
    ]
    ranges = zip(
        projection.points.min(axis=0) - 0.2, projection.points.max(axis=0) + 0.2, strict=True
    )
    axes = geometry_axes(projection.names, *ranges)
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


def lesson_cards(columns: int = 3) -> None:
    """Every lesson, as a link."""
    lessons = list(LESSONS.values())
    for start in range(0, len(lessons), columns):
        for number, column in enumerate(st.columns(columns, border=True), start=start + 1):
            if number <= len(lessons):
                with column, st.container(gap="xxsmall"):
                    _card(number, lessons[number - 1])


def _card(number: int, lesson: Lesson) -> None:
    label = f":primary[**{number}\\. {lesson.question}**]"
    st.page_link(f"pages/{lesson.page}.py", label=label, query_params=lesson.query)
    st.markdown(lesson.task)
