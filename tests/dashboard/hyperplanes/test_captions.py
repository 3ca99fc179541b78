"""Every frame's words, against numbers worked out here from each plane's w, b and rows."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pytest

from overlapcore.dashboard.core.state.selected_data import RATIO
from overlapcore.dashboard.hyperplanes.captions import caption, plane_readouts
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
    offset: float = np.nan
    angle: float = np.nan
    distance: float = np.nan


def measure(plane, h1, holdout):
    points, is_positive = holdout.train_points, holdout.train_labels == holdout.positive
    unseen = holdout.tested.points[holdout.test_labels == holdout.positive]
    found = Measured(
        is_positive[plane.rows].sum(),
        (~is_positive[plane.rows]).sum(),
        np.mean(unseen @ plane.w + plane.b > 0),
        set(points[plane.rows] @ plane.w + plane.b > 0),
    )
    if len(found.answers) == 2 and not h1.degenerate:
        own, first = (np.append(each.w, each.b) / np.hypot(*each.w) for each in (plane, h1))
        centre, change = np.append(points.mean(axis=0), 1), own - first
        found.offset = -(own @ centre - (first @ centre) * (own[:2] @ first[:2]))
        found.angle = np.degrees(np.arccos(np.clip(own[:2] @ first[:2], -1, 1)))
        spread = change[:2] @ np.cov(points.T, bias=True) @ change[:2]
        found.distance = np.sqrt(spread + (change @ centre) ** 2)
    return found


def numbers(text):
    """Plane names, class names and the "1" of a ratio are not numbers."""
    text = re.sub(r"“.*?”|h\d|F1|:1", "", text).replace(",", "").replace("−", "-")
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", text)]


def first_sentence(text):
    return re.split(r"\.(?: |$)", text)[0]


def check_thinning(text, h1, h2, tested, view):
    said = numbers(text)
    assert said[:2] == [h2.positives, h1.positives]
    assert said[-3:] == pytest.approx([tested, 100 * h1.recall, 100 * h2.recall], abs=0.501)
    assert ("reversed" in text, "across" in text) == (h2.angle > 135, 45 < h2.angle <= 135)
    assert ("moved" in text) == (h2.angle <= 45 and abs(h2.offset) > 0.005)
    if "moved" in text:
        assert said[2] == pytest.approx(abs(h2.offset), abs=0.00501)
        assert f"towards “{view.positive if h2.offset > 0 else view.negative}”" in text


def check_overlap(text, h2, h4):
    expected = [h4.negatives, h4.positives] if h4.answers else []
    if min(h4.negatives, h4.positives) >= 5:
        expected.append(h4.negatives / h4.positives)
    if h4.answers:
        expected.append(h2.negatives / h2.positives)
    assert numbers(text) == pytest.approx(expected, abs=0.0501)


def check_nearness(text, own, h2):
    fewest = min(own.positives, own.negatives)
    if own.angle > 45:
        words, said = "is reversed" if own.angle > 135 else "lies across", [round(own.angle)]
    elif fewest < 5:
        words, said = "too few to judge", [fewest]
    elif np.isnan(h2.distance):
        words, said = "at a distance of", [own.distance]
    elif round(own.distance, 2) == round(h2.distance, 2):
        words, said = "as far from", [own.distance]
    else:
        words = "is nearer" if own.distance < h2.distance else "is further"
        said = [own.distance, h2.distance]
    assert words in text
    assert numbers(text) == pytest.approx([own.positives + own.negatives, *said], abs=0.00501)


def check_plane(name, text, readout, own, h2, view):
    sentences = re.split(r"\.(?: |$)", text)
    about = [each for each in sentences if re.match(rf"(Each of (h\d, )*)?{name}\b", each)]
    if len(own.answers) < 2:
        (note,) = about
        assert readout.detail.startswith("no plane")
        assert ("is missing" in note) == (not own.answers)
        for answer in own.answers:
            assert f"“{view.positive if answer else view.negative}”" in note
            assert ("says only" in note) == (own.recall == answer or name in ("h3", "h4"))
            assert "says only" not in note or numbers(readout.value) == [100 * answer]
        return
    assert numbers(readout.value)[0] == pytest.approx(100 * own.recall, abs=0.501)
    if name == "h1" or np.isnan(own.angle):
        assert not about
        return
    assert numbers(readout.detail)[-2] == round(own.angle)
    offset = [] if own.angle > 135 else [own.offset]
    assert numbers(readout.detail)[:-2] == pytest.approx(offset, abs=0.00501)
    if name != "h2":
        check_nearness(*about, own, h2)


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
        balanced, thinned, overlap, separated = (caption(view, fit, asked) for view in views)
        expected = [h1.positives, 100 * h1.recall, tested]
        assert numbers(balanced)[:3] == pytest.approx(expected, abs=0.501)
        check_thinning(first_sentence(thinned), h1, h2, tested, views[1])
        check_overlap(first_sentence(overlap.split(". ", 1)[1]), h2, h4)
        readouts = plane_readouts(views[3], fit)[1:]
        for (key, own), readout in zip(planes.items(), readouts, strict=False):
            check_plane(key, separated, readout, own, h2, views[3])
