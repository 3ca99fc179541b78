"""The Data page's own code. It exports the modules that ``pages/data.py`` imports."""

__all__ = ["diagnosis", "downloads", "review"]
