"""The sentences and numbers round the Hyperplanes picture, computed from the fit shown."""

import numpy as np

from overlapcore.dashboard.core.holdout import Holdout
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
    negative_class,
    rows_a_class,
)
from overlapcore.data.dataset import Dataset
from overlapcore.text import counted

TRAINED_ON = {"h1": "balanced", "h2": "thinned", "h3": "outside overlap", "h4": "in the overlap"}

_MEASURES = (
    "The offset is how far the plane has moved from h1 into the minority, at the data's centre. "
    "Recall and F1 are the minority's, with this plane alone deciding all the unseen rows."
)


def caption(view: PlanesView, fit: RatioFit, asked: float) -> str:
    sentences = [_STEP_CAPTIONS[view.step](view, fit), *_degenerate_notes(view, fit)]
    if asked > fit.ratio and fit.kept_positives == 1:
        sentences.append(f"So few rows can't go past {fit.ratio:g}:1; more rows would.")
    if view.inspected in TRAINED_ON and view.inspected not in view.shown:
        sentences.append(f"{view.inspected} and its margins come in a later step.")
    return " ".join(filter(None, sentences))


def plane_readouts(view: PlanesView, fit: RatioFit) -> list[Readout]:
    shown = []
    for name in view.shown:
        offset, detail, value = fit.planes.offset(name), _scores(fit.scores[name]), ""
        if fit.planes[name].degenerate:
            value = "no plane"
        elif name != "h1" and not np.isnan(offset):
            value = f"offset {signed(offset)}"
            detail += f" · angle {fit.planes.angle(name):.0f}°"
        shown.append(Readout(f"{name}: {TRAINED_ON[name]}", value, detail, _MEASURES))
    if view.step == SEPARATE:
        explained = "h4 decides the unseen rows that fall in the overlap, and h3 all the others."
        detail = _scores(fit.scores[SEPARATING])
        shown.append(Readout(f"{SEPARATING}: the separating scheme", "", detail, explained))
    return shown


def all_features_readout(view: PlanesView, fit: RatioFit, features: int) -> Readout:
    offsets = " · ".join(f"{name} {signed(fit.planes.offset(name))}" for name in view.shown[1:])
    explained = "The same planes fitted on every feature. One that is degenerate has no offset."
    return Readout(f"Offsets in all {features} features", "", offsets, explained)


def method_note(data: Dataset, holdout: Holdout, projected: bool) -> str:
    """How the rows were chosen, and what the scores are of."""
    size, counts = rows_a_class(holdout), data.counts
    if size == MOST_TRAINING_ROWS < min(counts.values()):
        rows = f"Trained on a sample of {size} rows a class."
    elif counts[holdout.positive] != counts[negative_class(holdout)]:
        larger = max(counts, key=counts.__getitem__)
        rows = f"To start balanced, “{larger}” was sampled down to {size} rows."
    else:
        rows = f"Trained on {size} rows a class."
    kind = "fresh" if data.source.kind == "generated" else "held-out"
    scores = f"Scores are on {len(holdout.test):,} {kind} rows, weighted to the imbalance shown."
    drawn = f"Drawn and refitted in 2 of {data.X.shape[1]} features. " if projected else ""
    return f"{drawn}{rows} {scores}"


def signed(offset: float) -> str:
    return "none" if np.isnan(offset) else f"{round(offset, 2) + 0:+.2f}".replace("-", "−")


def _balanced(view: PlanesView, fit: RatioFit) -> str:
    fitted = f"h1 is a linear SVM on {counted(fit.kept_positives, 'row')} of each class."
    return (
        f"{fitted} It finds {fit.scores['h1'].recall:.0%} of the unseen rows of “{view.positive}”."
    )


def _thinned(view: PlanesView, fit: RatioFit) -> str:
    offset, everyone = round(fit.planes.offset("h2"), 2), len(fit.planes.h1.rows) // 2
    kept = f"With {fit.kept_positives} of {everyone} rows of “{view.positive}” left"
    before, after = (fit.scores[name].recall for name in ("h1", "h2"))
    recall = f"recall goes from {before:.0%} to {after:.0%}"
    if np.isnan(offset):
        return f"{kept}, {recall}."
    if offset == 0:
        return f"{kept}, h2 has no offset from h1, and {recall}."
    side = view.positive if offset > 0 else view.negative
    return f"{kept}, h2 has moved {abs(offset):.2f} towards “{side}”, and {recall}."


def _overlap(view: PlanesView, fit: RatioFit) -> str:
    inside = view.projection.labels[fit.planes.h4.rows]
    if not len(inside):
        return "An SVDD is fitted round each class of the thinned data. No row lies inside both."
    positives = int(np.sum(inside == view.positive))
    negatives = len(inside) - positives
    ratio = f", which is {negatives / positives:.1f}:1" if positives and negatives else ""
    return (
        f"An SVDD is fitted round each class. Inside both lie {counted(negatives, 'row')} of "
        f"“{view.negative}” and {positives} of “{view.positive}”{ratio}; the thinned data as a "
        f"whole is {fit.ratio:.1f}:1."
    )


def _separated(view: PlanesView, fit: RatioFit) -> str:
    planes = fit.planes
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


_STEP_CAPTIONS = {BALANCE: _balanced, THIN: _thinned, FIND_OVERLAP: _overlap, SEPARATE: _separated}


def _degenerate_notes(view: PlanesView, fit: RatioFit) -> list[str]:
    """One sentence for each way in which planes are degenerate."""
    names_by_cause: dict[tuple[str, str], list[str]] = {}
    for name in view.shown:
        plane = fit.planes[name]
        if plane.degenerate:
            predicts = plane.answers_positive is not None
            outcome = (
                f"says only “{view.predicted_class(plane)}” (shaded)" if predicts else "is missing"
            )
            names_by_cause.setdefault((outcome, plane.degenerate), []).append(name)
    return [
        f"{names[0] if len(names) == 1 else 'Each of ' + ', '.join(names)} {outcome}: {reason}."
        for (outcome, reason), names in names_by_cause.items()
    ]


def _scores(score: PlaneScore) -> str:
    return "" if np.isnan(score.recall) else f"recall {score.recall:.0%} · F1 {score.f1:.2f}"
