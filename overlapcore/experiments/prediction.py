"""Fit one method on all of a data set's rows, and predict other rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Labels
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.fitting import Split, fit_and_score, locate, ranker
from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.experiments.plan import prepare
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows
from overlapcore.io.table import append_columns
from overlapcore.models.decision import class_scores, threshold_for_cost
from overlapcore.models.detector import REGION_NAMES
from overlapcore.models.rows import as_input
from overlapcore.notices import Notice
from overlapcore.text import counted

DEFAULT_METHOD = "reference"
PREDICTING_METHODS = tuple(key for key, each in METHODS.items() if each.family != Family.ABLATION)
_SEARCHES = ("reference", "tuned-threshold", "separating-tuned")


@dataclass(frozen=True, eq=False)
class Predictions:
    """`rows` is the new file as read, then `added` columns. `notes` say what those mean."""

    rows: pd.DataFrame
    added: int
    notes: tuple[str, ...]

    @property
    def predicted(self) -> pd.Series:
        return self.rows.iloc[:, -self.added]


def predict(
    spec: ExperimentSpec, training: Dataset, new: NewRows, *, budget_counts_new_rows: bool = False
) -> Predictions:
    """Fit the spec's first method and learner as a comparison does, and predict `new`.

    Preprocessing, calibration and the SVDDs that give the regions see the training rows only. A
    budget that is a count is out of the training table's rows, as in a comparison, and `new` gets
    the same share of its own, unless `budget_counts_new_rows`.
    """
    budget_out_of = len(new.X if budget_counts_new_rows else training.y)
    contender = spec.contenders[0]
    if contender.definition.family == Family.ABLATION:
        raise InputError(f"{contender.label} is an ablation: it tests an idea, and is not for use.")
    spec, data, about_data = prepare(spec, [contender], training)
    share = spec.budget_share(budget_out_of)
    split = Split(data, np.arange(len(data.y)), new.X, None, spec.seed, share)
    fit = calibrated = fit_and_score(contender, split, spec, {}, calibrate=True)
    if fit.error and not spec.sets_threshold:
        fit = fit_and_score(contender, split, spec, {}, calibrate=False)
    located = fit if fit.error else locate(split, spec)
    if located.error:
        raise InputError(f"{contender.label} cannot be used on this data. ", located.error)

    rows, classes = split.preprocessed[1], np.array(data.classes, dtype=object)
    of_positive = len(classes) == 2 or spec.sets_threshold
    whose = repr(data.positive) if of_positive else "the predicted class"
    predicted, probabilities = classes[fit.predicted], np.full((len(new.X), len(classes)), np.nan)
    if calibrated.error:
        notes = [_describe_flagged(data.positive, predicted) + "."]
        notes.append(Notice("The probability is left empty. ", calibrated.error))
    else:
        probabilities, held_out = fit.model.predict_proba(rows), fit.model.held_out_
        if spec.sets_threshold:
            predicted = fit.model.set_threshold(rows).predict(rows)
            chance = probabilities[:, data.classes.index(data.positive)]
            notes = [_describe_rule(spec, data.positive, predicted, chance, budget_out_of)]
            answers = fit.model.held_out_["predicted"]
        else:
            notes = [
                f"{_describe_flagged(data.positive, predicted)}, by the method's own rule. To "
                "decide by probability, give a cost or a budget."
            ]
            answers = held_out["own"]
        notes.append(_describe_expected(data.positive, held_out["true"], answers))
        notes.append(f"The probability is that of {whose}, calibrated on held-out rows.")
    notes.append(f"The score is a margin or log odds for {whose}: it only ranks the rows.")
    notes += [*fit.notes, *about_data, *located.notes]

    shown = np.full(len(new.X), data.positive, dtype=object) if of_positive else predicted
    cells = np.arange(len(new.X)), pd.Index(classes).get_indexer(shown)
    # The score is the one that a comparison with these settings ranks by.
    scorer = fit.model if calibrated.error else ranker(fit.model, spec.calibrates)
    added = {
        "prediction": predicted,
        "score": class_scores(scorer, as_input(scorer, rows))[cells],
        "region": REGION_NAMES[located.regions],
        "probability": probabilities[cells],
    }
    if len(classes) > 2:
        added |= {
            f"probability of {name}": p for name, p in zip(classes, probabilities.T, strict=True)
        }
    table = append_columns(new.original, pd.DataFrame(added))
    return Predictions(table, len(added), tuple(dict.fromkeys(notes)))


def _describe_flagged(positive: Any, predicted: Labels) -> str:
    flagged = (predicted == positive).sum()
    return f"{positive!r} is predicted for {flagged:,} of {counted(len(predicted), 'row')}"


def _describe_expected(positive: Any, truth: pd.Series, answers: pd.Series) -> str:
    outcome = Outcome.of(truth, answers, positive)
    recall, precision = (METRICS[key].compute(outcome) for key in ("recall", "precision"))
    if not (answers == positive).any():
        return f"Expect to find no {positive!r}: it flagged none of the held-out training rows."
    return (
        f"Expect a recall of {recall:.0%} and a precision of {precision:.0%} for {positive!r}, "
        f"as on {counted(len(truth), 'held-out training row')}."
    )


def describe_fit(spec: ExperimentSpec, training: Dataset) -> str:
    """What `predict` fits: the method, every setting that reaches it, and the rows."""
    settings, rows = _settings_in_use(spec), counted(len(training.y), "row")
    sampled = spec.sample is not None and spec.sample < len(training.y)
    fitted_on = f"a stratified sample of about {spec.sample:,} of" if sampled else "all"
    text = (
        f"{spec.contenders[0].label} ({', '.join(settings)}), fitted on {fitted_on} {rows}. "
        f"The label is {training.label!r}."
    )
    if spec.against_rest is not None and len(training.classes) > 2:
        text += f" Class {spec.against_rest!r} stands against the rest."
    if spec.ratios or spec.kept:
        text += " The rows are not thinned as in the comparison, so the class shares stay true."
    return text


def _settings_in_use(spec: ExperimentSpec) -> list[str]:
    contender = spec.contenders[0]
    method, learner = contender.definition, contender.base_learner
    is_scheme, tuned = method.family == Family.SCHEME, spec.tune_svm and contender.has_rbf_svm
    taken = ("C", "gamma") if method.is_committee else learner.takes if learner else ()
    aim = METRICS[spec.tune_metric].label
    in_use = {
        "class weights": is_scheme and spec.weighted,
        "one against all": learner and spec.one_against_all,
        f"ν {_shown(spec.nu)}, width {_shown(spec.width)}": method.scheme,
        "exact": spec.exact and (is_scheme or method.is_committee),
        f"C {spec.C:g}": "C" in taken and not tuned,
        f"γ {_shown(spec.gamma)}": "gamma" in taken and not tuned,
        f"C and γ tuned for {aim}": tuned,
        f"{spec.voting} voting": method.is_committee,
        f"tuned for {aim}": contender.key in _SEARCHES
        and (is_scheme or not (spec.sets_threshold or METRICS[spec.tune_metric].ranks)),
        f"a miss costs {_shown(spec.cost)}": spec.cost,
        f"a budget of {_budget(spec)}": spec.budget,
        "plain inner folds": spec.plain_folds,
    }
    return [*(text for text, applies in in_use.items() if applies), f"seed {spec.seed}"]


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return " and ".join(f"{_shown(own)} for {name!r}" for name, own in value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def _budget(spec: ExperimentSpec) -> str:
    budget = spec.budget or 0
    return f"{100 * budget:g}% of the rows" if budget < 1 else counted(int(budget), "row")


def _describe_rule(
    spec: ExperimentSpec, positive: Any, predicted: Labels, chance: Floats, budget_out_of: int
) -> str:
    """Which rows the cost or the budget flagged. `chance` is the positive class's probability."""
    flagged, share = predicted == positive, spec.budget_share(budget_out_of)
    which, unspent, least = [], "", 0.0
    if spec.cost is not None:
        least = threshold_for_cost(spec.cost)
        which.append(f"with a probability above {least:.3g}")
    if share is not None:
        allowed = int((np.arange(1, len(flagged) + 1) / len(flagged) <= share).sum())
        limit = f"likeliest, up to {counted(allowed, 'row')}"
        if share == spec.budget:
            limit += f" ({_budget(spec)})"
        elif budget_out_of != len(flagged):
            limit += (
                f" (the same share as {_budget(spec)} of the training table's {budget_out_of:,})"
            )
        which.append(limit)
        left = chance[~flagged]
        if flagged.sum() < allowed and left.max() > least:
            unspent = (
                f" The budget is not used up, because the next {(left == left.max()).sum():,} rows "
                "have the same probability and do not all fit. Raise it, or use a method with "
                "finer scores, such as the reference model."
            )
    return f"{_describe_flagged(positive, predicted)}: those {' and '.join(which)}.{unspent}"
