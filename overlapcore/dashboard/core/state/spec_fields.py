"""A snapshot's settings as the fields of a spec."""

from dataclasses import replace
from typing import Any

from overlapcore.dashboard.core.state import model_settings, selected_data
from overlapcore.dashboard.core.state.model_settings import (
    BUDGET,
    COST,
    FOLDS,
    METRIC,
    SVDD_PAIR,
    SVM_PAIR,
    SWITCHES,
    DetectorControls,
    gamma_value,
    tuned_mark,
)
from overlapcore.dashboard.core.state.settings import Choice, Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.plan import data_marks
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import Tuned

_FEWEST_SAMPLED = 100


def fit_settings(
    state: Snapshot, data: Dataset, task: Dataset, folds: Number = FOLDS
) -> dict[str, Any]:
    """The fields of `ExperimentSpec` but the methods, learners, levels, repeats and baselines.

    `task` is the data as the methods will see it, which may be one class against the rest.
    """
    detector = DetectorControls(state, data.classes).settings(task)
    settings = shared_settings(state, folds)
    return settings | {
        "source": data.source,
        "against_rest": None if task.classes == data.classes else task.positive,
        "sample": settings["sample"] if state[model_settings.SAMPLE] < len(data.y) else None,
        "nu": detector.nu,
        "width": detector.width,
    }


def shared_settings(state: Snapshot, folds: Number = FOLDS) -> dict[str, Any]:
    """Those of `fit_settings` that suit any data, with no choice for one class."""
    sample = state[model_settings.SAMPLE]
    return {
        "folds": state[folds],
        "seed": state[selected_data.SEED],
        "sample": max(sample, _FEWEST_SAMPLED) if sample else None,
        "tune_metric": state[model_settings.TUNE_METRIC],
        "nu": state[model_settings.NU],
        "width": state[model_settings.WIDTH],
        "exact": state[model_settings.EXACT],
        "C": float(state[model_settings.C]),
        "gamma": gamma_value(state),
        "voting": state[model_settings.VOTING],
        "cost": state[COST] or None,
        "budget": state[BUDGET] or None,
        **{field: state[switch] for field, switch in SWITCHES.items()},
    }


def tuned_record(state: Snapshot, data: Dataset, spec: Settings) -> Tuned | None:
    """Which of a spec's settings were moved from their defaults on these rows' Tune page."""
    marked = (
        pair
        for pair in (SVDD_PAIR, SVM_PAIR)
        if tuned_mark(data, pair) in state.link.chosen.items()
    )
    names: Any = [
        name for pair in marked if any(_is_moved(spec, each) for each in pair) for name in pair
    ]
    name, fingerprint = data_marks(data)
    return Tuned(settings=names, data=name, fingerprint=fingerprint) if names else None


def _is_moved(spec: Settings, name: str) -> bool:
    value = getattr(spec, name)
    values = dict(value).values() if isinstance(value, tuple) else [value]
    return any(each != Settings.model_fields[name].default for each in values)


def metric_choice(state: Snapshot) -> Choice:
    """With a cost or a budget, the default score is the one that it is about."""
    settings = Settings(cost=state[COST] or None, budget=state[BUDGET] or None)
    return replace(METRIC, default=settings.main_metric)


def chosen_metric(state: Snapshot) -> str:
    return state[metric_choice(state)]
