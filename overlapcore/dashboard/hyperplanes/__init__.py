"""All that only the Hyperplanes page needs. Only ``pages/hyperplanes.py`` imports it."""
