"""The linear SVMs h1–h4, which show how imbalance and overlap move a boundary."""

from overlapcore.hyperplanes.plane import Plane
from overlapcore.hyperplanes.planes import Hyperplanes, fit_hyperplanes

__all__ = ["Hyperplanes", "Plane", "fit_hyperplanes"]
