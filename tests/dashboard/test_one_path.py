"""The same table gives the same folds, scores and notices by every way in."""

import time
from contextlib import nullcontext
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from overlapcore import compare, load_dataset
from overlapcore.cli import main
from overlapcore.dashboard.core.page import for_page
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.experiments import ExperimentSpec, run_experiment
from overlapcore.io.writing import to_csv
from overlapcore.notices import as_flag, worded

METHODS, ROWS = ["plain", "separating", "sce-svm"], 150
FOLD = ["repeat", "fold", "row"]


def quirky_table(kind):
    """A table, its reading options, and each row's key that no two folds may share."""
    rng = np.random.default_rng(0)
    key = np.arange(ROWS) // 3 if kind in ("groups", "duplicates") else np.arange(ROWS)
    key = rng.permutation(key)
    label = np.where(key % 3 == 0, "rare", "common")
    if kind == "three classes":
        label = np.array(["a", "b", "c"])[key % 3]
    elif kind == "a tiny class":
        label = np.where(key < 3, "rare", "common")
    values = rng.normal(size=(ROWS, 3))[key] + (label == max(label))[:, None]
    if kind != "duplicates":
        values += rng.normal(0, 0.05, values.shape)
    table = pd.DataFrame(values.round(4), columns=["u", "v", "w"])
    options = {"label": "label"}
    if kind == "gaps":
        table = table.mask(rng.random(table.shape) < 0.1)
        table.loc[0, "u"] = 9999
    elif kind == "groups":
        table["patient_id"] = [f"P{each}" for each in key]
    elif kind == "time":
        table["day"], options["time"] = (
            pd.Timestamp("2024-01-01") + pd.to_timedelta(key, "D"),
            "day",
        )
    elif kind == "three classes":
        options["positive"] = "c"
    return table.assign(label=label), options, key


def on_the_page(page, data):
    query = {"methods": ",".join(METHODS), "learners": "nb", "folds": 4, "cost": 2}
    run = page("compare", data, **query)
    if not JOBS.of(run.session.visitor.id):  # A quick run starts by itself.
        run.press("Run")
    visitor = run.session.visitor.id
    while any(job.active for job in JOBS.of(visitor)):
        time.sleep(0.01)
    run.app.run()
    shown = " ".join(each.value for each in [*run.app.markdown, *run.app.caption])
    return JOBS.of(visitor)[-1].result, shown


def as_written(table):
    """Through a CSV file, as the command gives it, and in one order."""
    read = pd.read_csv(BytesIO(to_csv(table)))
    return read.sort_values(list(read)[:6], ignore_index=True)


@pytest.mark.parametrize(
    "kind", ["groups", "time", "duplicates", "three classes", "a tiny class", "gaps"]
)
def test_the_library_a_spec_the_command_and_the_page_agree(
    kind, page, tmp_path, monkeypatch, capsys
):
    table, options, key = quirky_table(kind)
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv", index=False)
    data = load_dataset("table.csv", **options)

    methods = [("plain", "nb"), ("separating", "nb"), "sce-svm"]
    library = compare(methods, data, cv=4, cost=2)
    from_arrays = compare(methods, data.X, data.y, cv=4, cost=2)
    spec = ExperimentSpec(source=data.source, methods=METHODS, learners=["nb"], folds=4, cost=2)
    from_spec = run_experiment(ExperimentSpec.from_json(spec.to_json()))
    from_page, shown = on_the_page(page, data)
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: nullcontext())
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    flags += ["--methods", ",".join(METHODS), "--learners", "nb", "--folds", "4", "--cost", "2"]
    assert main(["compare", "table.csv", *flags, "--out", "s.csv", "--predictions", "p.csv"]) == 0
    printed = capsys.readouterr()

    scores, predictions = as_written(library.scores), as_written(library.predictions())
    assert scores["value"].notna().mean() > 0.9
    for other in (from_arrays, from_spec, from_page):
        pd.testing.assert_frame_equal(as_written(other.scores), scores)
        pd.testing.assert_frame_equal(as_written(other.predictions()), predictions)
        assert other.protocol == library.protocol
        assert {*other.notes, *data.notices} == {*library.notes, *data.notices}
    pd.testing.assert_frame_equal(as_written(pd.read_csv("s.csv")), scores)
    pd.testing.assert_frame_equal(as_written(pd.read_csv("p.csv")), predictions)
    assert library.protocol in " ".join(printed.out.split())
    for notice in (*data.notices, *library.notes):
        assert f"note: {worded(notice, as_flag)}" in printed.err
    for notice in (library.protocol, *library.notes):
        assert for_page(notice) in shown

    tested = predictions[FOLD].drop_duplicates()
    keys_by_fold = pd.Series(key[tested["row"] - 1]).groupby(tested["fold"].to_numpy())
    assert keys_by_fold.nunique().sum() == len(set(key[tested["row"] - 1]))
    assert keys_by_fold.ngroups == (3 if kind == "a tiny class" else 4)
    if kind == "time":
        assert keys_by_fold.min().tolist() == [30, 60, 90, 120]
