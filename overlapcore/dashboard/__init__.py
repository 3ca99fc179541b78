"""The Streamlit dashboard: `core` for what pages share, and one package a page.

Each package exports modules and imports none of them, so a page loads only what it uses.
"""

__all__ = ["core"]
