import gc
import re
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
from overlapcore.dashboard.core.state.own_data import PAINTED, OwnTable, painted_dataset
from overlapcore.dashboard.core.state.store import STORE
from overlapcore.dashboard.data import drafts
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
        assert run.app.main.markdown[1].value.startswith("Both overlap and imbalance")
        assert readouts(run)["Imbalance"] == "2.8:1"


def plain(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")


def test_the_answer_is_the_reports_verdict_and_next_step_in_brief_and_then_in_full(page):
    run = diagnosed(page("data", data="haberman"))
    report = run.download("Download report")[1]
    _, brief, first_step, verdict, step = (plain(each.value) for each in run.app.main.markdown[:5])
    assert re.findall("<p>(.*?)</p>", report.partition("</h1>")[2])[1:3] == [verdict, step]
    assert brief == re.sub(r" \(95% interval .*?\)", "", verdict) != verdict
    assert step.startswith(f"{first_step} ")


@pytest.mark.parametrize(
    ("chosen", "fitted"),
    [
        ({"C": 10, "data.sample": 150}, "(a miss costs 2.78, seed 0), given all"),  # 225 ÷ 81
        ({"cost": 4}, "(a miss costs 4, seed 0)"),
        ({"budget": 40}, "(a budget of 40 rows, seed 0)"),
    ],
)
def test_predict_starts_on_the_answers_best_model(page, chosen, fitted):
    run = diagnosed(page("data", data="haberman", **chosen)).go_to("4 Predict")
    assert fitted in next(plain(e.value) for e in run.app.markdown if "Predicts with" in e.value)
    assert [each.label for each in run.app.file_uploader] == ["New rows to predict"]


@pytest.mark.parametrize(
    ("tab", "content"),
    [
        ("features", "A separation of 100%"),
        ("rows", "the positive class is “died”"),
        ("predict", "Predicts with"),
        ("more", "may not be redistributed"),
    ],
)
def test_a_stored_link_to_a_former_tab_opens_its_content(page, tab, content):
    app = diagnosed(page("data", data="haberman", **{"data-tab": tab})).app
    assert any(content in plain(each.value) for each in (*app.markdown, *app.caption))
    assert not app.warning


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
    run.upload("long.csv", content.encode())
    assert "example" not in [button.key for button in run.app.button], "it would drop the file"
    roles, classes, _ = (each.value for each in run.app.dataframe)
    assert len(roles["column"][0]) < 24
    assert classes["class"].str.extract("(north|south)")[0].tolist() == ["north", "south"]
    assert classes["call it"].tolist() == [north, south]


def test_an_unclear_file_is_mended_with_a_control_and_only_then_used(page, held_jobs):
    run = page("data", data="haberman")
    run.upload("odd.csv", f"x;label\n{ROWS}".encode())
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
    run.go_to("2 Columns")
    assert control(run, "Decimal mark").value == ","


def test_forgetting_frees_the_table_and_its_jobs(page, held_jobs):
    run = page("data", method="plain")
    content = f"x;label\n{ROWS}".replace(".234", ".5").encode()
    run.upload("own.csv", content)
    press(run, "Use this data")
    run.upload("new.csv", b"x\n1.5\n2.5\n", "4 Predict")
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
    run.upload("old.csv", content)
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
    assert "alone gives the label away" in run.app.main.markdown[1].value
    (name, honest), flattered = list(readouts(run).items())[:2]
    assert f"the {name.lower()} is {honest}" in plain(run.app.main.markdown[1].value)
    assert flattered == ("Error with 'flag'", "0.0%")
    assert ". " not in plain(run.app.main.markdown[1].value)
    assert "alone gives the label away" in run.go_to("4 Predict").app.warning[0].value


@pytest.mark.parametrize("method", [{}, {"method": "plain", "learner": "logistic"}])
def test_predict_leaves_a_give_away_out_until_it_is_vouched_for(page, method):
    y = np.arange(300) % 2
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": 100 * y, "label": y})
    run = diagnosed(page("data", load_dataset(table, label="label"), **method))

    def expected_recall():
        press(run, "Predict 2 rows")
        notes = " ".join(plain(each.value) for each in diagnosed(run).app.markdown)
        return int(re.search(r"Expect a recall of (\d+)%", notes)[1])

    run.upload("new.csv", b"x\n0.1\n0.9\n", "4 Predict")
    assert expected_recall() == pytest.approx(69, abs=10)  # Unit Gaussians, 1 apart: Φ(0.5).
    run.app.main.toggle[0].set_value(True).run()
    assert "paid" in run.app.error[0].value
    run.upload("new.csv", b"x,paid\n0.1,0\n0.9,100\n", "4 Predict")
    assert expected_recall() == 100
    assert "too good" in run.app.warning[0].value


def test_one_button_leaves_out_a_files_give_away(page):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=80), "label": [0, 1] * 40})
    content = table.assign(paid=100 * table["label"]).to_csv(index=False).encode()
    run = diagnosed(page("data", data="haberman").upload("own.csv", content).go_to("3 Answer"))
    next(each for each in run.app.button if each.label.startswith("Leave out")).click().run()
    assert list(run.session.table().data.X) == ["x"]
    assert diagnosed(run).app.main.markdown[1].value.startswith("No signal found")


