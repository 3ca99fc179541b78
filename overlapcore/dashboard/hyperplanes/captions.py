"""The sentences and numbers round the Hyperplanes picture, computed from the fit shown."""

from dataclasses import replace

import numpy as np

from overlapcore.dashboard.core.fits.holdout import FEWEST_FOR_A_FINDING, Holdout
from overlapcore.dashboard.hyperplanes.figures import (
    BALANCE,
    FIND_OVERLAP,
    SEPARATE,
    THIN,
    PlanesView,
)
from overlapcore.dashboard.hyperplanes.fits import (
    MOST_TRAINING_ROWS,
    SEPARATING,
    PlaneScore,
    RatioFit,
    negative_class,
    rows_a_class,
)
from overlapcore.data.dataset import Dataset
from overlapcore.hyperplanes.plane import Plane
from overlapcore.hyperplanes.planes import MOST_TURN, Hyperplanes
from overlapcore.plotting.readout import Readout
from overlapcore.text import counted

TRAINED_ON = {"h1": "balanced", "h2": "thinned", "h3": "outside overlap", "h4": "in the overlap"}

_MEASURES = (
    "The offset is how far the plane has moved from h1 into the minority, at the data's centre. "
    "Recall and F1 are the minority's, with this plane alone deciding all the unseen rows."
)


def caption(view: PlanesView, fit: RatioFit, asked: float) -> str:
    sentences = [_STEP_CAPTIONS[view.step](view, fit), *_degenerate_notes(view, fit)]
    if asked > fit.ratio and fit.kept_positives == 1:
        sentences.append(f"So few rows can't go past {to_one(fit.ratio)}; more rows would.")
    if view.inspected in TRAINED_ON and view.inspected not in view.shown:
        sentences.append(f"{view.inspected} and its margins come in a later step.")
    return " ".join(filter(None, sentences))


def plane_readouts(view: PlanesView, fit: RatioFit) -> list[Readout]:
    """Each plane's recall, the step's own first."""
    shown = {}
    for name in view.shown:
        offset, score, facts = fit.planes.offset(name), fit.scores[name], []
        if fit.planes[name].degenerate:
            facts.append("no plane")
        elif name != "h1" and not np.isnan(offset):
            moved = "reversed" if _is_reversed(fit.planes, name) else f"offset {signed(offset)}"
            facts += [moved, f"angle {fit.planes.angle(name):.0f}°"]
        shown[name] = _recall(f"{name}, {TRAINED_ON[name]}", score, facts, _MEASURES)
    if view.step == SEPARATE:
        explained = "h4 decides the unseen rows that fall in the overlap, and h3 all the others."
        shown[SEPARATING] = _recall(SEPARATING, fit.scores[SEPARATING], ["separating"], explained)
    first = shown.pop(list(shown)[-1])
    return [replace(first, label=f"Recall of {first.label}"), *shown.values()]


def all_features_readout(view: PlanesView, fit: RatioFit, features: int) -> Readout:
    def offset(name: str) -> str:
        angle = fit.planes.angle(name)
        return signed(fit.planes.offset(name)) + (f" at {angle:.0f}°" if angle > MOST_TURN else "")

    offsets = " · ".join(f"{name} {offset(name)}" for name in view.shown[1:])
    explained = (
        "The same planes fitted on every feature. One that is degenerate has no offset. "
        f"An angle from h1 is given if it is over {MOST_TURN:g}°."
    )
    return Readout(f"Offsets in all {features} features", "", offsets, explained)


def method_note(data: Dataset, holdout: Holdout, projected: bool, protocol: str) -> str:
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
    drawn = f"Drawn and refitted in 2 of {data.X.shape[1]} features. " if projected else ""
    return f"{drawn}{rows} {scores}" + (f" {protocol}." if protocol else "")


def to_one(ratio: float) -> str:
    return f"{round(ratio, 1):g}:1"


def signed(offset: float) -> str:
    return "none" if np.isnan(offset) else f"{round(offset, 2) + 0:+.2f}".replace("-", "−")


def _balanced(view: PlanesView, fit: RatioFit) -> str:
    return (
        f"h1 is a linear SVM on {counted(len(fit.planes.h1.rows) // 2, 'row')} of each class. "
        f"It finds {fit.scores['h1'].recall:.0%} of "
        f"{counted(fit.tested_positives, 'unseen row')} of “{view.positive}”."
    )


