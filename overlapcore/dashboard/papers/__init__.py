"""The Papers page's own code. It exports the modules that ``pages/papers.py`` imports."""

__all__ = ["claims", "tabs"]
