"""The Streamlit dashboard: `core` for what all pages share, and one package a page."""
