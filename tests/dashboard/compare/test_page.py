import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from uuid import uuid4

import pandas as pd
import plotly.graph_objects as go
import pytest

from overlapcore.cli import main
from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.core.jobs import JOBS
from overlapcore.dashboard.papers.stored import query_for
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_dataset

QUICK = {"learners": "nb", "folds": 3}


class Threads(ThreadPoolExecutor):
    """In place of worker processes, which cost seconds to start."""

    def alive(self):
        return False

    def kill(self):
        self.shutdown()


@pytest.fixture
def compare(page, monkeypatch):
    """Opens the page as a new visitor. The browser's part, giving a secret, is done here."""
    monkeypatch.setattr(JOBS, "_make_workers", lambda: Threads(1))

    def visit(own=None, **query):
        run = page("compare", own, **query)
        run.secret = run.app.session_state["visitor-secret"] = uuid4().hex
        return finish(run)

    return visit


def finish(run, kind="comparison"):
    run.app.run()
    run.job = JOBS.find((run.secret, kind))
    while run.job and run.job.active:
        time.sleep(0.01)
    run.app.run()
    assert not run.app.exception
    return run


def press(run, label, kind="comparison"):
    next(button for button in run.app.button if button.label.startswith(label)).click()
    return finish(run, kind)


def text(run):
    elements = [*run.app.markdown, *run.app.caption, *run.app.error]
    return " ".join(each.value for each in elements).replace("\\", "").replace("\u2060", "")


def test_the_page_and_the_command_give_the_same_numbers(compare, tmp_path, monkeypatch):
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: nullcontext())
    options = {"methods": "plain,separating,sce-svm", "ratios": "2,10", "seed": 3} | QUICK
    run = compare(data="haberman", **options)
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert main(["compare", "haberman", *flags, f"--out={tmp_path / 's.csv'}"]) == 0
    printed = pd.read_csv(tmp_path / "s.csv")
    pd.testing.assert_frame_equal(run.job.result.scores, printed)
    means = printed.query("metric == 'macro_f1' and ratio == 10").groupby("method")["value"].mean()
    shown = run.app.dataframe[0].value["Score"]
    assert shown.tolist() == pytest.approx(sorted(means, reverse=True))
    scene = run.scene("compare")
    assert f"({means.max():.3f})" in scene["caption"]
    assert "thinning the majority" in scene["readouts"][-1]["detail"]


def test_results_keep_their_own_settings_when_a_control_moves(compare):
    run = compare(data="haberman", **QUICK)
    first = run.job
    run.app.number_input(key="setting-seed").set_value(4)
    assert finish(run).job is first
    assert "Results for haberman · 3 folds · seed 0" in text(run)
    assert "for other settings" in text(run)
    assert "Results for haberman · 3 folds · seed 4" in text(press(run, "Run"))
    assert "for other settings" not in text(run)


def test_an_impossible_ratio_is_explained_and_the_results_stay(compare):
    run = compare(data="haberman", **QUICK)
    run.app.multiselect(key="setting-ratios").set_value(["500", "lots"])
    assert "cannot reach 500:1" in text(press(run, "Run"))
    assert "At 2.8:1" in run.scene("compare")["caption"]


def test_every_tab_draws_and_the_script_runs_with_awkward_names(
    compare, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    name, label, ill = "it's {x}.csv", 'a"""\\b', "<b>'); print(1/0) #"
    table = load_dataset("glass")
    table.X.assign(**{label: table.y.replace("7", ill)}).to_csv(name, index=False)
    run = compare(load_dataset(name, label), methods="plain,separating,sce-svm", **QUICK)
    assert run.job.result.classes == (ill, f"not {ill}")
    assert "print" not in run.app.session_state["link"].query
    for tab, key in (("classes", "confusion"), ("curves", "curves"), ("regions", "regions")):
        run.app.session_state["link"].chosen["compare-tab"] = tab
        for scene in (finish(run).scene(key), run.scene("compare")):
            assert "<b>" not in str(go.Figure(scene["data"], scene["layout"]).to_dict())
    run.app.session_state["link"].chosen["compare-tab"] = "downloads"
    exec(finish(run).app.code[1].value, {})
    assert run.scene("compare")["caption"] in capsys.readouterr().out


def test_the_map_says_that_its_best_cell_is_optimistic(compare):
    run = compare(data="haberman", learners="nb", folds=2, map="sce-svm.built-in")
    run.app.session_state["link"].chosen["compare-tab"] = "map"
    scene = press(finish(run), "Compute the map", "map").scene("map")
    (heatmap,) = go.Figure(scene["data"], scene["layout"]).data
    assert f"({max(map(max, heatmap.z)):.3f}) at C = " in scene["caption"]
    assert "optimistic" in scene["caption"]


def test_a_long_run_is_announced_with_the_offer_of_a_labelled_sample(compare, monkeypatch):
    monkeypatch.setattr(controls, "cpu_count", lambda: 1)
    run = compare(rows=50_000, learners="rbf-svm", methods="plain", folds=20)
    assert run.job is None
    assert "A run will take about" in text(run)
    monkeypatch.setattr(controls, "_SAMPLES", (200,))
    press(finish(run), "Run on a stratified sample of 200 rows")
    assert "Results for a stratified sample of 200 rows of gaussians" in text(run)
    assert len(run.job.result.y) == 200


def test_a_link_made_from_a_spec_opens_that_spec(compare):
    data = load_dataset("glass")
    spec = ExperimentSpec(
        source=data.source,
        **{"methods": ["separating"], "learners": ["nb"], "kept": [0.4, 0.8], "folds": 2},
        **{"nu": 0.885, "against_rest": "2", "one_against_all": True, "voting": "paper"},
    )
    assert compare(**query_for(spec, data.classes)).job.result.spec == spec
