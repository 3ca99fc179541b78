"""Two interpretable learners: the C4.5 decision tree and the RIPPER rule list."""

from overlapcore.models.rules.c45 import C45Classifier
from overlapcore.models.rules.ripper import RipperClassifier

__all__ = ["C45Classifier", "RipperClassifier"]
