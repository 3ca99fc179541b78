"""Seeded 2-D data with known densities, and independent overlap, imbalance, size and noise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from overlapcore.arrays import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.errors import InputError

CLASS_NAMES = ("A", "B", "C", "D")
FEATURES = ("x1", "x2")
FEWEST_MINORITY_ROWS = 2

AXIS = np.linspace(-8.4, 8.4, 211)
"""The lines of a square grid that holds every generator's classes."""
CANVAS = ((-6.0, 6.0), (-4.0, 4.0))
PAINTED = Source("file", "painted.csv")
"""The source of hand-painted data: its download's file name, so that a saved spec can load it."""


@dataclass(frozen=True)
class Blobs:
    """An even mixture of round Gaussians."""

    centres: Floats
    spread: float

    def place(self, uniform: Floats) -> Floats:
        """Turn each row of three uniform random numbers into a point."""
        chosen = (uniform[:, 2] * len(self.centres)).astype(int)
        return self.centres[chosen] + self.spread * ndtri(uniform[:, :2])

    def density(self, points: Floats) -> Floats:
        variance = self.spread**2
        squared = cdist(points, self.centres, "sqeuclidean")
        return np.exp(-squared / (2 * variance)).mean(axis=1) / (2 * np.pi * variance)

    def density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        """A round Gaussian is a factor in x times a factor in y, so this is one matrix product."""
        across, up = (
            np.exp(-0.5 * (np.subtract.outer(ticks, centres) / self.spread) ** 2)
            for ticks, centres in zip((xs, ys), self.centres.T, strict=True)
        )
        # Products of tinier factors would be subnormal numbers, which are very slow.
        across, up = (np.where(each < 1e-140, 0, each) for each in (across, up))
        return up @ across.T / (2 * np.pi * self.spread**2 * len(self.centres))


@dataclass(frozen=True)
class Disc:
    """A uniform disc."""

    centre: Floats
    radius: float

    def place(self, uniform: Floats) -> Floats:
        distance = self.radius * np.sqrt(uniform[:, :1])
        return self.centre + distance * _directions(2 * np.pi * uniform[:, 1])

    def density(self, points: Floats) -> Floats:
        inside = np.linalg.norm(points - self.centre, axis=1) <= self.radius
        return inside / (np.pi * self.radius**2)

    def density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        distances = np.hypot(xs - self.centre[0], ys[:, None] - self.centre[1])
        return (distances <= self.radius) / (np.pi * self.radius**2)


Shapes = tuple[Blobs | Disc, ...]


