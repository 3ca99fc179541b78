import numpy as np
import pytest

from overlapcore.plotting.outlines import trace_regions
from overlapcore.plotting.projection import Projection

SQUARE = Projection(
    np.empty((0, 2)), np.empty(0), np.empty(0), np.empty(0), ("x", "y"), (-2, 2), (-2, 2)
)


def enclosed(path):
    x, y = path.T
    return abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def test_a_disc_is_traced_closely_from_few_questions():
    asked = []

    def answer(points):
        asked.append(len(points))
        return [np.where(np.hypot(*points.T) < 1, "in", "out")]

    (regions,) = trace_regions(answer, SQUARE)
    assert enclosed(regions.areas["in"]) == pytest.approx(np.pi, rel=0.01)
    assert enclosed(regions.areas["out"]) == pytest.approx(16 - np.pi, rel=0.01)
    assert np.nanmax(np.abs(np.hypot(*regions.borders.T) - 1)) < 0.015
    assert sum(asked) < 177**2 / 8


def test_three_answers_have_both_their_borders():
    (regions,) = trace_regions(lambda points: [np.digitize(points[:, 0], [-1, 0.5])], SQUARE)
    areas = [enclosed(regions.areas[name]) for name in "012"]
    assert areas == pytest.approx([4, 6, 6], abs=0.1)
    assert set(regions.borders[:, 0].round(1).tolist()) >= {-1, 0.5}


def test_models_traced_together_keep_their_own_borders():
    both = trace_regions(lambda points: (points > [1, -0.5]).T, SQUARE)
    areas = [enclosed(regions.areas["True"]) for regions in both]
    assert areas == pytest.approx([4, 10], abs=0.1)


def test_one_answer_fills_the_frame_and_has_no_border():
    (regions,) = trace_regions(lambda points: [np.full(len(points), "a")], SQUARE)
    assert enclosed(regions.areas["a"]) == pytest.approx(16)
    assert len(regions.borders) == 0
