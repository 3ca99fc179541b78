"""The Ensemble page's own code."""
