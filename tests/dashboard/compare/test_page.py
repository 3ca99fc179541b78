import io
import re
import shlex
import time
from contextlib import nullcontext
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.metrics import precision_score, recall_score

from overlapcore import compare_many
from overlapcore.cli import main
from overlapcore.dashboard.compare import controls
from overlapcore.dashboard.core.controls import runs
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.model_settings import COMPARED_METHODS
from overlapcore.dashboard.papers.stored import query_for
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import load_dataset
from overlapcore.reports.results_view import ResultsView

QUICK = {"methods": "plain,class-weights,separating", "learners": "nb", "folds": 3}


@pytest.fixture
def compare(page):
    """Opens the page as a new visitor, and waits for any run that starts."""

    def visit(own=None, **query):
        return finish(page("compare", own, **query))

    return visit


def finish(run):
    """Sets `job` to the visitor's job that the page looked at last."""
    run.app.run()
    visitor = run.session.visitor.id
    while any(job.active for job in JOBS.of(visitor)):
        time.sleep(0.01)
    run.app.run()
    run.job = next(reversed(JOBS.of(visitor)), None)
    assert not run.app.exception
    return run


def press(run, label):
    next(button for button in run.app.button if button.label.startswith(label)).click()
    return finish(run)


def open_tab(run, tab):
    run.session.change({"compare-tab": tab})
    return finish(run)


def text(run):
    elements = [*run.app.markdown, *run.app.caption, *run.app.error]
    return " ".join(each.value for each in elements).replace("\\", "").replace("\u2060", "")


def full_verdict(run):
    (folded,) = run.app.main.expander
    return folded.markdown[0].value.replace("\\", "").replace("\u2060", "")


def test_a_give_away_is_left_out_until_it_is_vouched_for(compare):
    y = np.arange(400) % 2
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": 100 * y, "label": y})
    run = compare(load_dataset(table, label="label"), **QUICK, score="accuracy")

    def best_score():
        return float(run.scene("compare")["readouts"][0]["value"])

    assert best_score() == pytest.approx(0.69, abs=0.06)  # Unit Gaussians, 1 apart: Φ(0.5).
    assert "no model here uses it" in run.app.warning[0].value
    run.app.main.toggle[0].set_value(True)
    finish(run)
    assert best_score() == pytest.approx(1, abs=0.01)
    assert "too good" in run.app.warning[0].value and "label away" not in text(run)


def test_the_levels_on_offer_are_those_of_the_table_without_its_give_away(compare):
    random, rare = np.random.default_rng(1), np.arange(440) < 40
    X, y = SMOTE(random_state=0).fit_resample(random.normal(size=(440, 3)), rare * 1)
    table = pd.DataFrame(X).assign(refund=y * random.uniform(10, 99, 800), label=y)
    data = load_dataset(table, label="label")
    results = compare(data, **QUICK | {"ratios": ""}).job.result
    for levels in (results.levels, runs.forecast(results.spec, data).levels):
        assert [level.ratio for level in levels] == [400 / 40]


def test_a_give_away_of_the_class_against_the_rest_is_left_out_too(compare):
    y = np.arange(300) % 3
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": y == 2, "label": y})
    asked = QUICK | {"methods": "sce-svm", "score": "accuracy"}
    run = compare(load_dataset(table, label="label"), **asked)
    assert float(run.scene("compare")["readouts"][0]["value"]) < 0.9
    assert "no model here uses it" in run.app.warning[0].value


def test_the_page_and_the_command_give_the_same_numbers(compare, tmp_path, monkeypatch):
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: nullcontext())
    options = QUICK | {"methods": "plain,separating,sce-svm", "ratios": "2,10", "seed": 3}
    run = compare(data="haberman", **options)
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert main(["compare", "haberman", *flags, f"--out={tmp_path / 's.csv'}"]) == 0
    printed = pd.read_csv(tmp_path / "s.csv")
    pd.testing.assert_frame_equal(run.job.result.scores, printed)
    at_ten = printed.query("metric == 'macro_f1' and ratio == 10")
    means = at_ten.groupby(["method", "learner"])["value"].mean()
    shown = run.app.dataframe[0].value["Score"]
    assert shown.tolist() == pytest.approx(sorted(means, reverse=True))
    scene = run.scene("compare")
    assert f" {means.max():.3f}, " in scene["caption"]
    assert "undersampling the majority" in text(run)


