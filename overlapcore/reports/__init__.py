"""Saved reports: one HTML file for a diagnosis, a comparison or a study."""
