"""The Data page's own code."""
