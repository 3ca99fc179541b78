import time
from dataclasses import fields
from functools import partial

import pytest

from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.option_controls import LABELS, control_of
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.notices import Option, worded

REVIEW, PREDICT = {"data.draft": "1"}, {"data-tab": "predict"}


@pytest.mark.parametrize(
    ("page", "chosen", "options", "named"),
    [
        ("data", REVIEW, "label", " (“Label column”)"),
        ("data", REVIEW, "numeric category", " (“Roles”)"),
        ("data", {"data-tab": "rows"}, "ignore", " (“Roles”)"),
        ("data", {}, "ignore", " (“Roles” under “2 Columns”)"),
        ("data", PREDICT, "header cost", " (“Header line”, “Cost of a miss”)"),
        ("data", PREDICT, "time", " (“Roles” under “2 Columns”)"),
        ("data", {}, "plain_folds", " (“Plain folds, as in the papers” on the Compare page)"),
        ("compare", REVIEW, "group", " (“Roles” under “2 Columns” on the Data page)"),
        ("compare", {}, "calibrate", " (“Score”)"),
        ("ensemble", {}, "budget", " (“Rows to review” in the sidebar)"),
        ("tune", {}, "budget", " (“Rows to review” in the sidebar's “More settings”)"),
        ("compare", {"score": "cost"}, "cost", " (“Cost of a miss”)"),
        ("overlap", {}, "download", " (“Download” on the Data page)"),
        ("compare", {}, "preprocess", ""),
    ],
)
def test_a_page_names_the_control_and_where_it_is(page, chosen, options, named):
    error = InputError("Change it", *map(Option, options.split()), ".")
    assert worded(error.notice, partial(control_of, Link(page, chosen))) == f"Change it{named}."


def test_every_reading_option_has_a_control():
    assert {each.name for each in fields(ReadOptions)} <= set(LABELS)


def refuse(*_, **__):
    raise InputError("Set it", Option("cost"), ".")


def test_a_failed_job_names_the_control(page, monkeypatch):
    monkeypatch.setattr("overlapcore.dashboard.compare.controls.run_experiment", refuse)
    app = page("compare", data="haberman", methods="plain").app
    while any(job.active for job in JOBS.of(app.session_state["session"].visitor.id)):
        time.sleep(0.05)
    errors = [each.value.replace("\\", "") for each in app.run().error]
    assert errors == ["Set it (“Cost of a miss” in the sidebar's “More settings”)."]


def test_a_live_plot_and_a_click_name_the_control(page, monkeypatch):
    app = page("overlap").app
    channel, named = app.session_state["channel"], "Set it (“Cost of a miss” on the Compare page)."
    with monkeypatch.context() as patch:
        patch.setattr("overlapcore.dashboard.overlap.scene.dataset", refuse)
        assert named in channel.reply(1)
    channel.handlers["plot"] = refuse
    channel.handle({"plot": "plot"})
    assert [each.value.replace("\\", "") for each in app.run().toast] == [named]
