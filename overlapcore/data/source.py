"""Where a data set came from, in enough detail to load it again."""

from dataclasses import dataclass, field
from typing import Literal

from overlapcore.data.options import ReadOptions


@dataclass(frozen=True)
class GeneratorSettings:
    """The controls that every 2-D generator takes."""

    overlap: float = 0.5
    """0 sets the classes apart; 1 lays them on top of each other."""
    ratio: float = 1.0
    """Majority rows per minority row."""
    rows: int = 400
    noise: float = 0.0
    """The share of rows that lie where another class belongs."""
    seed: int = 0


@dataclass(frozen=True)
class Source:
    """A catalogue name, a generator with its settings, or a file with its reading options."""

    kind: Literal["catalogue", "generated", "file"]
    name: str
    generator: GeneratorSettings = field(default_factory=GeneratorSettings)
    options: ReadOptions = field(default_factory=ReadOptions)
