"""The sentences and numbers round the Hyperplanes picture, computed from the fit shown."""

import numpy as np

from overlapcore.arrays import Labels
from overlapcore.dashboard.core.fits.holdout import FEWEST_FOR_A_FINDING, Holdout
from overlapcore.dashboard.core.fits.pointing import answers
from overlapcore.dashboard.hyperplanes.figures import (
    BALANCE,
    FIND_OVERLAP,
    SEPARATE,
    TRAINED_ON,
    UNDERSAMPLE,
    PlanesView,
)
from overlapcore.dashboard.hyperplanes.fits import (
    SEPARATING,
    RatioFit,
    rows_a_class,
)
from overlapcore.data.dataset import Dataset
from overlapcore.hyperplanes.plane import Plane
from overlapcore.hyperplanes.planes import MOST_TURN, Hyperplanes
from overlapcore.models.bounded_svc import STOPPED_EARLY
from overlapcore.plotting.readout import Readout
from overlapcore.text import counted

_RECALL = "The share of the minority's unseen rows that it finds."
_SMALL_DROP = 0.03


def answer(view: PlanesView, fit: RatioFit, *, weighted: bool = False) -> tuple[str, list[Readout]]:
    """The step's sentence, and the same numbers as readouts."""
    if view.step == FIND_OVERLAP:
        return _overlap(view, fit)
    about = {name: TRAINED_ON[name] for name in view.shown[:2]}
    if "h2" in about and fit.ratio == 1:
        about["h2"] = "still balanced"
    if view.step == SEPARATE:
        about[SEPARATING] = "h4 in the overlap region, h3 outside it"
    recalls = {name: f"{fit.scores[name].recall:.0%}" for name in about}
    readouts = [Readout(f"Recall of {name}", recalls[name], about[name], _RECALL) for name in about]
    # h2 comes first: the page is about what imbalance does.
    return _recall_sentence(view, fit, recalls, weighted), readouts[1::-1] + readouts[2:]


def caveats(view: PlanesView, fit: RatioFit, asked: float) -> str:
    """What the recalls rest on, and which planes are not to be trusted."""
    flaws = {name: _flaw(view, fit.planes, name) for name in view.shown}
    sentences = [
        f"{', '.join(name for name in flaws if flaws[name] == flaw)}: {flaw}."
        for flaw in dict.fromkeys(filter(None, flaws.values()))
    ]
    if view.step == SEPARATE:
        sentences.append("Each h is a linear SVM's boundary.")
    if view.step != FIND_OVERLAP:
        everyone = counted(len(fit.planes.h1.rows) // 2, "training row")
        sentences.append(
            f"“{view.positive}” keeps {fit.kept_positives} of its {everyone}. "
            f"Recall is the share of {counted(fit.tested_positives, 'unseen one')} that is found."
        )
    if asked > fit.ratio and fit.kept_positives == 1:
        sentences.append(f"So few rows can't go past {to_one(fit.ratio)}; more rows would.")
    if view.inspected in TRAINED_ON and view.inspected not in view.shown:
        sentences.append(f"{view.inspected} and its margins come in a later step.")
    if not all(fit.planes[name].converged for name in view.shown):
        sentences.append(STOPPED_EARLY)
    return " ".join(sentences)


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
    rows = f"h1 is trained on a sample of {counted(rows_a_class(holdout), 'row')} a class."
    kind = "fresh" if data.source.kind == "generated" else "held-out"
    scores = f"Scores are on {len(holdout.test):,} {kind} rows, weighted to the imbalance shown."
    return f"{rows} {scores}" + (f" {protocol}." if protocol else "")


def to_one(ratio: float) -> str:
    return f"{round(ratio, 1):g}:1"


def _recall_sentence(
    view: PlanesView, fit: RatioFit, recalls: dict[str, str], weighted: bool
) -> str:
    has = f"“{view.positive}” has recall {recalls['h1']}"
    if view.step == BALANCE:
        return f"On balanced classes, a linear SVM's boundary is h1, and {has}."
    boundary = "class-weighted boundary" if weighted else "boundary"
    moves = f"At {to_one(fit.ratio)} the {boundary} {_movement(view, fit.planes)}"
    first, second = f"{has} when balanced (h1)", f"{recalls['h2']} now (h2)"
    if view.step == UNDERSAMPLE:
        drop = fit.scores["h1"].recall - fit.scores["h2"].recall
        holds = ", and recall holds" if fit.ratio > 1 and abs(drop) < _SMALL_DROP else ""
        return f"{moves}{holds}: {first}, and {second}."
    return f"{moves}: {first}, {second}, and {recalls[SEPARATING]} separated ({SEPARATING})."


def _movement(view: PlanesView, planes: Hyperplanes) -> str:
    if planes.h2.degenerate:
        return "leaves all training rows on one side" if planes.h2.w.any() else "is lost"
    if planes.h1.degenerate:
        return "cannot be compared with h1"
    if planes.angle("h2") > MOST_TURN:
        return "turns"
    offset = round(planes.offset("h2"), 2)
    return f"moves towards “{view.class_name(offset > 0)}”" if offset else "does not shift"


def _overlap(view: PlanesView, fit: RatioFit) -> tuple[str, list[Readout]]:
    negatives, positives = _class_sizes(view, fit.planes.h4)
    inside, whole = f"{negatives} to {positives}", to_one(fit.ratio)
    if min(negatives, positives) >= FEWEST_FOR_A_FINDING:
        inside = to_one(negatives / positives)
    about = f"Rows of “{view.negative}” to rows of “{view.positive}”"
    readouts = [
        Readout("Imbalance in the region", inside, about),
        Readout("Imbalance in all rows", whole),
    ]
    if not negatives + positives:
        return "The overlap region is empty: no row is inside both classes' boundaries.", readouts
    return (
        f"In the overlap region, inside both classes' boundaries, the imbalance is {inside}, "
        f"against {whole} in all rows."
    ), readouts


def _class_sizes(view: PlanesView, plane: Plane) -> tuple[int, int]:
    """A plane's negative and positive training rows."""
    positives = int(np.sum(view.rows.labels[plane.rows] == view.positive))
    return len(plane.rows) - positives, positives


def _flaw(view: PlanesView, planes: Hyperplanes, name: str) -> str:
    """How a plane is degenerate, turned or short of rows, if it is."""
    plane, angle = planes[name], planes.angle(name)
    if plane.answers_positive is not None:
        said = view.class_name(plane.answers_positive)
        if plane.w.any():
            return f"“{said}” for every training row"
        return f"always “{said}”, as {plane.degenerate}"
    if plane.degenerate:
        return f"no plane, as {plane.degenerate}"
    if name == "h1" or (name == "h2" and view.step != UNDERSAMPLE):
        return ""
    sizes = _class_sizes(view, plane)
    fewest, label = min(zip(sizes, (view.negative, view.positive), strict=True))
    if name != "h2" and fewest < FEWEST_FOR_A_FINDING:
        return f"only {counted(fewest, 'row')} of “{label}”, too few to judge by"
    if angle > MOST_TURN:
        return "facing the other way from h1" if angle > 180 - MOST_TURN else "turned across h1"
    return ""
