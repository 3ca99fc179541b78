"""The sentences and numbers round the Hyperplanes picture, computed from the fit shown."""

import numpy as np

from overlapcore.arrays import Labels
from overlapcore.dashboard.core.fits.holdout import FEWEST_FOR_A_FINDING, Holdout
from overlapcore.dashboard.core.fits.pointing import answers
from overlapcore.dashboard.hyperplanes.figures import (
    BALANCE,
    FIND_OVERLAP,
    SEPARATE,
    THIN,
    TRAINED_ON,
    PlanesView,
)
from overlapcore.dashboard.hyperplanes.fits import (
    MOST_TRAINING_ROWS,
    SEPARATING,
    RatioFit,
    negative_class,
    rows_a_class,
)
from overlapcore.data.dataset import Dataset
from overlapcore.hyperplanes.plane import Plane
from overlapcore.hyperplanes.planes import MOST_TURN, Hyperplanes
from overlapcore.models.bounded_svc import STOPPED_EARLY
from overlapcore.plotting.readout import Readout
from overlapcore.text import counted

_RECALL = "The share of the minority's unseen rows that it finds."
_DISTANCE = "The change in a row's distance to the boundary, from h1's: its root mean square."


def caption(view: PlanesView, fit: RatioFit, asked: float) -> str:
    sentences = [_STEP_CAPTIONS[view.step](view, fit)]
    notes = {name: _note(view, fit.planes, name) for name in view.shown}
    for note in dict.fromkeys(filter(None, notes.values())):
        first, *others = (name for name in notes if notes[name] == note)
        verb = "is" if note.startswith("is ") else "does"
        sentences += [f"{first} {note}.", *(f"So {verb} {name}." for name in others)]
    if asked > fit.ratio and fit.kept_positives == 1:
        sentences.append(f"So few rows can't go past {to_one(fit.ratio)}; more rows would.")
    if view.inspected in TRAINED_ON and view.inspected not in view.shown:
        sentences.append(f"{view.inspected} and its margins come in a later step.")
    if not all(fit.planes[name].converged for name in view.shown):
        sentences.append(STOPPED_EARLY)
    return " ".join(sentences)


def plane_readouts(view: PlanesView, fit: RatioFit) -> list[Readout]:
    """The recall of each step so far, the latest first, and the planes' distances from h1."""
    about = {name: TRAINED_ON[name] for name in view.shown[:2]}
    if view.step == SEPARATE:
        about[SEPARATING] = f"h3 {TRAINED_ON['h3']}, h4 inside it"
    readouts = [
        Readout(f"Recall of {name}", f"{fit.scores[name].recall:.0%}", about[name], _RECALL)
        for name in reversed(about)
    ]
    distances = {name: fit.planes.distance(name) for name in view.shown[1:]}
    known = [f"{name}\u00a0{each:.2f}" for name, each in distances.items() if not np.isnan(each)]
    if known:
        readouts.append(Readout("Each plane's distance from h1", "", " · ".join(known), _DISTANCE))
    return readouts


def row_notes(view: PlanesView, fit: RatioFit, holdout: Holdout) -> Labels:
    """Hover text for the balanced rows: a row's region, and what its plane says."""

    def said_by(name: str) -> Labels:
        decides = name in view.shown and len(fit.planes[name].rows)
        decider = name if decides else "h1" if view.step == BALANCE else "h2"
        is_positive = fit.planes[decider].decision_function(fit.planes.balanced) > 0
        return answers(decider, np.where(is_positive, view.positive, view.negative))

    if view.step < FIND_OVERLAP:
        return said_by("h2")
    inside, outside = (
        f"{TRAINED_ON[name].capitalize()}: " + said_by(name) for name in ("h4", "h3")
    )
    return np.where(fit.planes.detector.in_overlap(holdout.train), inside, outside)


def method_note(data: Dataset, holdout: Holdout, protocol: str) -> str:
    """How the rows were chosen, and what the scores are of."""
    size, counts = rows_a_class(holdout), data.counts
    if size == MOST_TRAINING_ROWS < min(counts.values()):
        rows = f"Trained on a sample of {size} rows a class."
    elif counts[holdout.positive] != counts[negative_class(holdout)]:
        larger = max(counts, key=counts.__getitem__)
        rows = f"To start balanced, “{larger}” was sampled down to {counted(size, 'row')}."
    else:
        rows = f"Trained on {counted(size, 'row')} a class."
    kind = "fresh" if data.source.kind == "generated" else "held-out"
    scores = f"Scores are on {len(holdout.test):,} {kind} rows, weighted to the imbalance shown."
    return f"{rows} {scores}" + (f" {protocol}." if protocol else "")


