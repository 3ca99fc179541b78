"""The Home page's own code."""
