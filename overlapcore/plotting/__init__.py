"""What all figures share: the theme, marks, panels, outlines and projections."""

from overlapcore.plotting.notebook import Displayed
from overlapcore.plotting.theme import Figure, Palette

__all__ = ["Displayed", "Figure", "Palette"]
