"""All that only the Home page needs. Only ``pages/home.py`` imports it."""
