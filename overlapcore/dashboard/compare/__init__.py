"""All that only the Compare page needs. Only ``pages/compare.py`` imports it."""
