"""A plain learner's balanced error in three parts: the threshold's, the learner's, and the rest."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from overlapcore.arrays import Floats, Mask
from overlapcore.data.dataset import Dataset
from overlapcore.data.generators import CLASS_NAMES, joint_density_on_grid
from overlapcore.diagnosis.held_out import HeldOut, class_means

OVERLAPPING_FROM = 0.05

_Z_95 = 1.96
# 99.9%. Stricter, because the best of three errors is tested, and folds share their training rows.
_Z_SIGNAL = 3.3
_AXIS = np.linspace(-8.4, 8.4, 561)


class Gain(NamedTuple):
    """How much one step lowers the balanced error, with a 95% interval. It may be negative."""

    measured: float
    low: float
    high: float

    @property
    def part(self) -> float:
        """A step that does harm is not taken, and so removes nothing."""
        return max(self.measured, 0.0)

    @property
    def clear(self) -> bool:
        return self.low > 0

    @property
    def doubt(self) -> str:
        """Empty if the gain is clear."""
        if self.measured <= 0:
            return "no gain"
        return "" if self.clear else "within noise"


@dataclass(frozen=True)
class ErrorSplit:
    """Balanced errors on held-out rows: the share of a class that is missed, averaged over classes.

    ``plain`` is ``threshold.part + learner.part + best``.

    Attributes
    ----------
    plain, thresholded, reference : float
        Those of logistic regression; of the same with a threshold that counts all classes alike;
        and of the reference model with that threshold.
    threshold, learner : Gain
        What the second and the third gain on the best before them.
    best : float
        The least of the three. It is the best that was reached, not a proven limit.
    interval : (float, float)
        Its 95% interval. Without a `signal`, the 99.9% one, which is what decides that.
    by_class : dict
        The share of each class that the best of the three misses.
    chance : float
        The balanced error of guessing.
    signal : bool
        Whether `best` is clearly below `chance`.
    bayes : float or None
        On generated data, the true least balanced error.
    rows, tested : int
        How many rows the models were trained or tested on; and how many of those were tested.
    """

    plain: float
    thresholded: float
    reference: float
    threshold: Gain
    learner: Gain
    best: float
    interval: tuple[float, float]
    by_class: dict[str, float]
    chance: float
    signal: bool
    bayes: float | None
    rows: int
    tested: int

    @property
    def steps(self) -> dict[str, str]:
        """Each model's name, and its error in words."""
        return {
            "Logistic regression": f"{self.plain:.1%}",
            "With a better threshold": _step(self.thresholded, self.threshold),
            "With a better learner": _step(self.reference, self.learner),
        }

    @property
    def interval_name(self) -> str:
        return "95% interval" if self.signal else "99.9% interval"

    @property
    def interval_text(self) -> str:
        low, high = self.interval
        return f"{self.interval_name} {low:.1%} to {high:.1%}"


def _step(error: float, gain: Gain) -> str:
    """The gain's size is left out: rounded, it may not be the difference of the rounded errors."""
    return f"{error:.1%} ({gain.doubt})" if gain.doubt else f"{error:.1%}"


def split_error(held: HeldOut) -> ErrorSplit:
    codes, worth = held.codes, held.independent_rows()
    answers = held.plain_answers, held.plain.argmax(axis=1), held.reference.argmax(axis=1)
    wrong = np.not_equal(answers, codes).astype(float)
    errors = [float(class_means(each, codes).mean()) for each in wrong]

    def gain(step: int) -> Gain:
        before = int(np.argmin(errors[:step]))
        saved, measured = wrong[before] - wrong[step], errors[before] - errors[step]
        variances = class_means(saved**2, codes) - class_means(saved, codes) ** 2
        margin = _Z_95 * float(np.sqrt((variances / worth).sum())) / len(worth)
        return Gain(measured, measured - margin, measured + margin)

    missed, chance = class_means(wrong[np.argmin(errors)], codes), 1 - 1 / len(worth)
    signal = interval_of_mean(missed, worth, _Z_SIGNAL)[1] < chance
    return ErrorSplit(
        plain=errors[0],
        thresholded=errors[1],
        reference=errors[2],
        threshold=gain(1),
        learner=gain(2),
        best=min(errors),
        interval=interval_of_mean(missed, worth, _Z_95 if signal else _Z_SIGNAL),
        by_class=dict(zip(held.table.classes, missed.tolist(), strict=True)),
        chance=chance,
        signal=signal,
        bayes=bayes_balanced_error(held.table),
        rows=len(held.sample.y),
        tested=len(held.rows),
    )


def least_error_among(held: HeldOut, inside: Mask) -> float:
    """The lower 95% limit of the reference model's error on some rows, at equal class sizes."""
    codes, missed = held.codes, held.reference.argmax(axis=1) != held.codes
    present, wrong = (class_means(each, codes) for each in (inside, inside & missed))
    least = interval_of_mean(wrong, held.independent_rows(), _Z_95)[0]
    return least / float(present.mean()) if inside.any() else 0.0


def interval_of_mean(shares: Floats, rows: Floats, z: float) -> tuple[float, float]:
    """Each share's Wilson interval, combined by Newcombe's square-and-add rule."""
    centre = (shares * rows + z**2 / 2) / (rows + z**2)
    half = z * np.sqrt(shares * (1 - shares) * rows + z**2 / 4) / (rows + z**2)
    below, above = (np.linalg.norm(centre + side * half - shares) for side in (-1, 1))
    total = shares.sum()
    return max(0.0, float(total - below) / len(rows)), float(total + above) / len(rows)


def bayes_balanced_error(data: Dataset) -> float | None:
    """From the densities of generated data. None for other data, or if its classes were changed."""
    if data.source.kind != "generated":
        return None
    joint = joint_density_on_grid(data.source.name, data.source.generator, _AXIS, _AXIS)
    if data.classes != CLASS_NAMES[: len(joint)]:
        return None
    densities = joint / joint.sum(axis=(1, 2), keepdims=True)
    return max(0.0, 1 - float(densities.max(axis=0).sum()) / len(joint))
