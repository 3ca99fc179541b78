"""The Home page's own code. It exports the modules that ``pages/home.py`` imports."""

__all__ = ["lessons", "scene"]
