"""Data sets in memory: `Dataset`, the generators, preprocessing, sampling and folds."""

from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.preprocess import Preprocessor
from overlapcore.data.source import GeneratorSettings, ReadOptions, Source
from overlapcore.data.splitting import Folds

__all__ = [
    "GENERATORS",
    "Dataset",
    "Folds",
    "GeneratorSettings",
    "Preprocessor",
    "ReadOptions",
    "Source",
    "generate",
]
