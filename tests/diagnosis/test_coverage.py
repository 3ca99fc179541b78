import numpy as np
import pytest
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from overlapcore.data.preprocess import Preprocessor
from overlapcore.diagnosis.coverage import coverage_folds
from overlapcore.io.loading import load_dataset
from overlapcore.models.detector import OverlapDetector


def test_worked_by_hand():
    # One row is held out at a time, and a wide kernel encloses the others' interval. Only the two
    # ends of "a" fall outside; "b" is all twins; "c" leaves nothing to train on.
    X, y = np.array([[0], [1], [2], [3], [4], [7], [7], [7], [9]]), list("aaaaabbbc")
    coverage = coverage_folds(X, y, StandardScaler()).coverage(OverlapDetector(width=5))
    assert coverage.by_class == pytest.approx({"a": 0.6, "b": 1, "c": np.nan}, nan_ok=True)
    assert coverage.overall == pytest.approx(6 / 8)
    assert (coverage.rows, coverage.sampled) == (9, False)


def test_preprocessing_never_sees_the_held_out_rows():
    class MarkSeen(FunctionTransformer):
        def fit(self, X, y=None):
            self.seen_ = X[:, 0]
            return self

        def transform(self, X):
            return np.c_[X, np.isin(X[:, 0], self.seen_)]

    folds = coverage_folds(np.arange(40.0)[:, None], np.arange(40) % 2, MarkSeen())
    pairs = [pair for own in folds.splits for pair in own]
    assert all(train[:, 1].all() and not held[:, 1].any() for train, held, _ in pairs)
    assert sorted(np.concatenate([held[:, 0] for _, held, _ in pairs])) == list(range(40))


def test_a_sample_keeps_the_minority_and_the_full_weights():
    X, y = np.r_[np.zeros(900), np.arange(100)][:, None], np.repeat(["a", "b"], [900, 100])
    detector = OverlapDetector(sigma={"b": 0.01})
    coverage = coverage_folds(X, y, rows_per_class=100).coverage(detector)
    assert coverage.by_class == {"a": 1, "b": 0}
    assert (coverage.overall, coverage.rows, coverage.sampled) == (0.9, 200, True)


def test_sonars_unseen_rows_often_fall_outside_though_no_training_row_does(monkeypatch):
    monkeypatch.setattr("overlapcore.diagnosis.coverage.FOLDS", 10)
    sonar = load_dataset("sonar")
    X = Preprocessor().fit_transform(sonar.X)
    assert all((svdd.row_kinds_ < 2).all() for svdd in OverlapDetector().fit(X, sonar.y).svdds_)
    folds = coverage_folds(sonar.X, sonar.labels, Preprocessor())
    assert folds.coverage(OverlapDetector()).overall == pytest.approx(0.56, abs=0.05)


def test_the_coverage_at_the_suggested_width_is_the_number_that_met_the_bar():
    X, y = np.random.default_rng(0).normal(size=(240, 2)), np.arange(240) % 3 == 0
    searches = coverage_folds(X, y, StandardScaler()).suggest(OverlapDetector(nu=0.2, width=3))
    afresh = coverage_folds(X, y, StandardScaler())
    for name, search in searches.items():
        measured = [
            afresh.coverage(OverlapDetector(0.2, width)).by_class[name] for width in search.widths
        ]
        assert list(search.coverages) == measured
        assert measured[search.widths.index(search.width) - 1] < 0.71 <= search.coverage
    expected = {name: search.coverage for name, search in searches.items()}
    assert afresh.coverage(OverlapDetector(0.2, "auto")).by_class == expected
    widths = {name: search.width for name, search in searches.items()}
    assert afresh.coverage(OverlapDetector(0.2, widths)).by_class == expected
    assert afresh.coverage(OverlapDetector(0.6, widths)).overall < 0.5
