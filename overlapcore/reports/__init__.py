"""Saved reports, and the figures and sentences that they share with the dashboard."""
