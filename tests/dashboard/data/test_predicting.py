import time

from streamlit.testing.v1 import AppTest

from overlapcore.dashboard.core.controls.fit_settings import predict_query
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.core.state.spec_fields import fit_settings
from overlapcore.experiments import ExperimentSpec
from overlapcore.io.loading import load_dataset
from overlapcore.io.writing import to_csv


def test_rows_to_review_counts_the_rows_of_the_file_to_predict(page):
    chosen = {"data-tab": "predict", "method": "plain", "learner": "logistic", "budget": 12}
    run = page("data", data="sonar", **chosen)
    run.upload("new.csv", to_csv(load_dataset("sonar").X[::4]), "4 Predict")
    run.press("Predict 52 rows")
    while any(job.active for job in JOBS.of(run.session.visitor.id)):
        time.sleep(0.05)
    assert any("is predicted for 12 of 52 rows" in each.value for each in run.app.run().caption)


def test_the_link_from_a_comparison_fits_what_was_compared(page, monkeypatch):
    monkeypatch.setattr(JOBS, "_dispatch", lambda: None)  # The job need not run.
    data = load_dataset("wine")
    chosen = {"data": "wine", "weighted-schemes": "1", "nu": "0.3", "C": "10", "cost": "4"}
    link = Link("compare", chosen | {"data.sample": "120"})
    settings = fit_settings(Snapshot(link), data, data.one_against_rest())
    compared = ExperimentSpec(methods=["merging", "sce-svm"], learners=["rbf-svm"], **settings)
    query = link.chosen | predict_query(compared, compared.contenders[0])

    run = page("data", **query)
    said = next(each.value for each in run.app.markdown if "Predicts with" in each.value)
    assert "class weights, ν 0.3, width 0.5, C 10" in said.replace("\\", "").replace("\u2060", "")
    in_cents = data.X[:3].assign(alcohol=data.X["alcohol"][:3] * 100)
    run.upload("new.csv", to_csv(in_cents), "4 Predict")
    assert "alcohol" in run.app.warning[0].value
    next(each for each in run.app.button if each.label == "Predict 3 rows").click().run()
    (job,) = (e for e in JOBS.of(run.session.visitor.id) if e.kind == "predict")
    JOBS.cancel(job)
    alone = compared.replace(methods=["merging"], add_baselines=False, calibrate=True)
    assert job.request[0] == alone
    assert (alone.cost, alone.sample, alone.against_rest) == (4, 120, data.positive)


def test_a_fit_that_ends_while_its_progress_is_drawn_does_not_break_the_page():
    def script():
        from overlapcore.dashboard.core.controls.progress import status
        from overlapcore.dashboard.core.state.jobs import Job, State

        # Like predictions, this result has no progress.
        status(Job("visitor", "predict", None, None, state=State.RUNNING, result=object()))

    app = AppTest.from_function(script).run(timeout=60)
    assert not app.exception
    assert [button.label for button in app.button] == ["Cancel"]
