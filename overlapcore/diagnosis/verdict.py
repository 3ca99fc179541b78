"""The diagnosis in words: what the trouble is, and what to do next."""

from collections.abc import Sequence
from typing import Any

from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.error_split import OVERLAPPING_FROM, ErrorSplit
from overlapcore.diagnosis.giveaways import KeyColumns
from overlapcore.diagnosis.held_out import FEWEST_ROWS
from overlapcore.text import first_sentence, quoted

IMBALANCED_FROM = 2.0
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
    balance = f"the imbalance is {'' if imbalanced else 'only '}{ratio:,.1f}:1"
    if round(ratio, 1) == 1:
        balance = f"the classes are {'equal' if ratio == 1 else 'nearly equal'} in size"
    trouble, headline = ("imbalance", "Imbalance") if imbalanced else ("unknown", "No imbalance")
    if errors is None:
        return trouble, f"{headline}, with too few rows to judge overlap: {balance}."
    remains = f"the remaining error is {errors.best:.1%} ({errors.interval_text})"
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
    remains += f" against {errors.chance:.0%} for guessing"
    return trouble, f"{headline}{caveat}: {remains}, and {balance}."


def with_key_columns(verdict: str, key: KeyColumns, without: ErrorSplit | None) -> str:
    """Give-aways come before the verdict, and a column that only carries the score after it."""
    text = _key_sentence(key, without)
    if not key.give_label_away:
        return f"{verdict} {text}"
    if without is None:
        return f"{text} All figures are measured with {key.pronoun}. {verdict}"
    others = f"Unless said otherwise, the other figures are measured with {key.pronoun}."
    return f"{key.finding}, so this verdict is without {key.pronoun}. {verdict} {others}"


def _key_sentence(key: KeyColumns, without: ErrorSplit | None) -> str:
    if not without:
        return f"{key.finding}."
    end = f" ({without.interval_text})" if without.signal else ", no better than guessing"
    return f"{key.finding}: without {key.pronoun}, the remaining error is {without.best:.1%}{end}."


def in_brief(
    verdict: str, errors: ErrorSplit | None, key: KeyColumns | None, without: ErrorSplit | None
) -> tuple[str, str]:
    """The verdict's first sentence without its interval, and the first thing to do."""
    step = first_sentence(_remedy(errors))
    if key and key.give_label_away:
        verdict, errors, step = _key_sentence(key, without), without, key.question
    elif key:
        verdict, step = verdict.removesuffix(f" {_key_sentence(key, without)}"), key.notice
    return verdict.replace(f" ({errors.interval_text})", "") if errors else verdict, step


def next_step(errors: ErrorSplit | None, key: KeyColumns | None = None) -> str:
    """If the `key` columns give the label away, `errors` are those without them."""
    step = _remedy(errors)
    if key is None:
        return step
    if key.give_label_away and errors is None:
        return key.question
    opening = "Then" if key.give_label_away else "If so,"
    return key.question + f" {opening} {step[0].lower()}{step[1:]}"


def predict_settings(errors: ErrorSplit | None, data: Dataset) -> dict[str, Any]:
    """The options of ``overlapcore predict`` for the best model and its threshold."""
    if not (errors and errors.signal):
        return {}
    logistic = {"method": "plain", "learner": "logistic"}
    if errors.best == errors.plain:
        return logistic
    is_logistic = errors.best == errors.thresholded
    if len(data.classes) > 2:
        weighted = logistic | {"method": "class-weights"}
        return weighted if is_logistic else {"method": "reference", "tune_metric": "g_mean"}
    # At this cost a row is flagged above its class's share, so both classes count alike.
    cost = float(f"{len(data.y) / data.counts[data.positive] - 1:.3g}")
    return (logistic if is_logistic else {"method": "reference"}) | {"cost": cost}


def _remedy(errors: ErrorSplit | None) -> str:
    if errors is None:
        return f"Collect more rows: two classes need {FEWEST_ROWS} each, across groups and times."
    if not errors.signal:
        return "Check the label, then look for other columns or more rows. Resampling won't help."
    threshold, learner = (
        gain.clear and gain.part >= _WORTHWHILE_GAIN for gain in (errors.threshold, errors.learner)
    )
    if learner:
        step = (
            "Use a more flexible learner, such as a blend of trees and SVMs (the reference model)"
        )
        step += ", and move its threshold." if threshold else "."
    elif threshold:
        step = "Move the threshold, or weight the classes. A better learner showed no clear gain."
    elif errors.threshold.part >= _WORTHWHILE_GAIN:
        step = "Try moving the threshold, though no gain here is clearly more than noise."
    else:
        step = "Keep a plain learner: neither a threshold nor a better learner clearly helped."
    if _overlaps(errors):
        step += " To lower the remaining error, add columns that tell the classes apart."
    return step


def _overlaps(errors: ErrorSplit) -> bool:
    return errors.interval[0] >= OVERLAPPING_FROM
