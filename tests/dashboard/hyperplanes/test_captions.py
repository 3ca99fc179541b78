"""Every frame's words, against numbers worked out here from each plane's w, b and rows."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pytest

from overlapcore.dashboard.core.state.selected_data import RATIO
from overlapcore.dashboard.hyperplanes.captions import answer, caveats
from overlapcore.dashboard.hyperplanes.figures import PlanesView
from overlapcore.dashboard.hyperplanes.fits import (
    PlaneSettings,
    balanced_projected_holdout,
    fit_ratio,
    negative_class,
)
from overlapcore.dashboard.hyperplanes.scene import PLANE_NU, PLANE_WIDTH
from overlapcore.data.generators import GENERATORS, generate
from overlapcore.data.preprocess import encode
from overlapcore.data.source import GeneratorSettings
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.io.loading import load_dataset
from overlapcore.models.detector import DetectorSettings
from overlapcore.plotting.projection import most_separating_pair, on_features
from overlapcore.plotting.theme import Palette

NAMES = [*GENERATORS, *(name for name, entry in CATALOGUE.items() if entry.available)]


@dataclass
class Measured:
    positives: int
    negatives: int
    recall: float
    answers: set
    has_normal: bool
    offset: float = np.nan
    angle: float = np.nan


def measure(plane, h1, holdout):
    points, is_positive = holdout.train_points, holdout.train_labels == holdout.positive
    unseen = holdout.tested.points[holdout.test_labels == holdout.positive]
    found = Measured(
        is_positive[plane.rows].sum(),
        (~is_positive[plane.rows]).sum(),
        np.mean(unseen @ plane.w + plane.b > 0),
        set(points[plane.rows] @ plane.w + plane.b > 0),
        plane.w.any(),
    )
    if len(found.answers) == 2 and not h1.degenerate:
        own, first = (np.append(each.w, each.b) / np.hypot(*each.w) for each in (plane, h1))
        centre = np.append(points.mean(axis=0), 1)
        found.offset = -(own @ centre - (first @ centre) * (own[:2] @ first[:2]))
        found.angle = np.degrees(np.arccos(np.clip(own[:2] @ first[:2], -1, 1)))
    return found


def numbers(text):
    """Plane names, class names and the "1" of a ratio are not numbers."""
    text = re.sub(r"“.*?”|h\d|F1|:1", "", text).replace(",", "").replace("−", "-")
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", text)]


def check_undersampling(text, h1, h2, view):
    expected = [h2.negatives / h2.positives, 100 * h1.recall, 100 * h2.recall]
    assert numbers(text) == pytest.approx(expected, abs=0.501)
    assert ("moves" in text) == (h2.angle <= 45 and abs(h2.offset) > 0.005)
    assert ("turns" in text) == (h2.angle > 45)
    assert ("is lost" in text) == (not h2.has_normal)
    if "moves" in text:
        assert f"towards “{view.positive if h2.offset > 0 else view.negative}”" in text


def check_overlap(text, h2, h4):
    expected = [h4.negatives, h4.positives]
    if min(expected) >= 5:
        expected = [h4.negatives / h4.positives]
    expected = [*expected, h2.negatives / h2.positives] if h4.answers else []
    assert numbers(text) == pytest.approx(expected, abs=0.0501)


def expected_flaw(name, own, view):
    if not own.answers:
        return "no plane"
    if len(own.answers) == 1:
        said = view.positive if True in own.answers else view.negative
        return f"“{said}” for every training row" if own.has_normal else f"always “{said}”"
    if name in ("h3", "h4") and (fewest := min(own.positives, own.negatives)) < 5:
        return f"only {fewest} row"
    if own.angle > 45 and (name != "h2" or view.step == 2):
        return "facing the other way" if own.angle > 135 else "turned across"
    return None


def check_flaws(text, planes, view):
    found = (re.match(r"(h\d(?:, h\d)*): (.*)", sentence) for sentence in text.split(". "))
    flaws = {name: each[2] for each in found if each for name in each[1].split(", ")}
    for name in view.shown:
        expected = expected_flaw(name, planes[name], view)
        assert flaws[name].startswith(expected) if expected else name not in flaws


@pytest.mark.parametrize("name", NAMES)
def test_every_frame_says_what_its_planes_do(name):
    data = generate(name, GeneratorSettings()) if name in GENERATORS else load_dataset(name)
    data = data.one_against_rest(data.positive)
    encoded = encode(data)
    projection = on_features(data, encoded, most_separating_pair(encoded.values, data.labels))
    holdout = balanced_projected_holdout(data, 0, projection)
    tested = np.sum(holdout.test_labels == holdout.positive)
    classes = holdout.positive, negative_class(holdout)
    views = [PlanesView(holdout.projection, *classes, Palette(classes), n) for n in (1, 2, 3, 4)]
    settings = PlaneSettings(DetectorSettings(PLANE_NU.default, PLANE_WIDTH.default))
    # One ratio for each count of rows that the slider can leave.
    rows = len(holdout.train) // 2
    stops = replace(RATIO, high=20).stops()
    for asked in {max(1, round(rows / stop)): stop for stop in stops}.values():
        fit = fit_ratio(holdout, asked, settings)
        planes = {key: measure(fit.planes[key], fit.planes.h1, holdout) for key in views[3].shown}
        h1, h2, _, h4 = planes.values()
        balanced, undersampled, overlap, separated = (answer(view, fit)[0] for view in views)
        assert numbers(balanced) == pytest.approx([100 * h1.recall], abs=0.501)
        check_undersampling(undersampled, h1, h2, views[1])
        check_overlap(overlap, h2, h4)
        assert numbers(separated)[:3] == numbers(undersampled)
        recalls = [numbers(each.value)[0] for each in answer(views[3], fit)[1]]
        assert recalls == [numbers(separated)[at] for at in (2, 1, 3)]
        for view in (views[1], views[3]):
            note = caveats(view, fit, asked)
            check_flaws(note, planes, view)
            rows = re.search(r"keeps (\d+) of its (\d+) .* share of ([\d,]+)", note).groups()
            assert numbers(" ".join(rows)) == [h2.positives, h1.positives, tested]
