"""The Schemes page's own code. It exports the modules that ``pages/schemes.py`` imports."""

__all__ = ["scene", "tabs"]
