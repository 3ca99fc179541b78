"""The sentences and numbers round the Hyperplanes picture, all from the fit on show."""

import numpy as np

from overlapcore.dashboard.core.live import Readout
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
    Trial,
)
from overlapcore.data.dataset import Dataset
from overlapcore.text import counted

TRAINED_ON = {"h1": "balanced", "h2": "thinned", "h3": "outside overlap", "h4": "in the overlap"}

_MEASURES = (
    "The offset is how far the plane has moved from h1 into the minority, at the data's centre. "
    "Recall and F1 are the minority's, with this plane alone deciding all the unseen rows."
)


def caption(on: PlanesView, stage: RatioFit, asked: float) -> str:
    sentences = [_STORIES[on.step](on, stage), *_failures(on, stage)]
    if asked > stage.ratio and stage.kept_positives == 1:
        sentences.append(f"So few rows can't go past {stage.ratio:g}:1; more rows would.")
    if on.inspected in TRAINED_ON and on.inspected not in on.shown:
        sentences.append(f"{on.inspected} and its margins come in a later step.")
    return " ".join(filter(None, sentences))


def plane_readouts(on: PlanesView, stage: RatioFit) -> list[Readout]:
    shown = []
    for name in on.shown:
        offset, detail, value = stage.planes.offset(name), _scores(stage.scores[name]), ""
        if stage.planes[name].degenerate:
            value = "no plane"
        elif name != "h1" and not np.isnan(offset):
            value = f"offset {signed(offset)}"
            detail += f" · angle {stage.planes.angle(name):.0f}°"
        shown.append(Readout(f"{name}: {TRAINED_ON[name]}", value, detail, _MEASURES))
    if on.step == SEPARATE:
        explained = "h4 decides the unseen rows that fall in the overlap, and h3 all the others."
        detail = _scores(stage.scores[SEPARATING])
        shown.append(Readout(f"{SEPARATING}: the separating scheme", "", detail, explained))
    return shown


def full_space(on: PlanesView, stage: RatioFit, features: int) -> Readout:
    offsets = " · ".join(f"{name} {signed(stage.planes.offset(name))}" for name in on.shown[1:])
    explained = "The same planes fitted on every feature. One that is degenerate has no offset."
    return Readout(f"Offsets in all {features} features", "", offsets, explained)


def method_note(data: Dataset, trial: Trial, projected: bool) -> str:
    """How the rows were chosen, and what the scores are of."""
    size, counts = trial.rows_a_class, data.counts
    if size == MOST_TRAINING_ROWS < min(counts.values()):
        rows = f"Trained on a sample of {size} rows a class."
    elif counts[trial.positive] != counts[trial.negative]:
        larger = max(counts, key=counts.__getitem__)
        rows = f"To start balanced, “{larger}” was sampled down to {size} rows."
    else:
        rows = f"Trained on {size} rows a class."
    kind = "fresh" if data.source.kind == "generated" else "held-out"
    scores = f"Scores are on {len(trial.unseen):,} {kind} rows, weighted to the imbalance shown."
    drawn = f"Drawn and refitted in 2 of {data.X.shape[1]} features. " if projected else ""
    return f"{drawn}{rows} {scores}"


def signed(offset: float) -> str:
    return "none" if np.isnan(offset) else f"{round(offset, 2) + 0:+.2f}".replace("-", "−")


def _balanced(on: PlanesView, stage: RatioFit) -> str:
    fitted = f"h1 is a linear SVM on {counted(stage.kept_positives, 'row')} of each class."
    return (
        f"{fitted} It finds {stage.scores['h1'].recall:.0%} of the unseen rows of “{on.positive}”."
    )


def _thinned(on: PlanesView, stage: RatioFit) -> str:
    offset, everyone = round(stage.planes.offset("h2"), 2), len(stage.planes.h1.rows) // 2
    kept = f"With {stage.kept_positives} of {everyone} rows of “{on.positive}” left"
    before, after = (stage.scores[name].recall for name in ("h1", "h2"))
    recall = f"recall goes from {before:.0%} to {after:.0%}"
    if np.isnan(offset):
        return f"{kept}, {recall}."
    if offset == 0:
        return f"{kept}, h2 has no offset from h1, and {recall}."
    side = on.positive if offset > 0 else on.negative
    return f"{kept}, h2 has moved {abs(offset):.2f} towards “{side}”, and {recall}."


def _overlap(on: PlanesView, stage: RatioFit) -> str:
    inside = on.projection.labels[stage.planes.h4.rows]
    if not len(inside):
        return "An SVDD is fitted round each class of the thinned data. No row lies inside both."
    positives = int(np.sum(inside == on.positive))
    negatives = len(inside) - positives
    ratio = f", which is {negatives / positives:.1f}:1" if positives and negatives else ""
    return (
        f"An SVDD is fitted round each class. Inside both lie {counted(negatives, 'row')} of "
        f"“{on.negative}” and {positives} of “{on.positive}”{ratio}; the thinned data as a whole "
        f"is {stage.ratio:.1f}:1."
    )


def _separated(on: PlanesView, stage: RatioFit) -> str:
    planes = stage.planes
    distance = {name: round(abs(planes.offset(name)), 2) for name in ("h2", "h3", "h4")}
    if np.isnan(distance["h2"]):
        return ""

    def against_h2(name: str) -> str:
        if distance[name] == distance["h2"]:
            return "as far from h1 as h2 is"
        return f"{'nearer' if distance[name] < distance['h2'] else 'further from'} h1 than h2 is"

    places = {"h3": "outside the overlap", "h4": "in the overlap"}
    return " ".join(
        f"{name} ({counted(len(planes[name].rows), 'row')} {place}) is {against_h2(name)}."
        for name, place in places.items()
        if not planes[name].degenerate
    )


_STORIES = {BALANCE: _balanced, THIN: _thinned, FIND_OVERLAP: _overlap, SEPARATE: _separated}


def _failures(on: PlanesView, stage: RatioFit) -> list[str]:
    """One sentence for each way in which planes are degenerate."""
    names_by_fate: dict[tuple[str, str], list[str]] = {}
    for name in on.shown:
        plane = stage.planes[name]
        if plane.degenerate:
            has_answer = plane.answers_positive is not None
            outcome = f"says only “{on.answer(plane)}” (shaded)" if has_answer else "is missing"
            names_by_fate.setdefault((outcome, plane.degenerate), []).append(name)
    return [
        f"{names[0] if len(names) == 1 else 'Each of ' + ', '.join(names)} {outcome}: {reason}."
        for (outcome, reason), names in names_by_fate.items()
    ]


def _scores(score: PlaneScore) -> str:
    return "" if np.isnan(score.recall) else f"recall {score.recall:.0%} · F1 {score.f1:.2f}"
