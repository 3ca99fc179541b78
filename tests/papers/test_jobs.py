import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from overlapcore.io.loading import load_dataset
from overlapcore.models.detector import OverlapDetector
from overlapcore.papers.jobs import Comparison, Reseeded, match_share
from overlapcore.papers.protocol import MODES, committee_spec, plan_jobs, scheme_spec


@pytest.mark.parametrize("share", [0.05, 0.5])
def test_a_share_is_matched_from_above_and_from_below(share):
    data = load_dataset("balance")
    found = match_share(data, share)
    X = StandardScaler().fit_transform(data.X)
    reached = OverlapDetector(found.nu, found.width).fit(X, data.labels).in_overlap(X).mean()
    assert reached == found.share == pytest.approx(share, abs=0.02)


def test_a_comparison_gives_scikit_learns_own_fold_scores():
    data = load_dataset("transfusion")
    spec = scheme_spec("schemes", "transfusion", MODES["quick"], 7)
    work = Comparison(spec.replace(methods=["plain"], learners=["nb"]), ("f1",))
    expected = cross_val_score(
        make_pipeline(StandardScaler(), GaussianNB()),
        data.X,
        data.labels,
        cv=StratifiedKFold(3, shuffle=True, random_state=7),
        scoring=lambda model, X, y: f1_score(y, model.predict(X), pos_label="1"),
    )
    np.testing.assert_allclose([score.value for score in work.scores(data)], expected)


def test_reseeding_changes_the_model_and_keeps_the_folds():
    data = load_dataset("haberman")

    def values(method, repeat):
        spec = committee_spec("haberman", MODES["quick"], 0).replace(methods=[method])
        return pd.DataFrame(Reseeded(spec, ("roc_auc",), repeat).scores(data))["value"].tolist()

    assert values("plain", 0) == values("plain", 1)
    assert values("sce-svm", 0) != values("sce-svm", 1)


def test_no_job_may_approximate_a_fit():
    specs = [job.work.spec for job in plan_jobs("full", 0) if hasattr(job.work, "spec")]
    assert specs and all(spec.exact for spec in specs)


def test_every_job_has_a_name_of_its_own_that_holds_its_seed():
    names = [repr(job) for seed in (0, 1) for job in plan_jobs("full", seed)]
    assert len(set(names)) == len(names)
