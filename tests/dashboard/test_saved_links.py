"""Links of format 1, as users keep them. Never edit these: a later release must open them whole."""

from urllib.parse import parse_qsl

import pytest

from overlapcore.dashboard.data.draft import Draft
from overlapcore.data.source import ReadOptions

SVDD = "data.scope=all&nu=0.2&width=0.7&exact=1"
LINKS = {
    "data": f"data=glass&seed=2&{SVDD}&every-row=1&data-tab=classes",
    "overlap": "data=moons&overlap=0.3&ratio=2&noise=0.05&rows=200&seed=4&paint=0&bayes=1"
    "&data.view=boundaries&data.scope=1&data.nu.1=0.3&data.width.0=0.4&overlap-tab=share",
    "schemes": f"data=xor&{SVDD}&scheme=hierarchical&learner=nb&drawn=test&score=g_mean"
    "&data.first=1&ova=1&schemes-tab=errors",
    "hyperplanes": f"data=discs&{SVDD}&plane-step=3&margins=h2&plane-weights=1&plane-c=10&thin=5"
    "&bayes=0&hyperplanes-tab=guide",
    "ensemble": "data=glass&data.positive=1&data.x=2&data.y=3&stage=threshold&threshold=0.2"
    "&score=f1&votes=hard&C=10&gamma=0.1&ensemble-tab=scores",
    "compare": f"data=sonar&{SVDD}&methods=plain,smote&learners=nb,ripper&by=ratio&ratios=2,5"
    "&folds=5&repeats=20&data.sample=0&thin-training=1&weighted-schemes=1&ova=0&C=10&gamma=scale"
    "&votes=paper&tune-for=f1&tune-svm=1",
    "papers": "claim=3&claim-setting.3=matched&papers-tab=schemes&papers-setting=matched"
    "&papers-learner=nb",
}


@pytest.mark.parametrize("name", LINKS)
def test_the_page_reads_every_setting_of_the_link(page, name, monkeypatch):
    monkeypatch.setattr("overlapcore.dashboard.core.state.jobs.JOBS.start", lambda job: job)
    settings = dict(parse_qsl(LINKS[name]))
    used = page(name, v=1, **settings).app.session_state["channel"].used()
    assert {key: used.get(key) for key in settings} == settings


@pytest.mark.parametrize(
    ("options", "table"),
    [
        ({}, "d1bdc62c49cd.c21eee"),
        (
            {"label": "kind", "positive": "a", "merge": {"b": "a"}, "ignore": ["id"], "header": 1},
            "d1bdc62c49cd.28848c",
        ),
    ],
)
def test_a_file_read_in_the_same_way_is_the_table_that_a_link_names(options, table):
    """A new field of `ReadOptions` would change every id, and no old link would find its file."""
    assert Draft.of("flats.csv", b"id,size,kind\n", ReadOptions(**options)).id == table
