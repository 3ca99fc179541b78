"""The Compare page's own code."""