def to_one(ratio: float) -> str:
    return f"{round(ratio, 1):g}:1"


def _balanced(view: PlanesView, fit: RatioFit) -> str:
    return (
        f"h1 is a linear SVM on {counted(len(fit.planes.h1.rows) // 2, 'row')} of each class. "
        f"It finds {fit.scores['h1'].recall:.0%} of "
        f"{counted(fit.tested_positives, 'unseen row')} of “{view.positive}”."
    )


def _thinned(view: PlanesView, fit: RatioFit) -> str:
    planes, everyone = fit.planes, len(fit.planes.h1.rows) // 2
    kept = f"With {fit.kept_positives} of {counted(everyone, 'row')} of “{view.positive}” left"
    before, after = (fit.scores[name].recall for name in ("h1", "h2"))
    tested = counted(fit.tested_positives, "unseen row")
    offset, moved = round(planes.offset("h2"), 2), ""
    if offset and planes.angle("h2") <= MOST_TURN:
        moved = f"h2 has moved towards “{view.class_name(offset > 0)}”, and "
    return f"{kept}, {moved}recall on {tested} goes from {before:.0%} to {after:.0%}."


def _overlap(view: PlanesView, fit: RatioFit) -> str:
    negatives, positives = _class_sizes(view, fit.planes.h4)
    if not negatives + positives:
        return "An SVDD is fitted round each class of the thinned data. No row lies inside both."
    enough = min(negatives, positives) >= FEWEST_FOR_A_FINDING
    ratio = f", which is {to_one(negatives / positives)}" if enough else ""
    return (
        f"An SVDD is fitted round each class. Both boundaries hold {counted(negatives, 'row')} of "
        f"“{view.negative}” and {positives} of “{view.positive}”{ratio}; the thinned data as a "
        f"whole is {to_one(fit.ratio)}."
    )


def _separated(view: PlanesView, fit: RatioFit) -> str:
    h1, h2, both = (f"{fit.scores[name].recall:.0%}" for name in ("h1", "h2", SEPARATING))
    return (
        f"At {to_one(fit.ratio)}, h2 finds {h2} of “{view.positive}” and {SEPARATING} find {both}, "
        f"against h1's {h1}."
    )


_STEP_CAPTIONS = {BALANCE: _balanced, THIN: _thinned, FIND_OVERLAP: _overlap, SEPARATE: _separated}


def _class_sizes(view: PlanesView, plane: Plane) -> tuple[int, int]:
    """A plane's negative and positive training rows."""
    positives = int(np.sum(view.rows.labels[plane.rows] == view.positive))
    return len(plane.rows) - positives, positives


def _note(view: PlanesView, planes: Hyperplanes, name: str) -> str:
    """How a plane is degenerate or turned or, for h3 and h4, whether it came back towards h1."""
    plane, angle = planes[name], planes.angle(name)
    if plane.answers_positive is not None:
        said = view.class_name(plane.answers_positive)
        if plane.w.any():
            return f"says “{said}” for all the rows that it was trained on"
        return f"says only “{said}”: {plane.degenerate}"
    if plane.degenerate:
        return f"is missing: {plane.degenerate}"
    if name == "h1" or (name == "h2" and view.step != THIN):
        return ""
    sizes = _class_sizes(view, plane)
    fewest, label = min(zip(sizes, (view.negative, view.positive), strict=True))
    if name != "h2" and fewest < FEWEST_FOR_A_FINDING:
        return f"rests on {counted(fewest, 'row')} of “{label}”, too few to judge it by"
    if angle > MOST_TURN:
        return "is reversed" if angle > 180 - MOST_TURN else "lies across h1"
    own, h2 = (round(planes.distance(each), 2) for each in (name, "h2"))
    if name == "h2" or np.isnan(own + h2):
        return ""
    if own == h2:
        return "is as far from h1 as h2 is"
    return f"is {'nearer' if planes.is_nearer(name) else 'further from'} h1 than h2 is"
