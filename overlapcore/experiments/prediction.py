"""Fit one method on all of a data set's rows, and predict other rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from overlapcore.arrays import Floats, Labels
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import Preprocessor
from overlapcore.errors import InputError
from overlapcore.experiments.calibration import decision_rule
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.fitting import (
    APPROXIMATE_SVDD,
    calibrated_probabilities,
    describe_error,
    fit_notes,
    fit_with_groups,
)
from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.plan import _with_two_classes_if_needed, prepare_dataset, table_notes
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows
from overlapcore.io.table import append_columns
from overlapcore.models.decision import threshold_for_cost
from overlapcore.models.detector import REGION_NAMES, regions_of
from overlapcore.models.kernel import thread_pools
from overlapcore.models.schemes.rows import TrainingRows
from overlapcore.models.sharing import sharing
from overlapcore.text import counted

DEFAULT_METHOD = "reference"
PREDICTING_METHODS = tuple(key for key, each in METHODS.items() if each.family != Family.ABLATION)
ADDED_COLUMNS = ("prediction", "score", "region", "probability")
_SEARCHES = ("reference", "tuned-threshold", "separating-tuned")


@dataclass(frozen=True, eq=False)
class Predictions:
    """`rows` is the new file as read, then the `ADDED_COLUMNS`. `notes` say what those mean."""

    rows: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def predicted(self) -> pd.Series:
        return self.rows.iloc[:, -len(ADDED_COLUMNS)]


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
    spec = _with_two_classes_if_needed(spec, [contender], training, [])  # type: ignore
    training = prepare_dataset(training, spec, [contender], [])
    preprocessor, classes = Preprocessor(), training.classes
    train = replace(training, X=preprocessor.fit_transform(training.X, training.labels))
    X, y, X_new = train.X, train.labels, preprocessor.transform(new.X)
    factory = EstimatorFactory(spec, train, len(y), spec.seed, METRICS[spec.tune_metric])
    probabilities, uncalibrated = np.full((len(X_new), len(classes)), np.nan), ""
    try:
        with thread_pools().limit(limits=1), sharing(X, y, X_new):
            model = contender.build(factory)
            fit_with_groups(model, X, y, train.split_keys)
            predicted, scores = model.predict(X_new), _class_scores(model, X_new)
            detector, _ = TrainingRows.of(X, y).detect(spec.detector.build(classes))
            try:
                probabilities, _ = calibrated_probabilities(
                    contender, factory, model, X_new, classes
                )
            except ValueError as error:
                if spec.sets_threshold:
                    raise
                uncalibrated = f"The probability is left empty. {describe_error(error)}"
    except ValueError as error:
        raise InputError(
            f"{contender.label} cannot be used on this data. {describe_error(error)}"
        ) from error

    of_positive = len(classes) == 2 or spec.sets_threshold
    whose = repr(training.positive) if of_positive else "the predicted class"
    notes = [
        uncalibrated or f"The probability is that of {whose}, calibrated on held-out rows.",
        f"The score is the method's own output for {whose}: it only ranks the rows.",
    ]
    if spec.sets_threshold:
        predicted, rule = _decide(spec, training, probabilities, budget_out_of)
        notes.append(rule)
    elif not uncalibrated:
        notes.append(
            "The method predicts by its own rule, so a row may get a class whose probability is "
            "under 0.5. To decide by probability, give a cost or a budget."
        )
    notes += [*fit_notes(model), *table_notes(training)]
    if contender.base_learner and (stand_in := contender.base_learner.stand_in_for(len(y))):
        notes.append(stand_in.note)
    if detector.approximate_:
        notes.append(APPROXIMATE_SVDD)

    shown = np.full(len(X_new), training.positive, dtype=object) if of_positive else predicted
    cells = np.arange(len(X_new)), pd.Index(classes).get_indexer(shown)
    region = REGION_NAMES[regions_of(detector.membership(X_new))]
    columns = predicted, scores[cells], region, probabilities[cells]
    added = pd.DataFrame(dict(zip(ADDED_COLUMNS, columns, strict=True)))
    return Predictions(append_columns(new.original, added), tuple(dict.fromkeys(notes)))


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


def _class_scores(model: Any, X: Floats) -> Floats:
    if not hasattr(model, "decision_function"):
        return model.predict_proba(X)
    margins = model.decision_function(X)
    return np.c_[-margins, margins] if margins.ndim == 1 else margins


def _decide(
    spec: ExperimentSpec, training: Dataset, probabilities: Floats, budget_out_of: int
) -> tuple[Labels, str]:
    """The classes by cost or budget, and a note. A budget is spent on the rows to predict."""
    positive, share = training.classes.index(training.positive), spec.budget_share(budget_out_of)
    codes = decision_rule(probabilities, positive, spec.cost, share)(probabilities)
    which, unspent, least = [], "", 0.0
    if spec.cost is not None:
        least = threshold_for_cost(spec.cost)
        which.append(f"with a probability above {least:.3g}")
    if share is not None:
        allowed = int((np.arange(1, len(codes) + 1) / len(codes) <= share).sum())
        limit = f"likeliest, up to {counted(allowed, 'row')}"
        if share == spec.budget:
            limit += f" ({_budget(spec)})"
        elif budget_out_of != len(codes):
            limit += (
                f" (the same share as {_budget(spec)} of the training table's {budget_out_of:,})"
            )
        which.append(limit)
        left = probabilities[codes != positive, positive]
        if (codes == positive).sum() < allowed and left.max() > least:
            unspent = (
                f" The budget is not used up, because the next {(left == left.max()).sum():,} rows "
                "have the same probability and do not all fit. Raise it, or use a method with "
                "finer scores, such as the reference model."
            )
    note = (
        f"{training.positive!r} is predicted for {(codes == positive).sum():,} of "
        f"{counted(len(codes), 'row')}: those {' and '.join(which)}.{unspent}"
    )
    return np.array(training.classes, dtype=object)[codes], note
