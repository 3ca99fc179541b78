"""The Papers page's own code."""
