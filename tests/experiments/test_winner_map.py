from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from overlapcore import SeparatingClassifier
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.errors import InputError
from overlapcore.experiments import winner_map
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.winner_map import (
    DRAWS,
    PLACES,
    Cell,
    CellSpec,
    map_spec,
    run_winner_map,
    score_cell,
)


def spec_of(name="gaussians", rows=200, **settings):
    source = Source("generated", name, GeneratorSettings(rows=rows))
    return ExperimentSpec(source=source, **{"methods": ["plain"], "learners": ["nb"]} | settings)


def test_a_cell_has_the_scores_of_scikit_learn_on_rows_that_were_not_trained_on():
    cell = CellSpec(
        spec_of("moons", methods=["plain", "separating"], learners=["svm"]), 0.5, 3, True
    )
    found, seen = score_cell(cell), set()
    for draw in range(DRAWS):
        train, fresh = cell.rows(draw)
        assert (train.counts, fresh.counts) == ({"A": 150, "B": 50}, {"A": 750, "B": 250})
        seen |= {*train.X["x1"], *fresh.X["x1"]}
        for position, model in enumerate(
            (SVC(kernel="linear"), SeparatingClassifier(SVC(kernel="linear")))
        ):
            fitted = make_pipeline(StandardScaler(), model).fit(train.X, train.y)
            f1 = f1_score(fresh.y, fitted.predict(fresh.X), pos_label="B")
            auc = roc_auc_score(fresh.y, fitted.decision_function(fresh.X))
            assert found.scores["f1"][draw, position] == pytest.approx(f1)
            assert found.scores["roc_auc"][draw, position] == pytest.approx(auc, abs=1e-3)
    assert len(seen) == DRAWS * 1200


def test_the_bayes_rule_reaches_the_best_scores_that_two_gaussians_allow():
    apart, ratio = 2.5, 10
    cuts = np.linspace(-3, 6, 2000)
    found, kept = stats.norm.sf(cuts, apart), stats.norm.cdf(cuts)
    best = {
        "f1": (2 * found / (1 + found + ratio * (1 - kept))).max(),
        "g_mean": stats.norm.cdf(apart / 2),
        "accuracy": ((found + ratio * kept) / (1 + ratio)).max(),
        "roc_auc": stats.norm.cdf(apart / np.sqrt(2)),
    }
    bayes = score_cell(CellSpec(spec_of(), 0.5, ratio, True)).bayes
    assert {key: bayes[key].mean() for key in best} == pytest.approx(best, abs=0.03)


@pytest.mark.parametrize("against_rest", [None, "A", "C"])
def test_with_three_classes_the_bayes_rule_is_just_above_a_learner_that_suits_them(against_rest):
    spec = spec_of("three-classes", 600, learners=["rbf-svm"], against_rest=against_rest)
    cell = score_cell(CellSpec(spec, 0.5, 2))
    assert -0.005 < cell.shortfall("accuracy", 0).mean < 0.02


@pytest.mark.parametrize(
    ("gaps", "leaders"),
    [
        ([0.05, 0.06, 0.04, 0.05, 0.07], [1]),
        ([0.05, 0.2, -0.1, 0.1, 0.0], [1, 0]),  # Large, but t is 1.
        ([0.005] * 5, [1, 0]),  # Steady, but small.
        ([0] * 5, [0, 1]),
    ],
)
def test_a_winner_needs_a_lead_that_is_steady_and_not_tiny(gaps, leaders):
    first = np.array([0.3, 0.7, 0.5, 0.6, 0.4])
    scores = np.column_stack([first, first + gaps, first - 0.3, first * np.nan])
    cell = Cell({"f1": scores}, {}, {})
    assert cell.leaders("f1") == leaders
    if np.ptp(gaps):
        oracle = stats.ttest_rel(first + gaps, first).pvalue
        assert cell.gain("f1", 1, 0).p_value == pytest.approx(oracle)


def test_equal_methods_seldom_give_a_clear_winner():
    noise = np.random.default_rng(0).normal(0.5, 0.1, (300, DRAWS, 4))
    assert np.mean([len(Cell({"f1": each}, {}, {}).leaders("f1")) == 1 for each in noise]) < 0.05


def test_a_method_that_fails_is_named_and_the_others_are_scored():
    spec = spec_of("three-classes", methods=["plain", "sce-svm"], add_baselines=False)
    cell = score_cell(CellSpec(spec, 0.5, 2))
    assert (list(cell.errors), cell.leaders("f1")) == ([1], [0])


def test_a_stopped_map_keeps_its_cells_and_the_next_computes_only_the_rest(monkeypatch):
    asked, known, stop = [], {}, Event()

    def cell(spec):
        asked.append((spec.overlap, spec.ratio))
        return asked[-1]

    monkeypatch.setattr(winner_map, "score_cell", cell)
    with ThreadPoolExecutor(1) as executor:
        stop.set()
        assert run_winner_map(spec_of(), executor, known=known, cancel=stop).progress == 0
        executor.submit(asked.clear).result()
        known |= {place: place for place in PLACES[:40]}
        progress = []
        found = run_winner_map(spec_of(), executor, known=known, on_progress=progress.append)
    assert asked == list(PLACES[40:])
    assert found.cells == known == {place: place for place in PLACES}
    assert len(progress[0].cells) == 40


def test_a_map_ignores_the_settings_that_it_varies_and_refuses_real_tables():
    other = Source("generated", "gaussians", GeneratorSettings(0.9, 7, 200))
    assert map_spec(spec_of()) == map_spec(spec_of(folds=3, ratios=[2]).replace(source=other))
    assert map_spec(spec_of()) != map_spec(spec_of(nu=0.3))
    with pytest.raises(InputError, match="Only generated data"):
        map_spec(ExperimentSpec(source=Source("catalogue", "sonar")))


def test_a_cost_sets_every_threshold_and_the_cheapest_method_leads():
    spec = spec_of(rows=400, methods=["plain", "discarding"], cost=10)
    own, priced = (score_cell(CellSpec(e, 0.5, 10, True)) for e in (spec.replace(cost=None), spec))
    assert (priced.scores["recall"].mean(axis=0) > own.scores["recall"].mean(axis=0))[0]
    # With 1 row in 11 positive, flagging every row or none costs 10/11 a row.
    costs = priced.scores["cost"].mean(axis=0)
    assert 0 < priced.bayes["cost"].mean() < costs.min() + 0.02 < 10 / 11
    assert priced.ranking("cost")[0][0] == costs.argmin()
    assert priced.gain("cost", costs.argmin(), costs.argmax()).mean == pytest.approx(np.ptp(costs))
