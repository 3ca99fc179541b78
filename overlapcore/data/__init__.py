"""Data sets in memory: `Dataset`, the generators, preprocessing, sampling and folds."""

from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.preprocess import Preprocessor
from overlapcore.data.source import GeneratorSettings, ReadOptions, Source
from overlapcore.data.splitting import StratifiedFolds

__all__ = [
    "GENERATORS",
    "Dataset",
    "GeneratorSettings",
    "Preprocessor",
    "ReadOptions",
    "Source",
    "StratifiedFolds",
    "generate",
]
