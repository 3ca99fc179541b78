"""What every page shares: settings and links, the selected data, the cache, jobs, the live plot."""

__all__ = [
    "bayes",
    "cache",
    "channel",
    "controls",
    "examples",
    "fitted_overlap",
    "holdout",
    "holdout_view",
    "jobs",
    "lessons",
    "link",
    "live",
    "markdown",
    "own_data",
    "progress",
    "selected_data",
    "settings",
    "shell",
    "store",
    "visitor",
]
