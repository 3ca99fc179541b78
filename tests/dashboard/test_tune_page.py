"""The Tune page, against `tune` and `compare` in the library."""

import json
import re
import time
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from overlapcore import InputError, load_dataset, tune
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.moved import moved
from overlapcore.dashboard.core.state.selected_data import DATA
from overlapcore.dashboard.core.state.spec_fields import tuned_record
from overlapcore.dashboard.tune.choices import Task
from overlapcore.dashboard.tune.scene import answer
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import Source
from overlapcore.experiments.optimism import Gain
from overlapcore.paths import LESSONS_VARIABLE
from overlapcore.reports.results_view import ResultsView

SMALL = {"data": "haberman", "learner": "nb", "folds": 2}
METHOD = "separating", "nb"


def surface(run):
    """The drawn scores, and the values of the two axes: up, then across."""
    scene = run.scene("surface")
    axes = ([float(tick) for tick in scene["layout"][f"{axis}axis"]["ticktext"]] for axis in "yx")
    return np.array(scene["data"][0]["z"], dtype=float), *axes


def words(run):
    return " ".join(each.value for each in run.app.markdown).replace("\\", "")


@pytest.mark.parametrize(
    ("query", "settings"),
    [({}, {}), ({"data.ratio": 6}, {"ratios": 6}), ({"cost": 4}, {"cost": 4})],
)
def test_the_surface_and_the_headline_are_the_library_s(tuned, query, settings):
    run = tuned(**SMALL, **query)
    scores, nus, widths = surface(run)
    grid = {"nu": nus, "width": widths}
    expected = tune(METHOD, load_dataset("haberman"), grid=grid, cv=2, n_jobs=1, **settings)
    np.testing.assert_allclose(scores.ravel(), expected.scores.score)
    headline = re.search(r"Tuning .*? on new rows", words(run))[0]
    assert f"{expected.score:.3f}" in headline
    assert ("bought nothing" in headline) == expected.gain_over_default.is_nothing
    assert ("Tuning helps" in headline) == expected.gain_over_default.clear
    numbers = expected.score, expected.best_score, expected.default_score, expected.plain_score
    shown = [each["value"] for each in run.scene("surface")["readouts"]]
    assert shown == [f"{each:.3f}" for each in numbers]


@pytest.mark.parametrize("over_default", [Gain(0, -0.02, 0.02), Gain(0.05, 0.02, 0.08)])
def test_the_headline_says_when_the_plain_learner_is_clearly_better(over_default):
    found = tune(METHOD, load_dataset("haberman"), grid={"nu": [0.1, 0.2]}, cv=2, n_jobs=1)
    vars(found).update(gain_over_default=over_default, gain_over_plain=Gain(-0.1, -0.15, -0.05))
    assert answer(found).endswith("That is 0.100 worse than the plain learner.")


def test_a_give_away_is_left_out_of_both_pictures_until_it_is_vouched_for(tuned):
    y = np.arange(400) % 2
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": 100 * y, "label": y})
    run = tuned(load_dataset(table, label="label"), learner="nb", folds=2, score="accuracy")

    def accuracy_and_mistakes():
        title = run.scene("tuned")["layout"]["annotations"][0]["text"]
        score = run.scene("surface")["readouts"][0]["value"]
        return float(score), int(re.search(r"<b>(\d+)", title)[1])

    score, mistakes = accuracy_and_mistakes()
    assert score == pytest.approx(0.69, abs=0.06)  # Unit Gaussians, 1 apart: Φ(0.5).
    assert mistakes > 20 and "no model here uses it" in run.app.warning[0].value
    run.app.main.toggle[0].set_value(True).run()
    run.searched()
    assert accuracy_and_mistakes() == pytest.approx((1, 0), abs=0.01)
    assert "too good" in run.app.warning[0].value
    # The colour bar is centred on the plain learner's 1.0, and no score is higher.
    assert run.scene("surface")["data"][0]["colorbar"]["ticktext"] == ["≤ 0.95", "1.00<br>plain"]


@pytest.mark.parametrize(
    ("columns", "said"), [(["x", "paid"], "no model here uses it"), (["paid"], "may be too good")]
)
def test_a_give_away_of_one_class_is_left_out_or_else_heads_the_page(tuned, columns, said):
    y = np.arange(150) % 3
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(y), "paid": y == 2, "label": y})
    run = tuned(load_dataset(table[[*columns, "label"]], label="label"), tuned="sce-svm", folds=2)
    notes = [each.value for each in run.app.markdown if "Take note" in each.value]
    (shown,) = [*notes, *run.app.warning.values]
    assert said in shown
    score = float(run.scene("surface")["readouts"][0]["value"])
    assert (score > 0.95) == (columns == ["paid"])


def test_a_cost_as_the_score_asks_for_one_before_any_search(page):
    run = page("tune", **SMALL, score="cost")
    assert [each.value.endswith("miss”\\)\\.") for each in run.app.error] == [True]
    assert not JOBS.of(run.session.visitor.id)
    assert run.app.main.number_input[0].label == "Cost of a miss"


def test_an_error_in_drawing_a_job_is_shown_as_its_message(page, monkeypatch):
    def refuse(*_):
        raise InputError("No surface")

    monkeypatch.setattr("overlapcore.dashboard.tune.panel.show_surface", refuse)
    run = page("tune", **SMALL)
    assert not run.app.exception and [each.value for each in run.app.error] == ["No surface"]


