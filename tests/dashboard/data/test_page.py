import gc
import time
import weakref
from unittest.mock import Mock
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from streamlit.runtime.uploaded_file_manager import DeletedFile

from overlapcore.dashboard.core import internals
from overlapcore.dashboard.core.controls.files import file_control
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.store import STORE
from overlapcore.dashboard.data.diagnosis import TAB
from overlapcore.io.loading import load_dataset

ROWS = "".join(f"{n}.234;{'ab'[n % 4 == 0]}\n" for n in range(1, 21))


@pytest.fixture
def held_jobs(monkeypatch):
    """Jobs wait for ever, and then are gone."""
    monkeypatch.setattr(JOBS, "_dispatch", lambda: None)
    monkeypatch.setattr(JOBS, "_active", [])


def press(run, label):
    next(button for button in run.app.button if button.label == label).click().run()
    assert not run.app.exception


def control(run, label):
    return next(box for box in run.app.selectbox if box.label == label)


def diagnosed(run):
    while any(job.active for job in JOBS.of(run.session.visitor.id)):
        time.sleep(0.05)
    assert not run.app.run().exception
    return run


def readouts(run):
    return {each["label"]: each["value"] for each in run.scene("diagnosis")["readouts"]}


def test_every_tab_opens_under_the_diagnosis(page):
    run = diagnosed(page("data", data="haberman"))
    for tab in TAB.options:
        run.session.change({TAB.key: tab})
        assert not run.app.run().exception
        assert run.channel.used()[TAB.key] == tab
        assert [error.value for error in run.app.error] == []
        assert next(iter(readouts(run))) == "Remaining error"
        assert run.scene("diagnosis")["caption"].startswith("Both overlap and imbalance")
        assert readouts(run)["Imbalance"] == "2.8:1"


def test_a_button_opens_the_predict_tab_with_the_best_models_threshold(page):
    run = diagnosed(page("data", data="haberman", budget="20"))
    press(run, "Predict with the model that reached 35.8%")
    said = next(each.value for each in run.app.markdown if "Predicts with" in each.value)
    # 225 rows against 81.
    assert "(a miss costs 2.78, seed 0)" in said.replace("\\", "").replace("\u2060", "")


def test_the_counts_come_first_and_a_cancelled_diagnosis_waits_to_be_asked(page, held_jobs):
    run = page("data", data="haberman")
    assert run.scene("diagnosis")["data"][0]["x"] == [81, 225]
    assert run.app.get("progress")
    press(run, "Cancel")
    assert not run.app.run().get("progress")
    press(run, "Diagnose")
    assert run.app.get("progress")


def test_long_names_stay_apart_in_the_editors(page, held_jobs):
    north, south = (
        f"Customers of the {side} region who pay by post" for side in ("north", "south")
    )
    content = f"{'x' * 90};label\n" + ROWS.replace(".234", "").replace("a", north).replace(
        "b\n", f"{south}\n"
    )
    run = page("data")
    run.app.file_uploader[0].upload("long.csv", content.encode()).run()
    assert "example" not in [button.key for button in run.app.button], "it would drop the file"
    _, roles, classes = (each.value for each in run.app.dataframe)
    assert len(roles["column"][0]) < 24
    assert classes["class"].str.extract("(north|south)")[0].tolist() == ["north", "south"]
    assert classes["call it"].tolist() == [north, south]


def test_an_unclear_file_is_mended_with_a_control_and_only_then_used(page, held_jobs):
    run = page("data", data="haberman")
    run.app.file_uploader[0].upload("odd.csv", f"x;label\n{ROWS}".encode()).run()
    assert "could be" in run.app.error[0].value
    assert "--" not in run.app.error[0].value.replace("\\", "").replace("\u2060", "")
    control(run, "Decimal mark").select(",").run()
    control(run, "Positive class").select("a").run()
    assert control(run, "Data set").value == "haberman"
    press(run, "Use this data")
    stored = STORE.of(run.session.visitor.id)
    own = stored["uploaded-" + run.session.link.chosen["table"]].data
    assert (own.X["x"][0], own.positive) == (1234, "a")
    assert readouts(run)["Imbalance"] == "3.0:1"
    press(run, "Change how it is read")
    assert control(run, "Decimal mark").value == ","


