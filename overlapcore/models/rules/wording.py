"""Text for the `describe` methods of the tree and the rule list."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from overlapcore.arrays import Floats
from overlapcore.errors import InputError


def names_of_features(model: Any, given: Sequence[str] | None) -> list[str]:
    """The names given, else the columns that the model was fitted on, else x0, x1…"""
    if given is None:
        numbered = [f"x{feature}" for feature in range(model.n_features_in_)]
        return list(getattr(model, "feature_names_in_", numbered))
    if len(given) != model.n_features_in_:
        raise InputError(
            f"The model has {model.n_features_in_} features, but {len(given)} names were given."
        )
    return list(given)


def comparison(name: str, sign: str, threshold: float) -> str:
    """A condition as text, to four decimals, or to four significant digits below 1."""
    number = np.format_float_positional(threshold, 4, fractional=abs(threshold) >= 1, trim="-")
    return f"{name} {sign} {number}"


def leaf_text(classes: np.ndarray, counts: Floats) -> str:
    """The majority class of a leaf or rule, and its accuracy on the training rows there."""
    right, rows = (np.format_float_positional(n, 1, trim="-") for n in (counts.max(), counts.sum()))
    return f"{classes[counts.argmax()]} ({right} of {rows} right)"
