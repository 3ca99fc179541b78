"""The Hyperplanes page's own code."""