def test_forgetting_frees_the_table_and_its_jobs(page, held_jobs):
    run = page("data", **{"data-tab": "predict"})
    content = f"x;label\n{ROWS}".replace(".234", ".5").encode()
    run.app.file_uploader[0].upload("own.csv", content).run()
    press(run, "Use this data")
    run.app.file_uploader[1].upload("new.csv", b"x\n1.5\n2.5\n").run()
    press(run, "Predict 2 rows")
    visitor = run.session.visitor.id
    name = "uploaded-" + run.session.link.chosen["table"]
    cells = weakref.ref(STORE.get(visitor, name).data.original)
    assert JOBS.of(visitor)
    press(run, "Yes, forget them")
    gc.collect()
    assert cells() is None
    assert not JOBS.of(visitor)
    assert not run.plots


def test_a_guessed_encoding_is_named_beside_the_preview(page, held_jobs):
    run = page("data")
    content = ("x;catégorie\n" + ROWS.replace(".234", "")).encode("cp1252")
    run.app.file_uploader[0].upload("old.csv", content).run()
    assert "1252" in run.app.info[0].value
    control(run, "Encoding").select("cp1251").run()
    assert control(run, "Label column").value == "catйgorie"


def test_an_absent_set_is_downloaded_only_on_request(page, held_jobs, tmp_path, monkeypatch):
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path / "sets"))
    rows = pd.Series(range(862)).map(lambda n: f"{1 if n < 307 else -1} 1:{n} 2:{n % 9}\n")
    answers = iter([URLError("no route"), None])

    def fetch(*args, **kwargs):
        if error := next(answers):
            raise error
        return rows.sum().encode()

    monkeypatch.setattr("overlapcore.io.catalogue._fetch", fetch)
    # The made-up rows must not outlive this test in the server's cache.
    monkeypatch.setattr(
        "overlapcore.dashboard.core.state.selected_data._load", selected_data._load.__wrapped__
    )
    run = page("data", data="fourclass")
    assert not run.plots
    press(run, "Download")
    assert "no route" in run.app.error[0].value
    press(run, "Download")
    assert run.scene("diagnosis")["data"][0]["x"] == [555, 307]


@pytest.mark.parametrize(
    ("chosen", "stated", "overlapping"),
    [
        ({}, "suggested widths", False),
        ({"width": "0.5"}, "ν 0.1, width 0.5.", True),
        ({"data.scope": "1", "data.width.1": "0.6"}, "widths 0.5 and 0.6.", True),
    ],
)
def test_the_widths_are_suggested_unless_the_visitor_chose_them(page, chosen, stated, overlapping):
    run = page("data", data="clusters", overlap="0", ratio="3", **chosen, **{"data-tab": "classes"})
    texts = (each.value.replace("\\", "") for each in diagnosed(run).app.markdown)
    [sentence] = (text for text in texts if "in the overlap region" in text)
    assert stated in sentence
    assert sentence.startswith("0.0%") != overlapping


def test_a_file_that_was_handed_over_already_is_not_read_again(monkeypatch):
    received, shown = [], {}
    monkeypatch.setattr("streamlit.session_state", {"File-0": DeletedFile("id")})
    monkeypatch.setattr("streamlit.file_uploader", lambda _, **options: shown.update(options))
    monkeypatch.setattr(internals, "get_script_run_ctx", Mock())
    file_control("File", "", lambda *file: received.append(file))
    shown["on_change"]()
    assert received == []


def test_a_give_away_is_named_above_the_figures(page):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=80), "label": [0, 1] * 40})
    run = diagnosed(page("data", load_dataset(table.assign(flag=table["label"]), label="label")))
    assert "alone gives the label away" in run.app.warning[0].value
    assert run.scene("diagnosis")["caption"].startswith("Next step")


@pytest.fixture
def oversampled():
    X, y = np.random.default_rng(0).normal(size=(220, 4)), np.arange(220) < 20
    X, y = SMOTE(random_state=0).fit_resample(X, y)
    return load_dataset(pd.DataFrame(X).add_prefix("x").assign(label=y))


def test_made_rows_are_not_counted_even_before_the_diagnosis(page, oversampled, held_jobs):
    run = page("data", oversampled)
    assert "180 rows made by oversampling" in run.app.warning[0].value
    assert run.scene("diagnosis")["readouts"][0]["value"] == "10.0:1"


def test_the_teaching_pages_get_no_made_rows(page, oversampled):
    run = page("overlap", oversampled)
    assert selected_data.dataset(run.session.snapshot()).counts == {"False": 200, "True": 20}
    assert any("180 were made by" in each.value for each in run.app.sidebar.markdown)
