"""All that only the Data page needs. Only ``pages/data.py`` imports it."""
