"""The diagnosis in words: what the trouble is, and what to do next."""

from collections.abc import Sequence

from overlapcore.diagnosis.error_split import ErrorSplit
from overlapcore.diagnosis.held_out import FEWEST_ROWS
from overlapcore.text import quoted

IMBALANCED_FROM = 2.0
OVERLAPPING_FROM = 0.05
_WORTHWHILE_GAIN = 0.01

_HEADLINES = {
    "both": "Both overlap and imbalance",
    "overlap": "Overlap, not imbalance",
    "imbalance": "Imbalance, not overlap",
    "neither": "Neither overlap nor imbalance",
}


def judge(ratio: float, errors: ErrorSplit | None, unjudged: Sequence[str] = ()) -> tuple[str, str]:
    """The trouble in a word, and a sentence on it.

    `ratio` is the largest class to the smallest. `errors` leave out the `unjudged` classes.
    """
    imbalanced = ratio >= IMBALANCED_FROM
    balance = f"the largest class has {ratio:,.1f} times the rows of the smallest"
    trouble, headline = ("imbalance", "Imbalance") if imbalanced else ("unknown", "No imbalance")
    if errors is None:
        return trouble, f"{headline}, with too few rows to judge overlap: {balance}."
    remains = f"the best balanced error reached is {errors.best:.1%} ({errors.interval_text})"
    caveat = ""
    if unjudged:
        remains = f"among the other classes, {remains}"
        caveat = f", and too few rows or groups to judge overlap for {quoted(unjudged, 3)}"
    if not errors.signal:
        return "no signal", (
            f"No signal found{caveat}: {remains}, not clearly better than the "
            f"{errors.chance:.0%} of guessing, and {balance}."
        )
    if _overlaps(errors):
        trouble = "both" if imbalanced else "overlap"
        headline = _HEADLINES[trouble]
    elif not unjudged:
        trouble = "imbalance" if imbalanced else "neither"
        doubtful = errors.best >= OVERLAPPING_FROM
        headline = f"{headline}, and perhaps some overlap" if doubtful else _HEADLINES[trouble]
    return trouble, f"{headline}{caveat}: {remains}, and {balance}."


def next_step(errors: ErrorSplit | None, giveaways: Sequence[str]) -> str:
    if not giveaways:
        return _remedy(errors)
    return (
        f"{_remedy(errors)} But first check for a leak: the label can be read off "
        f"{quoted(giveaways, 3)} alone. Leave out any column that is not known before the label is."
    )


def _remedy(errors: ErrorSplit | None) -> str:
    if errors is None:
        return f"Collect more rows: two classes need {FEWEST_ROWS} each, across groups and times."
    if not errors.signal:
        return "Check the label, then look for other columns or more rows. Resampling won't help."
    threshold, learner = (
        gain.clear and gain.part >= _WORTHWHILE_GAIN for gain in (errors.threshold, errors.learner)
    )
    if learner:
        step = "Use a more flexible learner, such as the reference model"
        step += ", and move its threshold." if threshold else "."
    elif threshold:
        step = "Move the threshold, or weight the classes. A better learner showed no clear gain."
    elif errors.threshold.part >= _WORTHWHILE_GAIN:
        step = "Try moving the threshold, though no gain here is clearly more than noise."
    else:
        step = "Keep a plain learner: neither a threshold nor a better learner clearly helped."
    if _overlaps(errors):
        step += " To lower what remains, add columns that tell the classes apart where they mix."
    return step


def _overlaps(errors: ErrorSplit) -> bool:
    return errors.interval[0] >= OVERLAPPING_FROM
