"""Stored links and lessons that name a tab which the Tune page has replaced."""

from overlapcore.dashboard.core.state.link import DATA_BOUND, Link


def moved(link: Link) -> Link | None:
    """The link that shows the same thing today, or None if this one still does."""
    texts = {**link.defaults, **link.example, **link.chosen}
    if link.page == "overlap" and texts.get("overlap-tab") == "tune":
        new = {"surface": "overlap"}
    elif link.page == "compare" and texts.get("compare-tab") == "map":
        method, _, learner = texts.get("map", "separating").partition(".")
        new = {"tuned": method}
        if method != "sce-svm":
            new["learner"] = learner or texts.get("learners", "").split(",")[0] or "svm"
        if texts.get("ratios") or texts.get("kept"):
            highest = texts.get("ratios", "").rpartition(",")[2] or "0"
            new[f"{DATA_BOUND}ratio"] = texts.get("level", highest)
    else:
        return None
    # Tune has other defaults for these, so they become choices.
    kept = {key: texts[key] for key in (*link.example, "folds") if key in texts}
    return Link("tune", link.chosen, link.defaults).changed(
        {**kept, **new, f"{link.page}-tab": None, "map": None}
    )
