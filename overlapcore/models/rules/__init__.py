"""The two learners that can print themselves: a decision tree and a rule list."""

from overlapcore.models.rules.c45 import C45Classifier
from overlapcore.models.rules.ripper import RipperClassifier

__all__ = ["C45Classifier", "RipperClassifier"]