def _thinned(view: PlanesView, fit: RatioFit) -> str:
    offset, everyone = round(fit.planes.offset("h2"), 2), len(fit.planes.h1.rows) // 2
    kept = f"With {fit.kept_positives} of {counted(everyone, 'row')} of “{view.positive}” left"
    before, after = (fit.scores[name].recall for name in ("h1", "h2"))
    tested = counted(fit.tested_positives, "unseen row")
    recall = f"recall on {tested} goes from {before:.0%} to {after:.0%}"
    if np.isnan(offset):
        return f"{kept}, {recall}."
    if turn := _turn(fit.planes, "h2"):
        return f"{kept}, h2 {turn}, and {recall}."
    if offset == 0:
        return f"{kept}, h2 has no offset from h1, and {recall}."
    side = view.positive if offset > 0 else view.negative
    return f"{kept}, h2 has moved {abs(offset):.2f} towards “{side}”, and {recall}."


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
    planes, places = fit.planes, {"h3": "outside the overlap", "h4": "in the overlap"}
    return " ".join(
        f"{name} ({counted(len(planes[name].rows), 'row')} {place}) "
        f"{_turn(planes, name) or _nearness(view, planes, name)}."
        for name, place in places.items()
        if not (planes[name].degenerate or planes.h1.degenerate)
    )


_STEP_CAPTIONS = {BALANCE: _balanced, THIN: _thinned, FIND_OVERLAP: _overlap, SEPARATE: _separated}


def _class_sizes(view: PlanesView, plane: Plane) -> tuple[int, int]:
    """A plane's negative and positive training rows."""
    positives = int(np.sum(view.projection.labels[plane.rows] == view.positive))
    return len(plane.rows) - positives, positives


def _is_reversed(planes: Hyperplanes, name: str) -> bool:
    return planes.angle(name) > 180 - MOST_TURN


def _turn(planes: Hyperplanes, name: str) -> str:
    """Empty unless the plane is turned too far from h1 to be called near it."""
    angle = planes.angle(name)
    if _is_reversed(planes, name):
        return f"is reversed, at {angle:.0f}° to h1"
    return f"lies across h1, at {angle:.0f}°" if angle > MOST_TURN else ""


def _nearness(view: PlanesView, planes: Hyperplanes, name: str) -> str:
    sizes = _class_sizes(view, planes[name])
    fewest, label = min(zip(sizes, (view.negative, view.positive), strict=True))
    if fewest < FEWEST_FOR_A_FINDING:
        return f"rests on {counted(fewest, 'row')} of “{label}”, too few to judge it by"
    own, h2 = (f"{planes.distance(each):.2f}" for each in (name, "h2"))
    if planes.h2.degenerate:
        return f"is at a distance of {own} from h1"
    if own == h2:
        return f"is as far from h1 as h2 is: {own}"
    nearness = "nearer" if planes.is_nearer(name) else "further from"
    return f"is {nearness} h1 than h2 is: {own} against {h2}"


def _degenerate_notes(view: PlanesView, fit: RatioFit) -> list[str]:
    """One sentence for each way in which planes are degenerate."""
    names_by_note: dict[str, list[str]] = {}
    for name in view.shown:
        if fit.planes[name].degenerate:
            note = _degenerate_note(view, fit.planes[name], fit.scores[name].recall)
            names_by_note.setdefault(note, []).append(name)
    return [
        f"{names[0] if len(names) == 1 else 'Each of ' + ', '.join(names)} {note}."
        for note, names in names_by_note.items()
    ]


def _degenerate_note(view: PlanesView, plane: Plane, recall: float) -> str:
    if plane.answers_positive is None:
        return f"is missing: {plane.degenerate}"
    answer = view.predicted_class(plane)
    if recall == float(plane.answers_positive):
        return f"says only “{answer}” (shaded): {plane.degenerate}"
    return (
        f"says “{answer}” for all its training rows (shaded), "
        "but some unseen rows lie beyond its line"
    )


def _recall(label: str, score: PlaneScore, facts: list[str], help: str) -> Readout:
    if np.isnan(score.recall):
        return Readout(label, "–", " · ".join(facts), help)
    return Readout(label, f"{score.recall:.0%}", " · ".join([*facts, f"F1 {score.f1:.2f}"]), help)
