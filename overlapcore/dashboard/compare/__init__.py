"""The Compare page's own code. It exports the modules that ``pages/compare.py`` imports."""

__all__ = ["controls", "study", "tabs"]
