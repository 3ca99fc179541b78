"""A tuning's choice as a spec, for `compare` and `predict`."""

from typing import Any

import pandas as pd

from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.experiments.grids import parameter_of
from overlapcore.experiments.plan import Plan, data_marks
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.models.schemes.search import Params, split_name


def tuned_spec(plan: Plan, dataset: Dataset, best: Params, metric: str) -> ExperimentSpec:
    """A parameter that the spec has a setting for is saved as that setting."""
    method, settings = plan.contenders[0], plan.settings
    if method.runs_users_code or not method.preprocess:
        raise InputError("A spec holds only built-in methods. Keep the model of fit() instead.")
    if not isinstance(dataset.X, pd.DataFrame):
        raise InputError("A spec names its data, and an array has no name. Use load_dataset.")
    changes: dict[str, Any] = {}
    params = []
    for name, value in best.items():
        setting, own = parameter_of(name), split_name(name)[1]
        if setting not in ("nu", "width", *method.svm_settings):
            params.append((name, value))
        elif own is None:
            changes[setting] = value
        else:
            others = changes.get(setting, getattr(settings, setting))
            if not isinstance(others, tuple | dict):
                others = dict.fromkeys(map(str, plan.dataset.classes), others)
            changes[setting] = {**dict(others), own: value}
    data, fingerprint = data_marks(dataset)
    tuned = {"method": method.key, "learner": method.learner, "settings": list(changes)}
    return ExperimentSpec(
        **{name: getattr(settings, name) for name in Settings.model_fields}
        | changes
        | {"regions": True, "metric": metric},
        source=dataset.source,
        methods=[method.key],
        learners=[method.learner] if method.base_learner else [],
        tuned=tuned | {"params": params, "data": data, "fingerprint": fingerprint},
    )
