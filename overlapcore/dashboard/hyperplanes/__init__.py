"""The Hyperplanes page's own code. It exports the modules that ``pages/hyperplanes.py`` imports."""

__all__ = ["scene", "tabs"]
