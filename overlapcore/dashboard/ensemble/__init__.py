"""The Ensemble page's own code. It exports the modules that ``pages/ensemble.py`` imports."""

__all__ = ["scene", "tabs"]
