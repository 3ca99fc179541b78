"""What every page shares: settings and links, the selected data, the cache, jobs, the live plot."""

__all__ = [
    "cache",
    "controls",
    "fitted_overlap",
    "holdout",
    "holdout_view",
    "jobs",
    "lessons",
    "link",
    "live",
    "markdown",
    "progress",
    "selected_data",
    "settings",
    "shell",
    "visitor",
]
