"""The Overlap page's own code."""
