import gzip
import json
import math
import re
import time
from base64 import b64decode
from dataclasses import replace

import pytest

from overlapcore.dashboard.core.lessons import handout
from overlapcore.dashboard.core.state.selected_data import title
from overlapcore.errors import InputError


@pytest.fixture(autouse=True)
def no_deadline(monkeypatch):
    monkeypatch.setattr(handout, "_SECONDS", math.inf)


def saved(run, label):
    channel, state = run.channel, run.session.snapshot()
    setting = next(each for each in channel.run.plot_sliders if each.label == label)
    return handout.web_page(channel.plot, state, setting, "Title", title(state)).decode()


def frames_of(html):
    data = json.loads(re.search(r'id="frames">(.*?)</script>', html)[1])
    lines = gzip.decompress(b64decode(data["packed"])).splitlines()
    return [json.loads(line) for line in lines], data["start"]


def test_each_frame_is_the_page_at_that_value_and_the_visitor_keeps_theirs(page):
    run = page("hyperplanes", rows=60, thin=3.33)
    frames, start = frames_of(saved(run, "Imbalance"))
    stops = frames[0]["sliders"][0]["stops"]

    assert (stops[0], stops[start], stops[-1]) == (1, 3.33, 20)
    assert frames[start]["scene"] == run.scene("hyperplanes")
    assert frames[-1]["scene"] == page("hyperplanes", rows=60, thin=20).scene("hyperplanes")
    assert run.session.link.chosen == {"rows": "60", "thin": "3.33"}


def test_the_same_settings_give_the_same_file_at_any_time(page, monkeypatch):
    run, now = page("overlap", rows=60), time.time
    first = saved(run, "Label noise")
    monkeypatch.setattr(time, "time", lambda: now() + 60)
    assert len({first, saved(run, "Label noise")}) == 1


def test_a_large_picture_gets_fewer_stops_and_an_impossible_one_a_message(page, monkeypatch):
    run = page("overlap", rows=60)
    whole = saved(run, "Label noise")
    monkeypatch.setattr(handout, "MOST_BYTES", len(whole.encode()) - 1)
    every, fewer = (
        frames_of(html)[0][0]["sliders"][0]["stops"] for html in (whole, saved(run, "Label noise"))
    )
    assert fewer == every[::2]

    monkeypatch.setattr(handout, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="too detailed"):
        saved(run, "Label noise")


def test_only_what_holds_still_is_said_to_be_fixed(page):
    html = saved(page("ensemble", stage="threshold", cost=5, rows=60, ratio=2), "C")
    footer = re.search("<footer>(.*?)</footer>", html, flags=re.S)[1]
    assert "Imbalance: 2:1" in footer
    assert "Threshold:" not in footer


@pytest.mark.parametrize(
    ("name", "query", "said"),
    [
        (
            "hyperplanes",
            {"plane-weights": 1, "seed": 4},
            ["weights: on", "Seed: 4", "Rows: 60"],
        ),
        ("ensemble", {"stage": "threshold", "cost": 5, "ratio": 2}, ["Cost of a miss: 5"]),
    ],
)
def test_a_saved_page_names_every_setting_that_decides_it(page, name, query, said):
    html = saved(page(name, rows=60, **query), "C")
    footer = re.search("<footer>(.*?)</footer>", html, flags=re.S)[1]
    assert [each for each in said if each not in footer] == []


def test_users_text_stays_text(page, table):
    markup = "</script><img src=x>"
    data = table(**{markup: 20, "b": 10})
    data = replace(data, source=replace(data.source, name="<img>.csv"))
    html = saved(page("overlap", own=data), "ν (nu)")
    outside_scripts = re.sub(r"<script.*?</script>", "", html, flags=re.S)
    assert "<img" not in outside_scripts
    assert "&lt;img&gt;.csv" in outside_scripts


def test_a_page_that_cannot_be_saved_says_why_at_its_button(page, monkeypatch):
    monkeypatch.setattr(handout, "MOST_BYTES", 1000)
    run = page("overlap", rows=60)
    for _ in range(2):  # AppTest forgets that a popover is open.
        run.app.session_state["save"] = True
        for button in run.app.button:
            if button.label == "Save as a web page":
                button.click()
        run.app.run()
    assert "too detailed" in run.app.error[0].value
    assert not run.session.requests