def test_neither_the_sliders_nor_the_metric_fit_the_surface_again(tuned):
    run = tuned(**SMALL)
    before, first = surface(run)[0], JOBS.of(run.session.visitor.id)[0]
    run.session.change({"nu": "0.3", "width": "1", "score": "roc_auc"})
    run.app.run()
    cells = JOBS.of(run.searched().session.visitor.id)[-1].result.tuning.cells
    assert all(old is new for old, new in zip(first.result.tuning.cells[:63], cells, strict=False))
    assert not np.array_equal(surface(run)[0], before)


def test_a_best_setting_at_an_edge_widens_the_surface_as_far_as_the_sliders_go(tuned):
    x = np.random.default_rng(0).uniform(size=200)
    # Narrow stripes in one column of forty need a far larger γ than the usual grid has.
    X = pd.DataFrame(np.pad(x[:, None], ((0, 0), (0, 39)))).add_prefix("x")
    y = pd.Series(np.where(np.sin(30 * x) > 0, "a", "b"), name="label")
    own = Dataset(X, y, Source("file", "stripes.csv"), "b")
    _, _, gammas = surface(tuned(own, tuned="rbf-svm", folds=2))
    assert gammas[-2:] == [3, 10]


def test_zooming_in_tries_finer_settings_around_the_ring(tuned):
    run = tuned(**SMALL, nu=0.2, width=0.7)
    spans = []
    for _ in range(2):
        run.press("Zoom in")
        scores, nus, widths = surface(run.searched())
        assert scores.shape == (7, 7) and not np.isnan(scores).any()
        assert (nus[3], widths[3]) == (0.2, 0.7)
        spans.append(widths[-1] / widths[0])
    assert spans[1] < spans[0] < 7
    run.press("Zoom out")
    assert 0.1 in surface(run.searched())[2]


def test_one_class_is_tuned_while_the_other_keeps_its_values(tuned):
    run = tuned(**SMALL, **{"data.scope": 0, "data.nu.1": 0.3, "data.width.1": 1.2})
    run.press("Use the best")
    spec = json.loads(run.download("Save its spec")[1])
    assert (dict(spec["nu"])["survived"], dict(spec["width"])["survived"]) == (0.3, 1.2)
    assert float(run.session.link.chosen["data.nu.0"]) == dict(spec["nu"])["died"]


def test_the_headline_says_when_these_rows_chose_the_other_class_s_values(tuned):
    run = tuned(**SMALL, **{"data.scope": 0})
    run.press("Use the best")
    assert "these rows also chose" not in words(run.searched())
    run.session.change({"data.scope": "1"})
    run.app.run()
    assert "or worse: these rows also chose" in words(run.searched())


def test_a_setting_is_still_marked_as_tuned_after_a_visit_to_other_data(tuned):
    run = tuned(**SMALL)
    run.press("Use the best")
    for name in ("sonar", "haberman"):
        run.session.choose(DATA, name)
        task = Task(run.session.snapshot())
        assert bool(tuned_record(task.state, task.table, task.spec)) == (name == "haberman")


def test_compare_does_not_test_a_setting_that_was_tuned_on_its_rows(page, tuned):
    run = tuned(**SMALL)
    run.press("Use the best")
    best = re.search(r"ν = ([\d.]+), width = ([\d.]+),", words(run)).groups()
    assert tuple(run.sliders("tuned").values()) == best != ("0.1", "0.5")
    carried = {**run.session.link.chosen, "learners": "nb", "methods": "merging,separating,smote"}

    def untested(**changes):
        compared = page("compare", **carried | changes)
        (job,) = JOBS.of(compared.session.visitor.id)
        while job.active:
            time.sleep(0.02)
        marked = {each.method for each in job.result.contenders if each.tuned_on}
        compared.app.run()
        assert ("too high to test" in compared.scene("compare")["note"]) == bool(marked)
        best = ResultsView.of(job.result).readouts()[0]
        assert not (marked and re.search("Merging|Separating", best.detail))
        return marked

    assert untested() == {"merging", "separating"}
    assert untested(data="transfusion") == untested(nu=0.1, width=0.5) == set()


def test_three_classes_and_a_long_search(page, tuned):
    assert "against the rest" in str(tuned(data="wine", tuned="sce-svm", folds=2).app.selectbox)
    run = page("tune", data="letter", tuned="rbf-svm")
    assert "A run will take" in words(run)
    assert not JOBS.of(run.session.visitor.id)


def test_links_to_the_tabs_that_it_replaced_open_it():
    old = {"overlap-tab": "tune", "data": "sonar", "nu": "0.3", "chosen": "data,overlap-tab"}
    new = moved(Link.parse("overlap", old))
    assert (new.page, new.chosen) == ("tune", {"data": "sonar", "surface": "overlap"})
    assert new.defaults["nu"] == "0.3"
    old = {"compare-tab": "map", "map": "merging.nb", "ratios": "2,5", "level": "2", "folds": "10"}
    chosen = moved(Link.parse("compare", old)).chosen
    assert [chosen[key] for key in ("tuned", "learner", "data.ratio", "folds", "data")] == [
        "merging",
        "nb",
        "2",
        "10",
        "rings",
    ]
    assert moved(Link.parse("compare", {"compare-tab": "ranking"})) is None


def test_a_lesson_on_such_a_tab_goes_there_with_its_question(page, tmp_path, monkeypatch):
    (tmp_path / "old.toml").write_text(
        'version = 1\npage = "overlap"\nquestion = "Which width"\n'
        '[settings]\ndata = "moons"\nrows = 60\noverlap-tab = "tune"\n'
    )
    monkeypatch.setenv(LESSONS_VARIABLE, str(tmp_path))
    path, _, query = (
        page("overlap", lesson="course-old").session.requests[-1]["moved"].partition("?")
    )
    assert "Which width" in words(page(path, **dict(parse_qsl(query))).searched())
