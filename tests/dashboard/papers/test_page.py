import plotly.graph_objects as go
import pytest

from overlapcore.dashboard.papers import stored
from overlapcore.io.catalogue import External
from overlapcore.papers.claims import CLAIMS, verdicts


@pytest.mark.parametrize(
    ("number", "setting"),
    [(n, setting) for n, claim in CLAIMS.items() for setting in claim.settings],
)
def test_each_claim_shows_its_figure_its_reason_and_its_rule(page, number, setting):
    run = page("papers", claim=number, **{f"claim-setting.{number}": setting})
    scene = run.scene("papers")
    assert all(len(trace.x) for trace in go.Figure(scene["data"], scene["layout"]).data)
    reason = CLAIMS[number].judge(stored.run().scores, setting).reason
    assert reason.startswith(scene["caption"])
    assert reason in [each.value for each in run.app.markdown]
    assert len(scene["caption"].split()) <= 25
    assert any(CLAIMS[number].rule in each.value for each in run.app.markdown)


@pytest.mark.parametrize(
    ("query", "cells"),
    [
        ({"papers-tab": "overlap"}, 0),
        ({"papers-tab": "schemes"}, 10 * 4),
        ({"papers-tab": "schemes", "papers-setting": "tuned"}, 10),
        ({"papers-tab": "schemes", "papers-setting": "tuned", "papers-learner": "c45"}, 0),
        ({"papers-tab": "gains", "papers-setting": "tuned"}, 10 * 4),
        ({"papers-tab": "imbalance"}, 0),
        ({"papers-tab": "sce-svm"}, 5 * 3 * 6),
        ({"papers-tab": "sce-svm", "committee-setting": "tuned"}, 4 * 3 * 6),
        ({"papers-tab": "about"}, 0),
    ],
)
def test_each_tab_links_the_cells_that_compare_can_show(page, monkeypatch, query, cells):
    monkeypatch.setattr(External, "available", True)
    run = page("papers", **query)
    assert not run.app.error
    assert not run.app.warning
    assert len(run.links) == cells


def test_a_cell_stands_beside_its_printed_figure_and_links_to_its_own_settings(page):
    run = page("papers", **{"papers-setting": "matched", "papers-learner": "nb"})
    text, query = run.links[0]
    assert text.endswith("(0.607)")
    assert (query["data"], query["learners"], query["score"]) == ("ionosphere", "nb", "f1")
    assert float(query["nu"]) == stored.overlaps("matched").loc["ionosphere", "nu"] > 0.1


def test_the_page_leads_with_how_many_claims_hold(page):
    table = verdicts(stored.run().scores)
    holding = len(table.query("setting == 'defaults' and verdict == 'holds'"))
    changing = (table.groupby("claim")["verdict"].nunique() > 1).sum()
    shown = page("papers").app.main
    assert f"{holding} of the 7 claims hold" in shown.markdown[1].value
    assert sum(each.endswith("*") for each in shown.radio[0].options) == changing


def test_a_set_that_is_not_here_has_no_link_and_no_page_shows_the_servers_folder(
    page, monkeypatch, tmp_path
):
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path / "SECRET"))
    assert len(page("papers").links) == 40 - 12
    [error] = page("compare", data="fourclass").app.main.error
    assert "not bundled" in error.value
    assert "SECRET" not in error.value
