"""Each lesson's answer, over several seeds, at the lesson's own settings."""

from dataclasses import replace

import numpy as np
import pytest

from overlapcore import tune
from overlapcore.dashboard.core.fits.fitted_overlap import FeatureSpace, FittedOverlap
from overlapcore.dashboard.core.fits.holdout import on_all_features, split_dataset
from overlapcore.dashboard.core.fits.method_fits import SchemeSettings, run_schemes
from overlapcore.dashboard.core.lessons.library import LESSONS
from overlapcore.dashboard.ensemble.fits import PLAIN, SCE, WEIGHTED, EnsembleSettings, run_ensemble
from overlapcore.dashboard.hyperplanes.fits import PlaneSettings, balanced_holdout, fit_ratio
from overlapcore.dashboard.hyperplanes.scene import PLANE_NU, PLANE_WIDTH
from overlapcore.data.generators import generate
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings
from overlapcore.experiments.metrics import METRICS
from overlapcore.models.detector import DetectorSettings
from overlapcore.models.svdd import INNER, OUTER

SEEDS = range(10)


def draw(settings, seed):
    shape = {key: settings[key] for key in ("overlap", "ratio", "rows")}
    return generate(settings["data"], GeneratorSettings(**shape, seed=seed))


def plane_fits(settings):
    nu, width = (settings.get(each.key, each.default) for each in (PLANE_NU, PLANE_WIDTH))
    fit = PlaneSettings(DetectorSettings(nu, width))
    holdouts = {seed: balanced_holdout(draw(settings, seed), seed) for seed in SEEDS}
    return [fit_ratio(holdouts[seed], settings["thin"], replace(fit, seed=seed)) for seed in SEEDS]


def recalls(many, plane):
    return np.array([fit.scores[plane].recall for fit in many])


def offsets(many, plane):
    return np.array([fit.planes.offset(plane) for fit in many])


def boundaries(settings, seed):
    data, detector = draw(settings, seed), DetectorSettings(settings["nu"], settings["width"])
    space = FeatureSpace.of_all_features(data, encode(data))
    return FittedOverlap.fit(space.values, space.labels, detector), space.folds.coverage(
        detector.build()
    )


def imbalance_alone(settings):
    apart = plane_fits(settings)
    assert {fit.kept_positives for fit in apart} == {10}
    assert recalls(apart, "h2").min() > 0.85
    assert np.median(recalls(plane_fits(settings | {"overlap": 0.7}), "h2")) < 0.05


def nu_is_a_bound(settings):
    for seed in SEEDS:
        shares = []
        for nu in (settings["nu"], 0.2, 0.5):
            fit, _ = boundaries(settings | {"nu": nu}, seed)
            assert fit.share_by_class(fit.kinds == OUTER).max() <= nu
            assert fit.share_by_class(fit.kinds != INNER).min() >= nu
            shares.append(fit.in_overlap.mean())
        assert shares[0] > shares[1] >= shares[2]


def narrow_kernel(settings):
    for seed in SEEDS:
        wide, before = boundaries(settings, seed)
        narrow, after = boundaries(settings | {"width": 0.1}, seed)
        assert np.mean(narrow.kinds != OUTER) >= 0.9
        assert after.overall < 0.5 < 0.8 < before.overall
        assert narrow.in_overlap.mean() <= 0.02 < 0.1 < wide.in_overlap.mean()


def h2_drifts(settings):
    thinned = plane_fits(settings | {"thin": 20})
    assert np.nanmin(offsets(thinned, "h2")) > 0.3
    assert (recalls(thinned, "h1") - recalls(thinned, "h2")).min() > 0.2


def h4_collapses(settings):
    narrow, wide = plane_fits(settings), plane_fits(settings | {"width": 3})
    assert narrow[0].planes.h4.degenerate
    assert np.mean([fit.planes.h4.answers_positive is False for fit in narrow]) > 0.5
    assert not wide[0].planes.h4.degenerate
    assert np.mean([not fit.planes.h4.degenerate for fit in wide]) >= 0.8
    assert 0.4 < np.median([len(fit.planes.h4.rows) / len(fit.planes.kept) for fit in wide]) < 0.6
    assert np.median(recalls(wide, "h4") - recalls(wide, "h2")) == pytest.approx(0, abs=0.05)


def committee_against_weights(settings):
    for seed in SEEDS:
        data = draw(settings, seed)
        run = run_ensemble(
            on_all_features(data, split_dataset(data, seed)), EnsembleSettings(seed=seed)
        )
        score = {key: METRICS[settings["score"]].compute(own) for key, own in run.outcomes.items()}
        assert min(score[SCE], score[WEIGHTED]) > score[PLAIN] + 0.1
        assert score[SCE] == pytest.approx(score[WEIGHTED], abs=0.04)


def cleaning_against_a_threshold(settings):
    scores, methods = [], tuple(settings["panels"].split(","))
    for seed in SEEDS:
        data = draw(settings, seed)
        rows = on_all_features(data, split_dataset(data, seed))
        run = run_schemes(data, rows, SchemeSettings(seed=seed, methods=methods))
        scores.append([METRICS[settings["score"]].compute(each) for each in run.outcomes.values()])
        for cleaner in ("tomek", "enn"):
            assert set(rows.train_labels[run.resampling(cleaner)[0]]) == {"A"}
        flagged = [np.sum(said == "B") for said in run.predicted.values()]
        assert flagged[0] < flagged[2] < flagged[4]
    plain, threshold, enn, tomek, smote_enn = np.mean(scores, axis=0)
    assert smote_enn < plain < tomek < enn
    assert threshold == pytest.approx(enn, abs=0.01)
    assert threshold - plain == pytest.approx(0.05, abs=0.015)


def best_cell_flatters(settings):
    found = [
        tune(settings["tuned"], draw(settings, seed), metric=settings["score"], random_state=seed)
        for seed in SEEDS
    ]
    assert np.mean([each.best_score for each in found]) == pytest.approx(0.58, abs=0.03)
    assert np.mean([each.score for each in found]) == pytest.approx(0.5, abs=0.035)
    assert len({tuple(each.best_params.values()) for each in found}) > 6


CHECKS = {
    "imbalance-alone": imbalance_alone,
    "nu": nu_is_a_bound,
    "narrow-kernel": narrow_kernel,
    "drift": h2_drifts,
    "collapse": h4_collapses,
    "committee": committee_against_weights,
    "best-cell": best_cell_flatters,
    "cleaning": cleaning_against_a_threshold,
}


# Those on Compare are checked in ../compare/test_lessons.py.
@pytest.mark.parametrize("name", [name for name in LESSONS if LESSONS[name].page != "compare"])
def test_the_answer_holds(name):
    CHECKS[name](LESSONS[name].settings)
