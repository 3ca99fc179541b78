"""The Home page's picture: the visitor's data if it is generated, and an example if not."""

from dataclasses import replace

from overlapcore.analysis.boundaries import trace_boundaries
from overlapcore.analysis.flat import on_features
from overlapcore.analysis.overlap import DetectorSettings, Overlap, Space
from overlapcore.data.generators import CLASS_NAMES, GENERATORS, generate
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings
from overlapcore.figures.home import overlap_picture
from overlapcore.figures.theme import Palette
from overlapcore.ui import current
from overlapcore.ui.cache import cached
from overlapcore.ui.live import Scene

_MOST_ROWS = 1000
_ROUND_BOUNDARIES = DetectorSettings(nu=0.05, width=1.0)


def opening_scene() -> Scene:
    if current.DATA.value not in GENERATORS:
        return _scene(current.DATA.default, GeneratorSettings(ratio=current.RATIO.default))
    source = current.dataset().source
    rows = min(source.generator.rows, _MOST_ROWS)
    return _scene(source.name, replace(source.generator, rows=rows))


@cached
def _scene(name: str, settings: GeneratorSettings) -> Scene:
    data = generate(name, settings)
    encoded = encode(data)
    flat = on_features(data, encoded)
    overlap = Overlap.fit(encoded.values, data.labels, _ROUND_BOUNDARIES)
    found = trace_boundaries(overlap.detector, flat.points, encoded.values)
    held_out = Space.of_two_features(data, flat).folds.coverage(overlap.detector)
    caption = (
        f"{overlap.in_overlap.mean():.0%} of rows are in the overlap; the outlines hold "
        f"{held_out.overall:.0%} of unseen rows."
    )
    return Scene(overlap_picture(flat, found, Palette(CLASS_NAMES)), caption)
