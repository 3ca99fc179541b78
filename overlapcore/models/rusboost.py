"""imbalanced-learn's RUSBoost, which would give up after one unlucky sample."""

from contextlib import suppress
from typing import Any

from imblearn.ensemble import RUSBoostClassifier

_FIRST_DRAWS = 10


class RUSBoost(RUSBoostClassifier):
    """Draws another sample if the first tree does worse than guessing."""

    def _boost(self, *arguments: Any) -> Any:
        for _ in range(_FIRST_DRAWS - 1):
            with suppress(ValueError):  # Only the first round raises; a later one ends the fit.
                return super()._boost(*arguments)
        return super()._boost(*arguments)
