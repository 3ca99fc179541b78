"""All that only the Overlap page needs. Only ``pages/overlap.py`` imports it."""
