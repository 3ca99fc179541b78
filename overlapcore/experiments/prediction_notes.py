"""The sentences that say which model made some predictions, and by what rule."""

from typing import Any

import numpy as np

from overlapcore.arrays import Floats, Labels
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.grids import describe
from overlapcore.experiments.methods import Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.outcome import Outcome
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.models.decision import threshold_for_cost
from overlapcore.text import counted

_SEARCHES = ("reference", "tuned-threshold", "separating-tuned")


def describe_flagged(positive: Any, predicted: Labels) -> str:
    flagged = (predicted == positive).sum()
    return f"{positive!r} is predicted for {flagged:,} of {counted(len(predicted), 'row')}"


def describe_expected(positive: Any, truth: Labels, answers: Labels) -> str:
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
    kept = len((training if spec.plain_folds else training.checked).y)
    settings, rows = _settings_in_use(spec), counted(kept, "row")
    if kept < len(training.y):
        rows += " that oversampling did not make"
    sampled = spec.sample is not None and spec.sample < kept
    given = f"a stratified sample of about {spec.sample:,} of" if sampled else "all"
    text = (
        f"{spec.contenders[0].label} ({', '.join(settings)}), given {given} {rows}. "
        f"The label is {training.label!r}."
    )
    if spec.against_rest is not None and len(training.classes) > 2:
        text += f" Class {spec.against_rest!r} stands against the rest."
    if spec.ratios or spec.kept:
        text += " The rows are not undersampled, so the class shares stay true."
    return text


def _settings_in_use(spec: ExperimentSpec) -> list[str]:
    contender = spec.contenders[0]
    method, learner = contender.definition, contender.base_learner
    is_scheme, tuned = method.family == Family.SCHEME, spec.tune_svm and contender.has_rbf_svm
    taken = contender.svm_settings
    aim = METRICS[spec.tune_metric].label
    in_use = {
        "class weights": is_scheme and spec.weighted,
        "one against all": learner and spec.one_against_all,
        f"ν {_shown(spec.nu)}, width {_shown(spec.width)}": method.scheme,
        "exact": spec.exact and (is_scheme or contender.has_rbf_svm),
        f"C {spec.C:g}": "C" in taken and not tuned,
        f"γ {_shown(spec.gamma)}": "gamma" in taken and not tuned,
        f"C and γ tuned for {aim}": tuned,
        f"{spec.voting} voting": method.is_committee,
        f"tuned for {aim}": contender.key in _SEARCHES
        and (is_scheme or not (spec.sets_threshold or METRICS[spec.tune_metric].ranks)),
        f"a miss costs {_shown(spec.cost)}": spec.cost,
        f"a budget of {_budget(spec)}": spec.budget,
        "plain inner folds": spec.plain_folds,
        describe(contender.params.value if contender.params else {}): contender.params,
    }
    return [*(text for text, applies in in_use.items() if applies), f"seed {spec.seed}"]


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return " and ".join(f"{_shown(own)} for {name!r}" for name, own in value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def _budget(spec: Settings) -> str:
    budget = spec.budget or 0
    return f"{100 * budget:g}% of the rows" if budget < 1 else counted(int(budget), "row")


def describe_rule(
    spec: Settings, positive: Any, predicted: Labels, chance: Floats, budget_out_of: int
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
                "have the same probability and do not all fit. Raise it to include them."
            )
    return f"{describe_flagged(positive, predicted)}: those {' and '.join(which)}.{unspent}"
