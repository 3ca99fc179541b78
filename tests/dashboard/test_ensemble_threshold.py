"""The Ensemble page's threshold, for a cost or a budget."""

import numpy as np
import pandas as pd
import pytest

from overlapcore import load_dataset
from overlapcore.dashboard.core.fits.holdout import on_all_features, split_dataset
from overlapcore.dashboard.ensemble.fits import SCE, EnsembleSettings, run_ensemble


def run_on(data, **settings):
    return run_ensemble(on_all_features(data, split_dataset(data)), EnsembleSettings(**settings))


@pytest.mark.parametrize("voting", ["soft", "hard"])
@pytest.mark.parametrize("name", ["haberman", "transfusion"])
def test_a_budget_flags_about_its_share_at_most(name, voting):
    run = run_on(load_dataset(name), voting=voting)
    for budget in (0.05, 0.1, 0.3):
        assert np.mean(run.scores[SCE] > run.threshold_for(None, budget)) < budget + 0.07


def test_a_class_too_small_for_inner_folds_is_calibrated_on_the_training_rows():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    run = run_on(load_dataset(table.assign(label=["rare"] * 2 + ["common"] * 58)))
    assert run.tested(run.threshold_for(5, None)).calibrated_on == "the training rows"
