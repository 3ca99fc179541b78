"""What all figures share: the theme, marks, panels, outlines and projections."""
