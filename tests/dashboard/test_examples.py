"""What each page opens on: an example that shows its point at any seed, until data is chosen."""

from itertools import combinations
from urllib.parse import parse_qsl

import numpy as np
import pytest

from overlapcore.dashboard.core.fits.bayes import bayes_rule
from overlapcore.dashboard.core.fits.holdout import on_all_features, split_dataset
from overlapcore.dashboard.core.fits.method_fits import SchemeSettings, run_schemes
from overlapcore.dashboard.core.state.examples import example_of
from overlapcore.dashboard.ensemble.fits import PLAIN, SCE, EnsembleSettings, run_ensemble
from overlapcore.dashboard.hyperplanes.fits import PlaneSettings, balanced_holdout, fit_ratio
from overlapcore.dashboard.hyperplanes.scene import PLANE_NU, PLANE_WIDTH
from overlapcore.data.generators import generate
from overlapcore.data.source import GeneratorSettings
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.hyperplanes.planes import PLANE_NAMES
from overlapcore.models.detector import DetectorSettings


def drawn(page, seed):
    example = example_of(page)
    ratio = 1 if example.thins else example.ratio
    settings = GeneratorSettings(example.overlap, ratio, example.rows, example.noise, seed)
    return generate(example.data, settings)


def gain(run, better, worse, metric):
    first, second = (METRICS[metric].compute(run.outcomes[key]) for key in (better, worse))
    return first - second


def home(seed):
    common, rare = bayes_rule(drawn("", seed).source).missed
    return rare - common


def schemes(seed):
    data = drawn("schemes", seed)
    run = run_schemes(data, on_all_features(data, split_dataset(data)), SchemeSettings())
    unlike = [np.mean(a != b) > 0.1 for a, b in combinations(run.predicted.values(), 2)]
    assert sum(unlike) >= 7, "of the ten pairs of panels"
    return gain(run, "separating", "plain", "macro_f1")


def hyperplanes(seed):
    holdout = balanced_holdout(drawn("hyperplanes", seed), seed)
    fit = fit_ratio(holdout, example_of("hyperplanes").ratio, PlaneSettings(seed=seed))
    return fit.scores["h1"].recall - fit.scores["h2"].recall


def ensemble(seed):
    data = drawn("ensemble", seed)
    run = run_ensemble(on_all_features(data, split_dataset(data)), EnsembleSettings(seed=seed))
    return gain(run, SCE, PLAIN, "g_mean")


@pytest.mark.parametrize("effect", [home, schemes, hyperplanes, ensemble])
def test_the_point_shows_at_every_seed_and_the_first_does_not_flatter_it(effect):
    effects = [effect(seed) for seed in range(12)]
    assert min(effects) > 0.08
    assert effects[0] < 1.25 * np.median(effects)


@pytest.mark.parametrize(("ratio", "fewest"), [(1, 20), (3, 20), (8, 18), (20, 12)])
def test_hyperplanes_example_has_four_lines_in_most_seeds_all_through_its_film(ratio, fewest):
    detector, whole = DetectorSettings(PLANE_NU.default, PLANE_WIDTH.default), 0
    for seed in range(20):
        holdout = balanced_holdout(drawn("hyperplanes", seed), seed)
        planes = fit_ratio(holdout, ratio, PlaneSettings(detector, seed=seed)).planes
        whole += not any(planes[name].degenerate for name in PLANE_NAMES)
    assert whole >= fewest


def link(run):
    return run.session.link


def name_shown(run):
    return run.app.main.markdown[0].value


def test_an_example_says_so_and_stays_one_through_a_new_seed_and_a_reload(page):
    run = page("schemes", seed=3)
    reloaded = page("schemes", **dict(parse_qsl(link(run).query(run.channel.used()))))
    assert name_shown(run) == name_shown(reloaded)
    assert name_shown(run).startswith("Example: **Rings")
    assert link(reloaded).chosen == {"seed": "3"}


def test_changing_a_part_of_the_example_chooses_all_of_it_until_it_is_given_up(page):
    run = page("schemes")
    run.control("rows").set_value(200).run()
    chosen = {"data": "rings", "overlap": "0.5", "ratio": "1", "noise": "0", "rows": "200"}
    assert link(run).chosen == chosen
    assert name_shown(page("ensemble", **chosen)).startswith("Data: **Rings")
    run.press("Use the example")
    assert link(run).chosen == {}


def test_the_imbalance_of_hyperplanes_and_of_the_other_pages_are_one(page):
    run = page("hyperplanes")
    run.channel.set_value("thin", "12")
    run = page("overlap", **link(run).chosen)
    assert run.sliders("overlap")["Imbalance"] == "12:1"
    run.channel.set_value("ratio", "4")
    assert page("hyperplanes", **link(run).chosen).sliders("hyperplanes")["Imbalance"] == "4:1"


def test_sce_svm_meets_class_weights_with_its_own_kernel():
    spec = ExperimentSpec(source=drawn("", 0).source, methods=["class-weights", "sce-svm"])
    assert "Class weights · RBF SVM" in [each.label for each in spec.contenders]
    assert len(spec.replace(add_baselines=False).contenders) == 2


def test_a_link_that_chooses_some_data_gets_none_of_the_example(page):
    used = page("schemes", overlap=0.3).channel.used()
    assert (used["data"], used["ratio"]) == ("gaussians", "3")


def test_a_link_to_an_earlier_example_opens_on_that_data(page):
    earlier = {"data": "moons", "overlap": "0.5", "ratio": "1", "noise": "0", "rows": "400"}
    assert link(page("schemes", **earlier, chosen="none")).chosen == earlier


def test_reset_undoes_the_settings_that_hide_an_examples_point(page):
    run, fresh = page("schemes", width=0.1, **{"schemes-tab": "scores"}), page("schemes")
    assert run.scene("schemes") != fresh.scene("schemes")
    run.press("Reset settings")
    assert run.scene("schemes") == fresh.scene("schemes")
    assert run.session.link.chosen == {"schemes-tab": "scores"}
