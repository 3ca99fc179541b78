"""The Schemes page's main picture, with its sentence and its numbers."""

from overlapcore.analysis.holdout import FlatHoldout
from overlapcore.experiments.methods import METHODS
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.experiments.schemes import PLAIN, SchemeRun, SchemeSettings, run_schemes
from overlapcore.figures.panels import MOST_ROWS_IN_A_PANEL
from overlapcore.figures.schemes import SchemePictures
from overlapcore.figures.theme import Figure, Palette
from overlapcore.models.schemes.submodel import SubModel
from overlapcore.ui import current
from overlapcore.ui.cache import cached
from overlapcore.ui.holdout import Rows, noise_warning, whole_table_readout
from overlapcore.ui.live import Readout, Scene
from overlapcore.ui.schemes import controls
from overlapcore.ui.schemes.controls import ALL

fit = cached(run_schemes)


def schemes_scene(rows: Rows, settings: SchemeSettings) -> Scene:
    scheme, metric = controls.SCHEME.value, controls.SCORE.value
    testing = controls.drawn().value == "test"
    run = fit(rows.flat, settings)
    figure = _figure(rows.flat, settings, current.palette(), testing, scheme, metric)

    sentences = [_scores(run, scheme, metric), noise_warning(rows.flat)]
    if testing and scheme not in (ALL, "discarding"):
        sentences.insert(1, "A panel is blank where another sub-model decides.")
    if len(rows.flat.test if testing else rows.flat.train) > MOST_ROWS_IN_A_PANEL:
        sentences.append("Not every row is drawn.")
    readouts = [_overlap(run), *_parts(run, scheme)]
    if whole := rows.whole:
        outcomes = named_outcomes(fit(whole, settings), scheme)
        readouts.append(whole_table_readout(rows, outcomes, metric))
    return rows.labelled(Scene(figure, " ".join(sentences), readouts))


def named_outcomes(run: SchemeRun, scheme: str = ALL) -> dict[str, Outcome]:
    """Those of the plain learner and of one scheme, or of all."""
    kept = run.outcomes if scheme == ALL else (PLAIN, scheme)
    return {METHODS[key].label: run.outcomes[key] for key in kept}


def fallbacks(run: SchemeRun, scheme: str) -> list[str]:
    """Those of one scheme, or of all."""
    return [
        f"{METHODS[key].label}: {sentence}"
        for key, model in run.schemes.items()
        for sentence in model.fallbacks_
        if scheme in (key, ALL)
    ]


@cached
def _figure(
    rows: FlatHoldout,
    settings: SchemeSettings,
    palette: Palette,
    testing: bool,
    scheme: str,
    metric: str,
) -> Figure:
    pictures = SchemePictures(fit(rows, settings), rows, palette, testing)
    return pictures.side_by_side(METRICS[metric]) if scheme == ALL else pictures.taken_apart(scheme)


def _scores(run: SchemeRun, scheme: str, metric: str) -> str:
    scores = {key: METRICS[metric].compute(outcome) for key, outcome in run.outcomes.items()}
    plain = scores.pop(PLAIN)
    low, high = (f"{extreme(scores.values()):.2f}" for extreme in (min, max))
    if scheme != ALL:
        theirs = f"{scores[scheme]:.2f} for {scheme}"
    else:
        theirs = f"{low if low == high else f'{low} to {high}'} for the schemes"
    return f"{METRICS[metric].label} is {plain:.2f} for the plain learner, and {theirs}."


def _overlap(run: SchemeRun) -> Readout:
    inside = run.train_in_overlap
    return Readout(
        "Training rows in the overlap",
        f"{inside.mean():.0%}",
        f"{inside.sum():,} of {len(inside):,} · held-out coverage {run.coverage:.0%}",
        "Held-out coverage is the share of test rows inside their own class's boundary.",
    )


def _parts(run: SchemeRun, scheme: str) -> list[Readout]:
    """Side by side, where the plain learner errs; for one scheme, what each sub-model is."""
    taken = len(fallbacks(run, scheme))
    departures = Readout(
        "Fallbacks taken",
        str(taken),
        "Listed under the picture" if taken else "",
        "What a scheme does when a region is empty, or holds one class or very few rows.",
    )
    if scheme != ALL:
        return [*(_role(run, model) for model in run.schemes[scheme].models_), departures]
    inside, outside = run.errors().loc[PLAIN]
    detail = f"{inside:,} inside the overlap · {outside:,} outside it"
    return [Readout("The plain learner's errors", f"{inside + outside:,}", detail), departures]


def _role(run: SchemeRun, model: SubModel) -> Readout:
    only = run.only_answer(model)
    detail = "" if only is None else f"It answers “{only}” for them all"
    return Readout(f"{model.name} learns {model.description}", "", detail)