def _directions(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _around(count: int, radius: float, start: float = 0.0) -> Floats:
    return radius * _directions(start + 2 * np.pi * np.arange(count) / count)


def _gaussians(overlap: float) -> Shapes:
    return tuple(Blobs(centre[None], 1.0) for centre in _around(2, 2.5 * (1 - overlap), np.pi))


def _discs(overlap: float) -> Shapes:
    return tuple(Disc(centre, 2.5) for centre in _around(2, 2.8 * (1 - overlap), np.pi))


def _moons(overlap: float) -> Shapes:
    arc = 2.4 * _directions(np.linspace(0, np.pi, 48)) - [1.2, 0.6]
    spread = 0.15 + 1.0 * overlap
    return Blobs(arc, spread), Blobs(-arc, spread)


def _rings(overlap: float) -> Shapes:
    return Blobs(_around(64, 2.9), 0.35), Blobs(_around(64, 0.7 + 2.2 * overlap), 0.35)


def _xor(overlap: float) -> Shapes:
    corners = _around(4, 3.0 * (1 - overlap), np.pi / 4)
    return Blobs(corners[::2], 0.75), Blobs(corners[1::2], 0.75)


def _clusters(overlap: float) -> Shapes:
    return Blobs(np.zeros((1, 2)), 1.0), Blobs(_around(5, 3.4 - 2.9 * overlap), 0.22)


def _three_classes(overlap: float) -> Shapes:
    centres = _around(3, 3.0 * (1 - overlap), 7 * np.pi / 6)
    return tuple(Blobs(centre[None], 1.0) for centre in centres)


@dataclass(frozen=True)
class DataGenerator:
    """`shapes` gives each class's distribution at an overlap. The last class is the minority."""

    title: str
    description: str
    shapes: Callable[[float], Shapes]


GENERATORS = {
    "gaussians": DataGenerator("Gaussians", "Two round clouds.", _gaussians),
    "discs": DataGenerator("Discs", "Two evenly filled discs.", _discs),
    "moons": DataGenerator("Moons", "Two interlocking arcs.", _moons),
    "rings": DataGenerator("Rings", "One ring inside another.", _rings),
    "xor": DataGenerator("XOR", "Each class holds two opposite corners.", _xor),
    "clusters": DataGenerator("Small clusters", "The minority in five small clusters.", _clusters),
    "three-classes": DataGenerator("Three classes", "Three round clouds.", _three_classes),
}


def generate(name: str, settings: GeneratorSettings | None = None) -> Dataset:
    """Draw a data set.

    Each class has its own random stream, so moving one control moves, adds or removes rows
    without redrawing the others. Noise leaves the class sizes as they are.
    """
    settings = settings or GeneratorSettings()
    shapes = _shapes(name, settings)
    sizes = _class_sizes(len(shapes), settings)
    blocks = []
    for own, size in enumerate(sizes):
        uniform = _random_stream(settings.seed, own, size)
        noisy = np.argsort(uniform[:, 3])[: round(settings.noise * size)]
        points = shapes[own].place(uniform)
        drawn_from = (own + 1 + noisy % (len(shapes) - 1)) % len(shapes)
        for other, shape in enumerate(shapes):
            moved = noisy[drawn_from == other]
            points[moved] = shape.place(uniform[moved])
        blocks.append(points)
    names = CLASS_NAMES[: len(shapes)]
    return Dataset(
        X=pd.DataFrame(np.vstack(blocks), columns=list(FEATURES)),
        y=pd.Series(names, name="label").repeat(sizes).reset_index(drop=True),
        source=Source("generated", name, generator=settings),
        positive=names[-1],
    )


def joint_density(name: str, settings: GeneratorSettings, points: Floats) -> Floats:
    """p(point, class) as points × classes, with the classes' shares and the noise counted in."""
    clean = [shape.density(points) for shape in _shapes(name, settings)]
    return _joint(clean, settings).T


def joint_density_on_grid(name: str, settings: GeneratorSettings, xs: Floats, ys: Floats) -> Floats:
    """`joint_density` at every point of a grid, as classes × len(ys) × len(xs)."""
    return _joint([shape.density_on_grid(xs, ys) for shape in _shapes(name, settings)], settings)


def class_densities(name: str, settings: GeneratorSettings) -> Floats:
    """Each class's own density on the grid of `AXIS`, with the noise counted in.

    A disc is even, so it has no densest part. Here it peaks at its centre, by a millionth.
    """
    clean = []
    for shape in _shapes(name, settings):
        clean.append(shape.density_on_grid(AXIS, AXIS))
        if isinstance(shape, Disc):
            across, up = (AXIS - shape.centre[:, None]) / shape.radius
            clean[-1] *= 1 - 1e-6 * (across**2 + up[:, None] ** 2)
    return _with_noise(clean, settings.noise)


@lru_cache(256)
def reach(name: str, rows: int, seed: int) -> tuple[float, float]:
    """The largest |x1| and |x2| that these rows can have, at any overlap, imbalance and noise."""
    # A row moves in a straight line as the overlap grows, so the two ends bound it.
    ends = [GENERATORS[name].shapes(overlap) for overlap in (0, 1)]
    streams = np.vstack([_random_stream(seed, own, rows) for own in range(len(ends[0]))])
    points = np.vstack([shape.place(streams) for shapes in ends for shape in shapes])
    x, y = np.abs(points).max(axis=0).tolist()
    return x, y


def _random_stream(seed: int, own: int, size: int) -> Floats:
    return np.random.default_rng([seed, own]).random((size, 4))


def _joint(clean: list[Floats], settings: GeneratorSettings) -> Floats:
    """Each class's density without noise, as its part of the joint density with it."""
    shares = np.array(_class_sizes(len(clean), settings)) / settings.rows
    return _with_noise(clean, settings.noise, shares[:, None])


def _with_noise(clean: list[Floats], noise: float, shares: Floats | float = 1.0) -> Floats:
    weights = np.where(np.eye(len(clean)), 1 - noise, noise / (len(clean) - 1))
    return np.tensordot(shares * weights, clean, axes=1)


def _shapes(name: str, settings: GeneratorSettings) -> Shapes:
    if name not in GENERATORS:
        raise InputError(f"There is no generator {name!r}. Choose from {', '.join(GENERATORS)}.")
    limits = {
        "overlap": (0, 1),
        "ratio": (1, 1_000),
        "rows": (10, 1_000_000),
        "noise": (0, 0.5),
        "seed": (0, 2**32 - 1),
    }
    for field, (low, high) in limits.items():
        value = getattr(settings, field)
        if not low <= value <= high:
            raise InputError(f"A generator's {field} must be from {low} to {high:,}, not {value}.")
    return GENERATORS[name].shapes(settings.overlap)


def _class_sizes(classes: int, settings: GeneratorSettings) -> list[int]:
    majorities = classes - 1
    minority = max(round(settings.rows / (1 + majorities * settings.ratio)), FEWEST_MINORITY_ROWS)
    each, spare = divmod(settings.rows - minority, majorities)
    return [each + (index < spare) for index in range(majorities)] + [minority]
