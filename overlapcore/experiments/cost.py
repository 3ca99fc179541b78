"""A rough forecast of a comparison's time and size, without fitting anything."""

from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, Arm, Family
from overlapcore.experiments.plan import Level, Plan
from overlapcore.experiments.recipe import INNER_FOLDS, TUNED_C, TUNED_GAMMA
from overlapcore.models.svdd import EXACT_UP_TO

# Seconds on one core. Rows are counted in thousands, and features in twenties.
_PER_METHOD = 0.004
_PREPROCESSING = 0.003
_SVDD_PER_ROW_PAIR = 0.006
_APPROXIMATE_SVDD = 0.04
_STAND_IN = 0.004
_TUNED_SVDDS = 25
_SEARCHED_FITS = len(TUNED_C) * len(TUNED_GAMMA) * (INNER_FOLDS - 1)


def processor_seconds(plan: Plan) -> float:
    """The work on one core of an ordinary machine. It may be out by a factor of three or more."""
    return plan.spec.repeats * sum(
        level.folds * _fold_seconds(plan, level) for level in plan.levels
    )


def prediction_count(plan: Plan) -> int:
    """At most how many out-of-fold predictions the results will hold."""
    spec = plan.spec
    return len(plan.dataset.y) * len(spec.arms) * len(plan.levels) * spec.repeats


def _fold_seconds(plan: Plan, level: Level) -> float:
    spec, data = plan.spec, plan.dataset
    quotas = level.quotas(data.counts, data.positive).values()
    sizes = [rows * (1 - 1 / level.folds) / 1000 for rows in quotas]
    features = 0.3 + 0.7 * data.X.shape[1] / 20
    svdds = sum(
        _SVDD_PER_ROW_PAIR * size**2
        if spec.exact or size * 1000 <= EXACT_UP_TO["auto"]
        else _APPROXIMATE_SVDD * size
        for size in sizes
    )
    families = {METHODS[key].family for key in spec.methods}
    detectors = spec.regions or Family.SCHEME in families
    searches = _TUNED_SVDDS * ("separating-tuned" in spec.methods)
    fits = sum(
        (_PER_METHOD + features * _fit_seconds(arm, sizes, len(data.y)))
        * (_SEARCHED_FITS if spec.tune_svm and arm.has_rbf_svm else 1)
        for arm in spec.arms
    )
    return fits + features * (_PREPROCESSING * sum(sizes) + svdds * (detectors + searches))


def _fit_seconds(arm: Arm, sizes: list[float], table_rows: int) -> float:
    method, rows = METHODS[arm.method], sum(sizes)
    if method.is_committee:
        # Every row meets every member's support vectors, which are about as many as the rows.
        return method.cost * rows * (1 + min(sizes) + rows / 50)
    if not method.takes_learner:
        return method.cost * max(rows, 0.5)
    learner = LEARNERS[arm.learner]
    if learner.stand_in_for(table_rows):
        return method.cost * _STAND_IN * rows
    # A rare class means few support vectors, or few splits.
    balance = 0.15 + 0.85 * min(sizes) / max(sizes)
    return method.cost * learner.cost * rows**learner.growth * balance
