"""No rejected file or mistaken click costs earlier work."""

import time

import pytest

from overlapcore.dashboard.core.state.jobs import JOBS

GOOD = "size,floor,kind\n" + "".join(f"{n * 1.5},{n % 2},{'abc'[n % 3]}\n" for n in range(30))
WRONG = {
    "empty": b"",
    "a picture": b"\x89PNG\r\n\x1a\n" + bytes(50),
    "another table": b"x,label\n1,a\n2,b\n3,a\n4,b\n",
}


def label(run):
    return next(box for box in run.app.selectbox if box.label == "Label column")


def buttons(run):
    return [button.label.replace("\\", "") for button in run.app.button]


@pytest.fixture
def edited(page):
    run = page("data", data="haberman")
    run.upload("good.csv", GOOD.encode())
    assert label(run).value == "kind"
    label(run).select("floor").run()
    return run


@pytest.mark.parametrize("wrong", WRONG)
def test_a_wrong_file_during_a_review_leaves_the_edits(edited, wrong):
    for _ in range(2):
        edited.upload("wrong.csv", WRONG[wrong])
    edited.press("Go back to good\\.csv")
    assert label(edited).value == "floor"


def test_cancel_keeps_a_review_only_if_it_holds_choices(edited):
    edited.press("Cancel")
    edited.press("Go back to good\\.csv")
    assert label(edited).value == "floor"
    edited.press("Use this data")
    edited.go_to("2 Columns")
    edited.press("Cancel")
    assert "Go back to good.csv" not in buttons(edited)


def test_a_review_that_was_set_aside_can_be_discarded(edited):
    edited.press("Cancel")
    assert "Go back to good.csv" in buttons(edited)
    edited.press("Discard it")
    assert "Go back to good.csv" not in buttons(edited)
    assert not edited.session.visitor.has_data()


@pytest.mark.parametrize("wrong", WRONG)
def test_a_wrong_file_to_predict_leaves_the_good_one_and_its_predictions(edited, wrong):
    edited.press("Use this data")
    edited.session.change({"data-tab": "predict", "method": "plain", "learner": "nb"})
    edited.upload("new.csv", b"size,kind\n1,a\n9,b\n", "4 Predict")
    edited.press("Predict 2 rows")
    while any(job.active for job in JOBS.of(edited.session.visitor.id)):
        time.sleep(0.05)
    edited.app.run()
    predictions = edited.download("Download predictions")

    edited.upload("wrong.csv", WRONG[wrong], "4 Predict")
    texts = [each.value for each in edited.app.main if each.type in ("error", "markdown")]
    order = [
        next(at for at, text in enumerate(texts) if text.startswith(start))
        for start in ("**wrong\\.csv cannot be used.**", "**Predicted for new\\.csv")
    ]
    assert order == sorted(order)
    assert edited.download("Download predictions") == predictions
    edited.press("Keep new\\.csv, which is still in use below")
    assert not edited.app.error
    assert predictions[0] == "new-predictions.csv"
