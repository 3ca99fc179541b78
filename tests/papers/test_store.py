"""If these fail after a change of method, rewrite the run: overlapcore reproduce --store."""

from dataclasses import replace

import pandas as pd
import pytest

from overlapcore.io.loading import load_source
from overlapcore.papers import tables
from overlapcore.papers.claims import CLAIMS, verdicts
from overlapcore.papers.protocol import plan_jobs
from overlapcore.papers.store import Run
from overlapcore.paths import APP_ROOT


@pytest.fixture(scope="module")
def run():
    return Run.load()


def test_the_stored_run_is_the_whole_protocol(run):
    jobs = plan_jobs("full", run.record.seed)
    assert (run.record.mode, run.record.jobs, run.record.skipped) == ("full", len(jobs), ())
    planned = {(job.experiment, job.source.name) for job in jobs}
    assert set(zip(run.scores["experiment"], run.scores["dataset"], strict=True)) == planned
    # A t has no value where separating changed no fold's score.
    assert tables.cells(run.scores).query("metric != 'abs_t_vs_plain'")["defaults"].notna().all()


@pytest.mark.parametrize(
    ("experiment", "dataset", "fewer"),
    [
        ("overlap", "sonar", {}),
        ("schemes", "ionosphere", {}),
        ("schemes-matched", "glass", {"learners": ["nb"]}),
        ("schemes-tuned", "sonar", {"learners": ["nb"]}),
        ("imbalance", "sonar", {"learners": ["svm"], "repeats": 1}),
        ("hyperplanes", "gaussians", {}),
        ("hyperplanes-wide", "gaussians", {}),
        ("sce-svm", "haberman", {"methods": ["sce-svm", "smote", "cluster-centroids"]}),
    ],
)
def test_recomputed_cells_agree_with_the_stored_run(run, experiment, dataset, fewer):
    jobs = plan_jobs("full", run.record.seed, [experiment])
    job = next(job for job in jobs if job.source.name == dataset)
    work = replace(job.work, spec=job.work.spec.replace(**fewer)) if fewer else job.work
    fresh = pd.DataFrame(work.scores(load_source(job.source)))

    stored = run.scores[
        (run.scores["experiment"] == experiment) & (run.scores["dataset"] == dataset)
    ]
    both = fresh.merge(stored, "left", list(fresh.columns.drop("value")), suffixes=("", "_stored"))
    assert (both["value"].isna() == both["value_stored"].isna()).mean() > 0.97
    means = both.dropna().groupby(["method", "learner", "metric"])[["value", "value_stored"]].mean()
    # Another BLAS may move a row or two across a boundary; a change of method moves more cells.
    gaps = (means["value"] - means["value_stored"]).abs()
    assert gaps.max(skipna=False) < 0.02
    assert gaps.median() < 0.003


def test_one_data_set_is_too_few_for_any_verdict(run):
    assert verdicts(run.scores[run.scores["dataset"] == "pima"]).empty


def test_the_manual_gives_the_stored_verdicts_and_their_rules(run):
    manual = " ".join((APP_ROOT / "docs" / "papers.md").read_text(encoding="utf-8").split())
    for number, rows in verdicts(run.scores).groupby("claim"):
        first, *others = rows.itertuples()
        also = "; ".join(f"{tables.SETTINGS[row.setting]}: {row.verdict}" for row in others)
        assert f"| {number} | {first.text} | **{first.verdict}** | {also or '–'} |" in manual
        assert CLAIMS[number].rule in manual


def test_a_run_from_before_the_wide_kernel_opens_with_its_own_verdicts(run, tmp_path):
    Run(run.record, run.scores.query("experiment != 'hyperplanes-wide'")).save(tmp_path)
    earlier, now = verdicts(Run.load(tmp_path).scores), verdicts(run.scores)
    assert now.query("setting == 'wide'")["claim"].tolist() == [5, 6]
    assert earlier.equals(now.query("setting != 'wide'").reset_index(drop=True))
