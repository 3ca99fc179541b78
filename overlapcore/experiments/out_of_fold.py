"""One method's test rows from all folds together, for choosing a threshold and judging it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Mask
from overlapcore.errors import InputError
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.levels import Level
from overlapcore.experiments.results import Results
from overlapcore.models.decision import calibrate_by_fold

ON_TRAINING_ROWS = "each fold's training rows"
ON_OTHER_FOLDS = "the other folds' test rows"
ON_SAME_ROWS = "these same rows, as there is only one fold"


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """The positive class against the rest. Each array has a row once for each of the `repeats`.

    Attributes
    ----------
    truth : ndarray of bool
        Whether the row is positive.
    score : ndarray
        The method's margin or log odds, or 0 and 1 if it gives only classes.
    probability : ndarray
        The calibrated probability that the row is positive.
    flagged : ndarray of bool
        Whether it was predicted positive in the run: by the run's cost or budget, with a threshold
        from the fold's training rows, or else by the method's own rule.
    repeats : float
        How many times the rows were tested. Divide a count by it for one pass through the data.
    calibrated_on : str
        The words that finish "Probabilities are calibrated on …".
    """

    truth: Mask
    score: Floats
    probability: Floats
    flagged: Mask
    repeats: float
    calibrated_on: str


def out_of_fold(results: Results, contender: Contender, level: Level) -> OutOfFold:
    """Pool a method's finished folds. If the run did not calibrate it, the other folds do."""
    fits = [(fold, fit) for fold, fit in results.by_fold(contender, level) if fit.error is None]
    if not fits:
        raise InputError(f"{contender.label} has no finished fold at {level.label}.")
    outcomes = [results.outcome(fold, fit) for fold, fit in fits]
    truth = np.concatenate([each.truth == each.positive for each in outcomes])
    flagged = np.concatenate([each.predicted == each.positive for each in outcomes])
    scores = [each.score for each in outcomes if each.score is not None]
    score = np.concatenate(scores) if len(scores) == len(fits) else flagged.astype(float)
    stored = [each.probability for each in outcomes if each.probability is not None]
    if len(stored) == len(fits):
        probability, calibrated_on = np.concatenate(stored), ON_TRAINING_ROWS
    else:
        sizes = [len(fold.test) for fold, _ in fits]
        repeat, number = np.repeat([(f.repeat, f.number) for f, _ in fits], sizes, axis=0).T
        probability = np.empty(len(truth))
        for own in repeat == np.unique(repeat)[:, None]:
            probability[own] = calibrate_by_fold(score[own], truth[own], number[own])
        calibrated_on = ON_OTHER_FOLDS if len(np.unique(number)) > 1 else ON_SAME_ROWS
    # In an unfinished run the last repeat counts in part.
    repeats = max(1.0, len(fits) / level.folds)
    return OutOfFold(truth, score, probability, flagged, repeats, calibrated_on)


def predictions_with_probability(results: Results) -> pd.DataFrame:
    """`Results.predictions`, with the probabilities of `out_of_fold` even if the run has none."""
    table = results.predictions()
    parts = [
        out_of_fold(results, contender, level).probability
        for contender in results.contenders
        for level in sorted(results.levels, key=lambda each: each.ratio)  # As in the table.
        if any(fit.error is None for _, fit in results.by_fold(contender, level))
    ]
    return table.assign(probability=np.concatenate([np.empty(0), *parts]))
