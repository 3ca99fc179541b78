"""The Home page's opening picture, and its lesson cards."""

from dataclasses import replace

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.fitted_overlap import FeatureSpace, FittedOverlap
from overlapcore.dashboard.core.lessons import LESSONS, Lesson
from overlapcore.dashboard.core.live import Scene
from overlapcore.data.generators import CLASS_NAMES, GENERATORS, generate
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings
from overlapcore.models.detector import DetectorSettings
from overlapcore.plotting.marks import class_dots, curve, shade
from overlapcore.plotting.outlines import Boundaries, trace_boundaries
from overlapcore.plotting.projection import Projection, on_features
from overlapcore.plotting.theme import OVERLAP, Figure, Palette, geometry_axes

_MOST_ROWS = 1000
_ROUND_BOUNDARIES = DetectorSettings(nu=0.05, width=1.0)


def opening_scene() -> Scene:
    """The selected data if it is generated, and an example if not."""
    if selected_data.DATA.value not in GENERATORS:
        return _scene(
            selected_data.DATA.default, GeneratorSettings(ratio=selected_data.RATIO.default)
        )
    source = selected_data.dataset().source
    rows = min(source.generator.rows, _MOST_ROWS)
    return _scene(source.name, replace(source.generator, rows=rows))


@cached
def _scene(name: str, settings: GeneratorSettings) -> Scene:
    data = generate(name, settings)
    encoded = encode(data)
    projection = on_features(data, encoded)
    overlap = FittedOverlap.fit(encoded.values, data.labels, _ROUND_BOUNDARIES)
    found = trace_boundaries(overlap.detector, projection.points, encoded.values)
    held_out = FeatureSpace.of_two_features(data, projection).folds.coverage(overlap.detector)
    caption = (
        f"{overlap.in_overlap.mean():.0%} of rows are in the overlap; the outlines hold "
        f"{held_out.overall:.0%} of unseen rows."
    )
    return Scene(_overlap_figure(projection, found, Palette(CLASS_NAMES)), caption)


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
