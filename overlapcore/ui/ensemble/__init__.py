"""The parts of the Ensemble page."""
