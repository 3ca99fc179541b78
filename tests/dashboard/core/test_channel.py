"""Changes between reruns: what they alter, and when the rest of the page must follow."""

import asyncio
import json
from functools import partial
from unittest.mock import AsyncMock

import pytest

from overlapcore.dashboard.core.live.channel import _reply, audience, serve_socket
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.model_settings import GAMMA, NU, C
from overlapcore.dashboard.core.state.selected_data import RATIO

DRAGS = [
    ("home", {}, "overlap", "0.2"),
    ("overlap", {"data": "sonar"}, "width", "1.5"),
    ("overlap", {"data": "three-classes", "data.scope": 2}, "data.nu.2", "0.3"),
    ("schemes", {"data": "xor", "learner": "rbf-svm"}, "gamma", "3"),
    ("schemes", {"data": "glass"}, "C", "0.05"),
    ("hyperplanes", {"data": "three-classes", "plane-step": 4}, "noise", "0.1"),
    ("hyperplanes", {"data": "wine"}, "thin", "2.5"),
    ("ensemble", {"data": "moons", "stage": "members"}, "ratio", "9"),
]


def reply(run):
    state, plot = run.channel.reply(1).split("\n")
    return json.loads(state), json.loads(plot)


@pytest.mark.parametrize(("name", "query", "key", "text"), DRAGS)
def test_a_dragged_plot_equals_a_fresh_load(page, name, query, key, text):
    run = page(name, **query)
    (before,) = run.plots.values()
    run.channel.set_value(key, text)
    state, after = reply(run)
    if (meta := after["scene"]["layout"].get("meta", {})).get("cells", "none to send") is None:
        meta["cells"] = before["scene"]["layout"]["meta"]["cells"]  # The browser keeps these.
    fresh = page(name, **run.session.link.chosen)
    assert after == fresh.plots[before["key"]]
    assert after["scene"] != before["scene"]
    assert f"{key}={text}" in state["address"]["query"]


@pytest.mark.parametrize(
    ("tab", "key", "follows"),
    [("guide", "nu", False), ("classes", "nu", True), ("guide", "noise", True)],
)
def test_the_page_reruns_only_if_it_read_what_changed(page, tab, key, follows):
    run = page("overlap", **{"overlap-tab": tab})
    channel = run.channel
    channel.set_value(key, "0.3")
    assert (reply(run)[0]["outdated"] > channel.run.started) == follows


def test_only_in_a_crowd_does_the_coverage_wait_for_the_end_of_a_drag(page):
    async def together(*runs):
        return await asyncio.gather(*(_reply(run.channel, 1) for run in runs))

    first, second = runs = [page("overlap", data="moons") for _ in range(2)]
    for run in runs:
        run.channel.set_value("nu", "0.3")
    replies = [map(json.loads, text.split("\n")) for text in asyncio.run(together(*runs))]
    (alone, whole), (crowded, partial) = replies
    assert alone["outdated"] < first.channel.run.started
    assert crowded["outdated"] > second.channel.run.started
    assert partial["scene"]["data"] == whole["scene"]["data"]
    lacking = [e for e in whole["scene"]["readouts"] if e not in partial["scene"]["readouts"]]
    assert [each["label"] for each in lacking] == ["Held-out coverage"]
    second.app.run()
    assert second.scene("overlap")["readouts"] == whole["scene"]["readouts"]


@pytest.mark.parametrize(("key", "text"), [("nu", "7"), ("nu", "nan"), ("data", "sonar")])
def test_only_a_slider_s_own_values_are_taken(page, key, text):
    run = page("overlap")
    run.channel.set_value(key, text)
    assert run.session.link.chosen == {}


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("data", {"data": "haberman"}),
        ("tune", {"data": "haberman"}),
        ("compare", {"data": "haberman", "learners": "nb"}),
        ("compare", {"compare-tab": "winners", "methods": "plain", "learners": "nb"}),
        ("compare", {"compare-tab": "study", "sets": "wine,glass", "learners": "nb"}),
    ],
)
def test_a_tab_waits_for_its_job_until_it_moves_on_or_closes(page, monkeypatch, name, query):
    monkeypatch.setattr(JOBS, "_dispatch", lambda: None)
    monkeypatch.setattr(JOBS, "_active", [])
    run = page(name, **query)
    visitor, run.channel.is_open = run.session.visitor.id, lambda: True
    (first,) = JOBS.of(visitor)
    assert first.key in audience()[1]
    run.session.change({"seed": "1"})
    run.app.run()
    (second,) = JOBS.of(visitor)
    present, shown = audience()
    assert (visitor in present, first.key in shown, second.key in shown) == (True, False, True)
    run.channel.is_open = lambda: False
    present, shown = audience()
    assert (visitor in present, second.key in shown) == (False, False)


def test_a_logarithmic_slider_gives_each_decade_the_same_room():
    stops = C.stops()
    assert len({stops.index(10 * each) - stops.index(each) for each in (0.01, 0.1, 1, 10)}) == 1
    # ln 3 / ln 50 is 0.28.
    assert RATIO.stops().index(3) / len(RATIO.stops()) == pytest.approx(0.28, abs=0.04)


@pytest.mark.parametrize("setting", [NU, C, GAMMA, RATIO], ids=lambda setting: setting.key)
def test_every_stop_survives_a_link_and_the_default_is_one(setting):
    stops = setting.stops()
    assert [setting.parse(setting.format(stop)) for stop in stops] == stops
    assert stops == sorted(stops)
    assert {setting.low, setting.default, setting.high} <= set(stops)


def test_an_event_sent_to_an_ended_session_is_taken_by_the_next(page):
    channel, taken = page("overlap").channel, []
    channel.handlers["paint"] = lambda session, event: taken.append(event)
    message = {"sender": channel.token, "id": 1, "event": {"plot": "paint"}}

    async def arriving(token):
        yield message | {"token": token}

    for token in ("ended", channel.token, channel.token):
        asyncio.run(serve_socket(AsyncMock(iter_json=partial(arriving, token))))
    assert taken == [{"plot": "paint"}]
