"""What a fitted model chose on inner folds, fell back on, or approximated, in words."""

from typing import Any

from overlapcore.models.bounded_svc import svm_notes
from overlapcore.models.schemes.search import SEARCHES
from overlapcore.notices import Approximation, Detail, Option

BORROWED_PROBABILITIES = "A method with no probabilities of its own is calibrated on inner folds."
APPROXIMATE_SVDD = Approximation(
    "The SVDDs are approximate, since a class is large. They can be forced exact",
    Option("exact"),
    ".",
)
_SPLIT_NOTES = {
    "none": "Inner folds chose not to split.",
    "two": "Inner folds favoured two regions, with ν = {nu:g} and width {width:g}.",
    "by class": "Inner folds favoured regions by class, with ν = {nu:g} and width {width:g}.",
}


def describe_choice(model: Any) -> str:
    """What a fitted model chose on inner folds. Empty if it chooses nothing."""
    params = getattr(model, "best_params_", {})
    if isinstance(model, SEARCHES):
        chosen = (
            f"{name.rpartition('__')[2]} = {value:{'.3g' if isinstance(value, float) else ''}}"
            for name, value in params.items()
        )
        return Detail(f"Inner folds chose {', '.join(chosen)}.")
    return Detail(_SPLIT_NOTES[params["regions"]].format(**params)) if "regions" in params else ""


def fit_notes(model: Any) -> tuple[str, ...]:
    notes = [describe_choice(model), *map(Approximation, svm_notes(model))]
    if isinstance(model, SEARCHES):
        model = model.best_estimator_
        notes.append(describe_choice(model))
    notes += getattr(model, "fallbacks_", ())
    notes += map(Approximation, getattr(model, "approximations_", ()))
    if getattr(getattr(model, "detector_", None), "approximate_", False):
        notes.append(APPROXIMATE_SVDD)
    return tuple(dict.fromkeys(filter(None, notes)))
