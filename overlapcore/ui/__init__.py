"""The Streamlit side: settings, controls, caches, jobs and the live plot."""
