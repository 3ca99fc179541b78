"""A scheme that is added to the table of methods needs no change to the dashboard."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest

from overlapcore.dashboard.core.state import cache
from overlapcore.experiments import methods
from overlapcore.models.schemes.base import Scheme


class HalvesClassifier(Scheme):
    """One model on each side of the first feature's mean."""

    def _build(self, builder):
        left = np.asarray(builder.training.X)[:, 0] < 0
        builder.add("the left half", left)
        builder.add("the right half", ~left)

    def _decide(self, X):
        return self._dispatch(X, (np.asarray(X.X)[:, 0] >= 0).astype(int))


@pytest.fixture(autouse=True)
def fifth_scheme(monkeypatch):
    method = methods._scheme("Halves", HalvesClassifier, "One model a half.", 1)
    monkeypatch.setitem(methods.METHODS, "halves", method)
    monkeypatch.setitem(methods.SCHEMES, "halves", method.scheme)
    # A server's schemes never change, so a cached fit does not say which there were.
    empty_caches()
    yield
    empty_caches()


def empty_caches():
    for results, _ in cache._caches:
        results.clear()


def words(scene):
    go.Figure(scene["data"], scene["layout"])  # raises if it is not valid
    return "|".join(re.sub("<.*?>", "", note["text"]) for note in scene["layout"]["annotations"])


def test_it_has_a_panel_and_a_column_of_scores(page):
    run = page("schemes", **{"schemes-tab": "scores"})
    score = float(run.app.table[-1].value.loc["Macro-F1", "Halves"])
    shown = re.search(r"Halves (\d\.\d\d)", words(run.scene("schemes")))[1]
    assert float(shown) == pytest.approx(score, abs=0.0056)


@pytest.mark.parametrize("drawn", ["training", "test"])
def test_its_flow_chart_divides_the_test_rows_and_claims_no_route(page, drawn):
    text = words(page("schemes", scheme="halves", ratio=3, drawn=drawn).scene("schemes"))
    decided = re.findall(r"decides (\d+)", text)
    assert re.findall(r"\|(\d+) rows", text) == decided
    assert (len(decided), sum(map(int, decided))) == (2, 133)
    assert not re.search("says|SVDD", text)


def test_it_can_be_tuned(tuned):
    run = tuned(tuned="halves", learner="nb", rows=60, folds=2)
    assert np.shape(run.scene("surface")["data"][0]["z"]) == (7, 9)
