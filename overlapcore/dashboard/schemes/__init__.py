"""All that only the Schemes page needs. Only ``pages/schemes.py`` imports it."""
