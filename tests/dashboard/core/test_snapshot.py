"""A scene is a function of its snapshot alone."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest

from overlapcore.dashboard.core.state.link import Link
from overlapcore.dashboard.core.state.model_settings import NU, WIDTH
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.overlap.scene import overlap_scene

WITHOUT_STREAMLIT = """
import pickle, sys
sys.modules["streamlit"] = None  # Importing it now fails.
frames = [plot.frame(state).json for plot, state in pickle.load(sys.stdin.buffer)]
pickle.dump(frames, sys.stdout.buffer)
"""


def test_every_live_plot_is_the_same_in_a_process_without_streamlit(page, table):
    runs = [page(name, rows=100) for name in ("home", "schemes", "hyperplanes", "ensemble")]
    runs.append(page("overlap", own=table(a=30, b=12), nu=0.3))
    work = [(run.channel.plot, run.session.snapshot()) for run in runs]
    command = [sys.executable, "-c", WITHOUT_STREAMLIT]
    frames = pickle.loads(subprocess.check_output(command, input=pickle.dumps(work)))
    assert frames == [plot.frame(state).json for plot, state in work]
    assert not any(b'"failed":true' in frame for frame in frames)


@pytest.mark.parametrize(
    ("chosen", "defaults", "nu"),
    [({"nu": "0.3"}, {"nu": "0.4"}, 0.3), ({}, {"nu": "0.4"}, 0.4), ({"nu": "9"}, {}, NU.default)],
)
def test_reading_changes_nothing(chosen, defaults, nu):
    state = Snapshot(Link("overlap", dict(chosen), dict(defaults)))
    assert [state[NU], state[NU]] == [nu, nu]
    assert state.link == Link("overlap", chosen, defaults)


def test_a_choice_makes_a_new_snapshot_and_leaves_the_old():
    state = Snapshot(Link("overlap", {"rows": "60"}))
    before, narrow = overlap_scene(state), state.choosing(WIDTH, 0.1)
    assert overlap_scene(narrow).caption != before.caption == overlap_scene(replace(state)).caption
    assert (state.link.chosen, narrow.link.chosen) == (
        {"rows": "60"},
        {"rows": "60", "width": "0.1"},
    )
