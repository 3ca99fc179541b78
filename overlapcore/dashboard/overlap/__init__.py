"""The Overlap page's own code. It exports the modules that ``pages/overlap.py`` imports."""

__all__ = ["painting", "scene", "tabs", "views"]
