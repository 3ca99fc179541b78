"""The Streamlit dashboard: `core` for what pages share, and one package a page."""
