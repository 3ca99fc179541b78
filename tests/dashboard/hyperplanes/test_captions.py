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
    has_normal: bool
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
        plane.w.any(),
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
    assert ("moved" in text) == (h2.angle <= 45 and abs(h2.offset) > 0.005)
    if "moved" in text:
        assert f"towards “{view.positive if h2.offset > 0 else view.negative}”" in text


def check_overlap(text, h2, h4):
    expected = [h4.negatives, h4.positives] if h4.answers else []
    if min(h4.negatives, h4.positives) >= 5:
        expected.append(h4.negatives / h4.positives)
    if h4.answers:
        expected.append(h2.negatives / h2.positives)
    assert numbers(text) == pytest.approx(expected, abs=0.0501)


def expected_note(name, own, h2, view):
    if not own.answers:
        return "is missing"
    if len(own.answers) == 1:
        said = view.positive if True in own.answers else view.negative
        return f"says “{said}” for all the rows" if own.has_normal else f"says only “{said}”"
    if name in ("h3", "h4") and (fewest := min(own.positives, own.negatives)) < 5:
        return f"rests on {fewest} row"
    if own.angle > 45 and (name != "h2" or view.step == 2):
        return "is reversed" if own.angle > 135 else "lies across"
    if name in ("h1", "h2") or np.isnan(own.distance + h2.distance):
        return None
    if round(own.distance, 2) == round(h2.distance, 2):
        return "is as far from"
    return "is nearer" if own.distance < h2.distance else "is further"


def check_notes(text, planes, view):
    notes = {}
    for sentence in text.split(". ")[1:]:
        if again := re.match(r"So (?:is|does) (h\d)", sentence):
            notes[again[1]] = list(notes.values())[-1]
        elif re.match(r"h\d ", sentence):
            notes[sentence[:2]] = sentence[3:]
    for name in view.shown:
        expected = expected_note(name, planes[name], planes["h2"], view)
        assert notes[name].startswith(expected) if expected else name not in notes


def check_readouts(readouts, planes):
    recalls = [numbers(each.value)[0] for each in readouts[1:3]]
    assert recalls == pytest.approx([100 * planes[key].recall for key in ("h2", "h1")], abs=0.501)
    distances = [planes[key].distance for key in ("h2", "h3", "h4")]
    said = [number for each in readouts[3:] for number in numbers(each.detail)]
    assert said == pytest.approx([each for each in distances if not np.isnan(each)], abs=0.00501)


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
        check_notes(thinned, planes, views[1])
        check_notes(separated, planes, views[3])
        check_readouts(plane_readouts(views[3], fit), planes)
