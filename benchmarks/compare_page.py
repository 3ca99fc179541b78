"""The Compare page: how soon its opening picture appears, and what its map costs."""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np
from playwright.sync_api import Browser
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler

from benchmarks.browser import PROJECTOR, chromium, serve
from benchmarks.harness import Measurement
from overlapcore.data.source import Source
from overlapcore.experiments.estimator_factory import EstimatorFactory
from overlapcore.experiments.executors import open_executor
from overlapcore.experiments.methods import SCHEMES
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.winner_map import DRAWS, PLACES, CellSpec, run_winner_map
from overlapcore.models.rows import Rows

_VISITS = 5
_MAPPED = ("plain", "class-weights", *SCHEMES, "sce-svm")
_DRAWN = '.live-plot[data-key="overlap"][data-draws]'
_FINISHED = '.live-plot[data-key="compare"] .live-caption:has-text("has the best")'


def run() -> Iterator[Measurement]:
    yield from opening_picture()
    yield from winner_map()


def opening_picture() -> Iterator[Measurement]:
    with chromium() as browser:
        with serve() as server:
            early = load_seconds(browser, f"{server.url}/overlap", _DRAWN)
            load_seconds(browser, f"{server.url}/compare", _FINISHED)
            pairs = [
                (
                    load_seconds(browser, f"{server.url}/overlap", _DRAWN),
                    load_seconds(browser, f"{server.url}/compare", _FINISHED),
                )
                for _ in range(_VISITS)
            ]
        with serve() as server:
            cold = load_seconds(browser, f"{server.url}/compare", _FINISHED)
    overlap, compare = map(median, zip(*pairs, strict=True))
    yield Measurement(
        "Compare's opening picture ÷ Overlap's first load",
        compare / overlap,
        at_most=2,
        detail=f"{compare:.2f} s and {overlap:.2f} s, each in a new browser profile",
    )
    yield Measurement(
        "the same, opened the moment that the server starts",
        cold / early,
        detail=f"{cold:.1f} s and {early:.1f} s",
    )


def load_seconds(browser: Browser, url: str, selector: str) -> float:
    with browser.new_context(viewport=PROJECTOR) as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_selector(selector, timeout=300_000)
        return time.perf_counter() - start


def winner_map() -> Iterator[Measurement]:
    spec = ExperimentSpec(source=Source("generated", "rings"), methods=_MAPPED)
    with open_executor() as executor:
        # The dashboard's workers are running already, and have imported the libraries.
        run_winner_map(spec.replace(methods=["plain"], learners=["nb"]), executor)
        start = time.perf_counter()
        found = run_winner_map(spec, executor)
        ours = time.perf_counter() - start
    start = time.perf_counter()
    expected = [_plain_cell(CellSpec(spec, *place)) for place in PLACES]
    plain = time.perf_counter() - start
    gap = np.abs(np.array([found.cells[at].scores["macro_f1"] for at in PLACES]) - expected).max()
    yield Measurement(
        "a 7 × 7 map ÷ a plain loop",
        ours / plain,
        at_most=0.5,
        detail=f"{ours:.1f} s and {plain:.1f} s, for {len(spec.contenders)} methods",
    )
    yield Measurement("largest difference between their scores", gap, at_most=1e-9)


def _plain_cell(cell: CellSpec) -> list[list[float]]:
    """Every method fitted by itself, on the same rows, for one score and no Bayes rule."""
    scores = []
    for draw in range(DRAWS):
        train, fresh = cell.rows(draw)
        scaler = StandardScaler()
        X, X_fresh = scaler.fit_transform(train.X), scaler.transform(fresh.X)
        factory = EstimatorFactory(cell.spec, train, Rows(X), draw, METRICS["macro_f1"])
        models = (each.build(factory).fit(X, train.labels) for each in cell.spec.contenders)
        scores.append(
            [f1_score(fresh.labels, each.predict(X_fresh), average="macro") for each in models]
        )
    return scores
