"""What Compare's example and lessons show, over several seeds."""

import pytest

from overlapcore import OverlapDetector
from overlapcore.dashboard.core.lessons.library import LESSONS
from overlapcore.dashboard.core.state.examples import EXAMPLES
from overlapcore.dashboard.core.state.model_settings import COMPARED_METHODS
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings, Source
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.winner_map import DRAWS, CellSpec, is_clear, score_cell
from overlapcore.reports.results_view import ResultsView

SEEDS = range(0, 3 * DRAWS, DRAWS)
PLAIN, SEPARATING = "Plain · Linear SVM", "Separating · Linear SVM"


def f1_in_cell(name, seed, overlap, ratio, data=None):
    """Each method's mean, and a function that says how one compares with another."""
    settings = LESSONS[name].settings
    made = GeneratorSettings(rows=settings["rows"], seed=seed)
    spec = ExperimentSpec(
        source=Source("generated", data or settings["data"], made),
        seed=seed,
        **{key: settings[key].split(",") for key in ("methods", "learners")},
    )
    cell, labels = score_cell(CellSpec(spec, overlap, ratio)), [e.label for e in spec.contenders]

    def gains(ours, theirs):
        gap = cell.gain(settings["score"], labels.index(ours), labels.index(theirs))
        return is_clear(gap) and gap.mean > 0

    return dict(zip(labels, cell.scores[settings["score"]].mean(axis=0), strict=True)), gains


@pytest.mark.parametrize("seed", SEEDS)
def test_separating_helps_where_no_line_fits(seed):
    name = "where-separating-helps"
    means, gains = f1_in_cell(name, seed, 0.5, 3)
    assert means[PLAIN] < 0.005
    assert means[SEPARATING] > 0.8
    assert gains(SEPARATING, PLAIN)
    for means, _ in (f1_in_cell(name, seed, 0.5, 3, "gaussians"), f1_in_cell(name, seed, 0.95, 3)):
        assert means[SEPARATING] < means[PLAIN] + 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_an_rbf_svm_needs_separating_only_in_place_of_class_weights(seed):
    plain, weighted, separating = (
        f"{method} · RBF SVM" for method in ("Plain", "Class weights", "Separating")
    )
    for ratio in (1, 3):
        means, gains = f1_in_cell("just-the-kernel", seed, 0.5, ratio)
        assert gains(SEPARATING, PLAIN)
        assert max(means[separating], means[SEPARATING]) < means[plain] + 0.01
    means, gains = f1_in_cell("just-the-kernel", seed, 0.5, 20)
    assert gains(separating, plain)
    assert means[weighted] - means[plain] > 0.75 * (means[separating] - means[plain])
    train = generate("rings", GeneratorSettings(0.5, 20, seed=seed))
    inside = OverlapDetector().fit(train.X, train.y).membership(train.X).all(axis=1)
    assert (train.y[inside] == "B").mean() > 3 * (train.y == "B").mean()


@pytest.mark.parametrize("seed", range(6))
def test_the_opening_verdict_is_not_a_lucky_seed(seed):
    example = EXAMPLES["compare"]
    made = GeneratorSettings(example.overlap, example.ratio, example.rows, example.noise, seed)
    spec = ExperimentSpec(
        source=Source("generated", example.data, made),
        methods=COMPARED_METHODS.default,
        learners=["rbf-svm"],
        ratios=[20],
        seed=seed,
    )
    view = ResultsView.of(run_experiment(spec), against="class-weights")
    assert "better" not in [each.finding for each in view.standings]
    *remedies, plain = view.standings
    assert plain.contender.key == "plain"
    assert min(each.mean for each in remedies) > plain.mean + 0.05
