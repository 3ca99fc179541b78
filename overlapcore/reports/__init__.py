"""Saved reports, and the figures and sentences that they share with the dashboard."""

from overlapcore.reports.report import html_report

__all__ = ["html_report"]
