"""All that only the Ensemble page needs. Only ``pages/ensemble.py`` imports it."""