@pytest.fixture
def oversampled():
    X, y = np.random.default_rng(0).normal(size=(220, 4)), np.arange(220) < 20
    X, y = SMOTE(random_state=0).fit_resample(X, y)
    return load_dataset(pd.DataFrame(X).add_prefix("x").assign(label=y))


def test_made_rows_are_not_counted_even_before_the_diagnosis(page, oversampled, held_jobs):
    run = page("data", oversampled)
    assert "180 rows made by oversampling" in run.app.warning[0].value
    assert run.scene("diagnosis")["readouts"][0]["value"] == "10.0:1"


@pytest.mark.parametrize(("plain_folds", "rows"), [(0, "220 rows that"), (1, "400 rows.")])
def test_predict_counts_only_the_rows_that_it_fits_on(page, oversampled, plain_folds, rows):
    query = {"data-tab": "predict", "method": "plain", "plain-folds": plain_folds}
    shown = " ".join(plain(each.value) for each in page("data", oversampled, **query).app.markdown)
    assert f"given all {rows}" in shown


def test_the_teaching_pages_get_no_made_rows(page, oversampled):
    run = page("overlap", oversampled)
    assert selected_data.dataset(run.session.snapshot()).counts == {"False": 200, "True": 20}
    assert any("180 were made by" in each.value for each in run.app.sidebar.markdown)


KINDS = (
    "size,floor,kind\n" + "".join(f"{n}.5,{n % 2},{'abc'[n % 3]}\n" for n in range(30))
).encode()


def titles(run):
    return [table.title for table in run.session.visitor.tables()]


def test_going_on_from_the_columns_uses_the_file(page, held_jobs):
    run = page("data", data="haberman").upload("flats.csv", KINDS).go_to("3 Answer")
    assert run.scene("diagnosis")["data"][0]["x"] == [10, 10, 10]


def test_a_file_that_cannot_be_read_keeps_the_columns_open(page, held_jobs):
    run = page("data", data="haberman").upload("one.csv", b"x,y\n1,a\n2,a\n").go_to("3 Answer")
    assert run.app.error and not run.plots
    assert run.app.segmented_control[0].value == "2 Columns"


def test_a_file_is_listed_once_for_each_label_and_old_addresses_still_open(page, held_jobs):
    run = page("data").upload("flats.csv", KINDS)
    press(run, "Use this data")
    first = dict(run.session.link.chosen)
    positive = run.session.table().data.positive
    for name, value in (("Positive class", "b"), ("Label column", "floor")):
        control(run.go_to("2 Columns"), name).select(value).run()
        press(run, "Use this data")
    assert titles(run) == ["flats.csv", "flats.csv, by floor"]
    run.session.change(first)
    assert run.session.table().data.positive == positive != "b"


@pytest.mark.parametrize(
    ("content", "difference"),
    [
        (KINDS + b"7.5,1,a\n", "31 rows"),
        (KINDS.replace(b",1,", b",0,"), "1 feature"),
        (KINDS.replace(b"29.5,1,c", b"29.5,1,a"), "9 “c”"),
        (KINDS.replace(b".5", b".25"), "another version"),
    ],
)
def test_a_second_file_of_one_name_is_called_by_what_differs(page, held_jobs, content, difference):
    run = page("data")
    for each in (KINDS, content, KINDS, content):
        press(run.upload("flats.csv", each), "Use this data")
    assert titles(run) == ["flats.csv", f"flats.csv, {difference}"]


@pytest.mark.parametrize(
    ("button", "edits", "columns"),
    [
        ("Use this data", {}, ["size", "floor"]),
        ("Use this data", {"floor": "ignore"}, ["size"]),
        ("Cancel", {"floor": "ignore"}, None),
    ],
)
def test_an_edit_that_arrives_after_a_press_does_not_undo_the_press(
    page, held_jobs, monkeypatch, button, edits, columns
):
    name = "accept" if columns else "leave"
    end_review = getattr(drafts, name)

    def then_the_editor_reports():
        monkeypatch.setattr(drafts, name, end_review)
        end_review()
        drafts.edit(lambda draft: draft.with_roles(edits))

    run = page("data").upload("earlier.csv", KINDS + b"7.5,1,a\n")
    press(run, "Use this data")
    run.upload("flats.csv", KINDS)
    monkeypatch.setattr(drafts, name, then_the_editor_reports)
    run.app.run()
    press(run, button)
    assert run.app.segmented_control[0].value == "3 Answer"
    table = run.session.table()
    assert table.title == ("flats.csv" if columns else "earlier.csv")
    assert list(table.data.X) == (columns or ["size", "floor"])


def test_one_table_can_be_removed_alone(page, held_jobs):
    run = page("data")
    who = run.session.visitor
    who.keep(OwnTable(PAINTED, "abc123", "Your painting", painted_dataset([[0, 0]], ["A"])), 0)
    for name, content in (("first.csv", KINDS), ("second.csv", KINDS + b"7.5,1,a\n")):
        press(run.upload(name, content), "Use this data")
    press(run, "Remove only Your painting")
    who.hear_from_browser({"painted-abc123": '{"version": 1, "from": "another tab"}'})
    assert who.recall("painted-abc123") is None
    press(run, "Remove only second\\.csv")
    assert titles(run) == ["first.csv"]
    assert run.session.link.example
    press(run, "Remove only first\\.csv")
    assert not who.has_data()