def test_a_result_belongs_to_its_settings_and_comes_back_with_them(compare):
    run = compare(data="haberman", **QUICK)
    first, scene = run.job, run.scene("compare")
    run.control("seed").set_value(4)
    assert finish(run).scene("compare") == compare(data="haberman", seed=4, **QUICK).scene(
        "compare"
    )
    assert run.scene("compare") != scene
    run.control("seed").set_value(0)
    assert finish(run).job is first


def test_a_long_run_is_hidden_under_other_settings_and_can_be_opened_again(compare, monkeypatch):
    monkeypatch.setattr(controls, "QUICK_SECONDS", 0)
    run = press(compare(data="haberman", **QUICK), "Run")
    scene = run.scene("compare")
    run.control("seed").set_value(4)
    assert (list(finish(run).plots), len(run.app.dataframe)) == ([], 0)
    assert "Not run yet" in text(run)
    assert press(run, "Open").scene("compare") == scene
    assert "Run" not in [each.label for each in run.app.button]


def test_an_impossible_ratio_is_explained_with_no_result_under_it(compare):
    run = compare(data="haberman", **QUICK)
    run.control("ratios").set_value(["500", "lots"])
    assert "cannot reach 500:1" in text(finish(run))
    assert run.plots == {}


@pytest.mark.parametrize("levels", [{"ratios": "3,5,8", "level": 5}, {"kept": "0.5,1"}])
def test_the_command_and_the_script_print_the_verdict_on_screen(
    compare, levels, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("overlapcore.cli.compare.open_executor", lambda *_: nullcontext())
    view = {"score": "recall", "against": "separating.nb"}
    run = compare(data="haberman", **QUICK, **levels, **view)
    shown = full_verdict(run)
    assert "Recall" in shown
    assert "Separating" in shown
    (tmp_path / "spec.json").write_text(run.job.result.spec.to_json())
    command, script = open_tab(run, "downloads").app.code[0].value, run.download("Python script")[1]
    assert main(shlex.split(command)[1:]) == 0
    exec(script, {})
    printed = capsys.readouterr().out.splitlines()
    assert [line for line in printed if line.startswith("At ")] == [shown, shown]


def test_a_missing_baseline_is_added_and_named_or_else_no_column_is_blank(compare):
    alone = QUICK | {"data": "haberman", "methods": "separating"}
    assert "baselines: Plain · Naive Bayes" in text(compare(**alone))
    run = compare(baselines=0, **alone)
    assert list(run.app.dataframe[0].value) == ["Method", "Score", "Fit (s)"]
    assert "To test a difference, add another method" in text(run)


def test_regions_with_a_handful_of_rows_get_their_counts_and_no_conclusion(compare):
    run = compare(data="sonar", ratios=10, **QUICK, **{"compare-tab": "regions"})
    inside = run.job.result.predictions().query("method == 'plain' and in_overlap")
    scene = run.scene("regions")
    assert f"holds {len(inside)} test row" in scene["note"]
    assert scene["caption"].endswith("too few to compare the regions.")


def test_the_regions_open_on_the_ratio_that_has_most_rows(compare):
    run = compare(data="haberman", ratios="3,30", **QUICK, **{"compare-tab": "regions"})
    assert run.scene("regions")["caption"].startswith("At 3:1, the methods' mean Macro-F1 is")
    assert open_tab(run, "ranking").scene("compare")["caption"].startswith("At 28.1:1")


def test_the_regions_rows_add_up_to_the_table_over_repeats(compare):
    run = compare(data="haberman", repeats=4, **QUICK, **{"compare-tab": "regions"})
    inside = run.job.result.predictions().query("method == 'plain'")["in_overlap"].sum() / 4
    counts = re.search(r"holds (\d+) test rows.* the rest (\d+)", run.scene("regions")["note"])
    assert int(counts[1]) == pytest.approx(inside, abs=1)
    assert int(counts[1]) + int(counts[2]) == 306


def test_a_difference_in_cost_has_one_sign_in_the_plot_the_readout_and_the_table(compare):
    options = QUICK | {"methods": "plain,discarding"}
    run = compare(data="haberman", cost=4, show="differences", **options)
    costs = run.job.result.scores.query("metric == 'cost'").groupby("method")["value"].mean()
    expected, scene = costs["discarding"] - costs["plain"], run.scene("compare")
    assert abs(expected) > 0.01
    assert scene["data"][0]["x"] == pytest.approx([expected])
    assert scene["readouts"][1]["value"] == f"{-abs(expected):+.3f}"  # The cheaper one's.
    assert run.app.dataframe[0].value["Difference"].dropna().item() == pytest.approx(expected)
    assert "give a cost" not in text(open_tab(run, "threshold"))


def test_the_threshold_s_numbers_can_be_had_from_the_download(compare):
    chosen = {"decider": "class-weights.nb", "level": 4, "cut": 0.3, "compare-tab": "threshold"}
    run = compare(data="haberman", ratios="4,6", **QUICK, **chosen)
    shown = {each["label"]: each["value"] for each in run.scene("threshold")["readouts"]}
    _, content = open_tab(run, "downloads").download("Out-of-fold predictions")
    rows = pd.read_csv(io.BytesIO(content)).query("method == 'class-weights' and ratio == 4")
    truth, flagged = rows["true"] == run.job.result.positive, rows["probability"] > 0.3
    assert shown["Precision"] == f"{precision_score(truth, flagged):.2f}"
    assert shown["Recall"] == f"{recall_score(truth, flagged):.2f}"


def test_every_tab_draws_and_the_script_runs_with_awkward_names(
    compare, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    name, label, ill = "it's {x}.csv", 'a"""\\b', "<b>'); print(1/0) #"
    table = load_dataset("glass")
    table.X.assign(**{label: table.y.replace("7", ill)}).to_csv(name, index=False)
    run = compare(load_dataset(name, label), **QUICK | {"methods": "separating,sce-svm"})
    assert run.job.result.classes == (ill, f"not {ill}")
    assert "print" not in run.session.link.query({})
    verdict = full_verdict(run)
    for tab in ("ranking", "classes", "curves", "regions"):
        (message,) = open_tab(run, tab).plots.values()
        scene = message["scene"]
        assert "<b>" not in str(go.Figure(scene["data"], scene["layout"]).to_dict())
    exec(open_tab(run, "downloads").download("Python script")[1], {})
    assert verdict in capsys.readouterr().out


@pytest.mark.parametrize(
    ("query", "ratios", "has_committee"),
    [
        ({}, (1, 2, 5, 10, 20), True),
        ({"data": "gaussians", "ratio": 3, "rows": 200}, (3, 5, 10), True),
        ({"data": "gaussians", "ratio": 30}, (), True),
        ({"data": "gaussians", "rows": 20}, (), True),
        ({"data": "gaussians", "ratios": ""}, (), True),
        ({"data": "three-classes", "ratio": 2}, (2, 5, 10), False),
        ({"data": "haberman"}, (), True),
        ({"data": "glass"}, (), False),
    ],
)
def test_the_defaults_suit_the_data(page, monkeypatch, query, ratios, has_committee):
    specs = []
    monkeypatch.setattr(controls, "comparison_job", lambda spec, *_: specs.append(spec))
    app = page("compare", **query).app
    assert not app.error
    assert (specs[0].ratios, "sce-svm" in specs[0].methods) == (ratios, has_committee)
    assert specs[0].against_rest is None


def test_a_score_that_needs_probabilities_gets_them(compare):
    run = compare(data="haberman", ratios="3,5", score="brier", show="differences", **QUICK)
    assert "the best Brier score" in run.scene("compare")["caption"]
    # Class weights only shift naive Bayes's log odds, which calibration undoes.
    means = run.job.result.scores.query("metric == 'brier'").groupby("method").value.mean()
    assert means["class-weights"] == pytest.approx(means["plain"], abs=0.0005)


def test_a_ratio_that_generated_data_cannot_reach_is_not_offered(compare):
    run = compare(data="gaussians", ratio=1, rows=60, **QUICK)
    assert run.control("ratios").options == ["1:1", "2:1", "5:1", "10:1"]


def test_all_visitors_open_on_the_one_comparison_that_the_server_prepared(compare):
    job = controls.prepare_opening()
    while job.active:
        time.sleep(0.01)
    for run in (compare(), compare(show="differences")):
        assert run.job is None
        assert run.scene("compare")["caption"] == ResultsView.of(job.result).answer
    scene = compare().scene("compare")
    assert len(scene["caption"].split()) <= 25
    assert not scene["layout"]["showlegend"]
    assert len([each for each in scene["data"] if "text" in each]) == 4
    JOBS.cancel(job)
    JOBS.forget(run.session.visitor.id)
    assert controls.prepare_opening() is job


@pytest.mark.parametrize(
    ("stored", "tab", "plot"),
    [
        ("classes", "Errors", "confusion"),
        ("threshold", "Errors", "threshold"),
        ("curves", "Errors", "curves"),
        ("regions", "Errors", "regions"),
        ("methods", "Ranking", "compare"),
    ],
)
def test_a_link_to_a_tab_that_was_folded_opens_on_its_content(compare, stored, tab, plot):
    run = compare(data="haberman", **QUICK, **{"compare-tab": stored})
    key, _ = run.app.session_state["widget-of-compare-tab"]
    assert (len(run.app.tabs), run.app.session_state[key]) == (5, tab)
    assert list(run.plots) == [plot]
    assert not run.app.warning
    assert any("What it does" in each.value for each in run.app.dataframe) == (stored == "methods")


def test_a_link_to_the_earlier_example_keeps_its_methods_its_learner_and_its_level(
    page, monkeypatch
):
    specs = []
    monkeypatch.setattr(controls, "comparison_job", lambda spec, *_: specs.append(spec))
    methods = "plain,class-weights,discarding,merging,hierarchical,separating,sce-svm"
    run = page("compare", v=1, methods=methods, learners="svm", level=10, chosen="none")
    assert (",".join(specs[0].methods), specs[0].learners) == (methods, ("svm",))
    assert run.control("level").value == "10"


@pytest.mark.parametrize(
    ("query", "on_page"),
    [({"score": "cost"}, True), ({"compare-tab": "threshold"}, True), ({"cost": 2}, False)],
)
def test_the_cost_is_on_the_page_where_it_is_needed(compare, query, on_page):
    boxes = compare(data="haberman", **QUICK, **query).app.main.number_input
    assert ("Cost of a miss" in [each.label for each in boxes]) == on_page


def test_a_link_can_hold_every_method():
    every = tuple(COMPARED_METHODS.options)
    link = Link.parse("compare", {"methods": COMPARED_METHODS.format(every)})
    assert COMPARED_METHODS.value_in(link) == every


def click_a_cell(run):
    """The one at overlap 0.65 and 5:1. Returns the page that it opens, and the query."""
    run.channel.handle({"plot": "winners", "x": 3, "y": 4})
    opened, _, query = run.session.requests[-1]["open"].partition("?")
    return opened, dict(parse_qsl(query, keep_blank_values=True))


@pytest.fixture
def one_cell(monkeypatch):
    monkeypatch.setattr("overlapcore.experiments.winner_map.PLACES", [(0.65, 5)])
    return {"data": "moons", "rows": 160, "compare-tab": "winners"}


@pytest.mark.parametrize(
    ("chosen", "opens", "with_settings"),
    [
        ({"methods": "sce-svm"}, "ensemble", {"score": "macro_f1"}),
        ({"learners": "svm,nb", "mapped": "merging.nb"}, "schemes", {"learner": "nb"}),
        ({"score": "roc_auc"}, "compare", {"score": "roc_auc", "compare-tab": "ranking"}),
    ],
)
def test_a_cell_opens_on_its_method_and_its_score(compare, one_cell, chosen, opens, with_settings):
    run = compare(**one_cell | {"methods": "merging", "scheme": "discarding"} | chosen)
    opened, query = click_a_cell(run)
    assert opened == opens
    assert with_settings.items() <= query.items()
    assert "scheme" not in query


def test_with_a_cost_the_map_shows_its_difference_as_the_ranking_does(compare, one_cell):
    run = compare(**one_cell, methods="discarding", learners="nb", cost=10)
    means = run.job.result.cells[0.65, 5].scores["cost"].mean(axis=0)
    costs = dict(zip((each.key for each in run.job.result.contenders), means, strict=True))
    shown = run.scene("winners")["data"][0]["text"][4][3]
    assert shown == f"{costs['discarding'] - costs['plain']:+.2f}".replace("-", "−")


def test_the_map_of_winners_shows_its_cells_and_a_click_opens_their_data(compare, page):
    query = {"data": "rings", "rows": 100, "methods": "class-weights", "learners": "nb"}
    run = compare(**query, **{"compare-tab": "winners", "cells": "gain", "score": "f1"})
    found, scene = run.job.result, run.scene("winners")
    weighted, plain = found.cells[0.65, 5].scores["f1"].mean(axis=0)
    assert scene["data"][0]["text"][4][3] == f"{weighted - plain:+.2f}"
    opened, query = click_a_cell(run)
    assert (query["data"], query["overlap"], query["ratio"]) == ("rings", "0.65", "5")
    (scene,) = (each["scene"] for each in page(opened, **query).plots.values())
    assert "Class weights" in str(scene["layout"]["annotations"])
    for cells in ("winner", "bayes"):
        run.session.change({"cells": cells, "overlap": "0.9"})
        scene = finish(run).scene("winners")
        assert run.job.result is found
        assert len(go.Figure(scene["data"], scene["layout"]).data[0].z) == 7
    run.control("data").set_value("sonar")
    assert finish(run).plots == {}
    assert "only generated data" in run.app.info[0].value


def test_a_long_run_is_announced_with_the_offer_of_a_labelled_sample(compare, monkeypatch):
    monkeypatch.setattr(runs, "cpu_count", lambda: 1)
    run = compare(rows=50_000, ratios="", learners="rbf-svm", methods="plain", folds=20)
    assert run.job is None
    assert "A run will take about" in text(run)
    monkeypatch.setattr(runs, "_SAMPLES", (200,))
    press(finish(run), "Run on a stratified sample of 200 rows")
    assert "Results for a stratified sample of 200 rows of gaussians" in text(run)
    assert len(run.job.result.y) == 200


def test_a_link_made_from_a_spec_opens_that_spec(compare):
    data = load_dataset("glass")
    spec = ExperimentSpec(
        source=data.source,
        add_baselines=False,
        plain_folds=True,
        **{"methods": ["separating"], "learners": ["nb"], "kept": [0.4, 0.8], "folds": 2},
        **{"nu": 0.885, "against_rest": "2", "one_against_all": True, "voting": "paper"},
    )
    assert compare(**query_for(spec, data.classes)).job.result.spec == spec


@pytest.mark.parametrize(
    ("query", "data"),
    [
        ({"papers-tab": "schemes", "papers-learner": "nb"}, "ionosphere"),
        ({"papers-tab": "schemes", "papers-setting": "matched"}, "glass"),
        ({"papers-tab": "gains", "papers-setting": "matched"}, "glass"),
        ({"papers-tab": "sce-svm"}, "haberman"),
    ],
)
def test_a_cell_on_papers_is_a_number_in_the_table_that_it_opens(page, compare, query, data):
    cells = [(text, link) for text, link in page("papers", **query).links if link["data"] == data]
    opened = cells[0][1]
    run = compare(**opened)
    if run.job is None:
        press(run, "Run")
    table = run.app.dataframe[0].value
    shown = {*table["Score"].map("{:.3f}".format), *table["Interval"].dropna()}
    shown |= {*table["Difference"].map("{:+.3f}".format)}
    # Boosted trees break a tie differently on another processor, which can move the third place.
    shown |= {f"{score + shift:.3f}" for score in table["Score"] for shift in (-0.001, 0.001)}
    assert {text.split(" (")[0] for text, link in cells if link == opened} <= shown


def test_a_study_takes_the_visitors_table_and_never_drops_one_that_is_missing(compare, table):
    query = {"compare-tab": "study", "methods": "class-weights", "learners": "nb", "folds": 2}
    own = table(a=30, b=10)
    run = compare(own, sets="own,haberman", **query)
    alone = compare_many([("class-weights", "nb")], [own, "haberman"], cv=2)
    pd.testing.assert_frame_equal(run.job.result.means(), alone.means())
    assert run.scene("study")["caption"] == alone.verdict()
    named = compare(own, sets="own,haberman", **query, **{"study-test": "plain.nb"})
    assert named.scene("study")["caption"] == alone.verdict(against="plain") != alone.verdict()
    assert "±" in named.app.dataframe[1].value.iloc[0, 1]

    stranger = compare(sets="own,haberman,sonar", **query)
    assert "This study lacks 1 data set" in stranger.app.error[0].value


def test_a_study_leaves_out_give_aways_whatever_was_vouched_for_on_another_tab(compare):
    y = np.arange(400) % 2
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": 100 * y, "label": y})
    query = {"compare-tab": "study", "methods": "plain", "folds": 2, "data.give-aways": 1}
    run = compare(load_dataset(table, label="label"), sets="own,haberman", **query)
    assert run.job.result.means().iloc[0, 1] == pytest.approx(0.69, abs=0.06)


def test_a_study_does_not_need_the_data_that_other_pages_use(compare):
    query = {"compare-tab": "study", "sets": "haberman,wine", "methods": "plain", "folds": 2}
    run = compare(data="uploaded", table="gone", learners="nb,knn", **query)
    assert run.scene("study")["caption"].startswith("On 2 data sets")
    assert not run.app.warning
    assert "Data set" not in [each.label for each in run.app.selectbox]
