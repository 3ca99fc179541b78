"""The control that stands for each option of a notice. The controls take their labels from here."""

from overlapcore.dashboard.core.state.link import DATA_BOUND, Link

DRAFT_KEY = f"{DATA_BOUND}draft"
"""The link's key for the upload that is being checked, so that each tab has its own."""
STEP_KEY = "data-tab"
COLUMNS_STEP = "2 Columns"

_LAYOUT = {
    "sheet": "Sheet",
    "encoding": "Encoding",
    "delimiter": "Delimiter",
    "decimal": "Decimal mark",
    "header": "Header line",
}
_READING = {
    **_LAYOUT,
    "label": "Label column",
    "positive": "Positive class",
    **dict.fromkeys(("numeric", "category", "ignore", "group", "time"), "Roles"),
    **dict.fromkeys(("merge", "leave_out"), "Classes"),
}
_COMPARING = {
    "cost": "Cost of a miss",
    "budget": "Rows to review",
    "plain_folds": "Plain folds, as in the papers",
    "metric": "Score",
    "calibrate": "Score",  # Compare calibrates when the chosen score needs it.
}
LABELS = _READING | _COMPARING | {"download": "Download"}

_ON_PREDICT_TAB = {*_LAYOUT, "cost", "budget", "plain_folds"}
_OF_A_DECISION = {"cost", "budget"}


def control_of(link: Link, option: str) -> str:
    """Its label and, unless the visitor has it at hand, where it is. Empty if there is none."""
    if option not in LABELS:
        return ""
    name = f"“{LABELS[option]}”"
    step = link.chosen.get(STEP_KEY) if link.page == "data" else None
    reviewing = step == "rows" or (link.page == "data" and DRAFT_KEY in link.chosen)
    if (reviewing and option in _READING) or (step == "predict" and option in _ON_PREDICT_TAB):
        return name
    if link.page == "ensemble" and option in _OF_A_DECISION:
        return f"{name} in the sidebar"
    if link.page in ("compare", "tune") and option in _COMPARING:
        return f"{name} in the sidebar's “More settings”" if _is_folded(link, option) else name
    if option in _READING:
        name += f" under “{COLUMNS_STEP}”"
    home = "compare" if option in _COMPARING else "data"
    return name if link.page == home else f"{name} on the {home.title()} page"


def _is_folded(link: Link, option: str) -> bool:
    on_threshold = link.page == "compare" and link.chosen.get("compare-tab") == "threshold"
    needs_cost = on_threshold or link.chosen.get("score") == "cost"
    return option == "plain_folds" or (option in _OF_A_DECISION and not needs_cost)
