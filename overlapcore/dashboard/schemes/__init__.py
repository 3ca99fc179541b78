"""The Schemes page's own code."""
