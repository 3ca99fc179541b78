"""The Schemes page's controls and its main figure, with the caption and readouts."""

from dataclasses import replace

import streamlit as st

from overlapcore.dashboard.core import selected_data
from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.controls import LEARNER, ONE_AGAINST_ALL, DetectorControls
from overlapcore.dashboard.core.holdout import ProjectedHoldout
from overlapcore.dashboard.core.holdout_view import (
    HoldoutView,
    noise_warning,
    score_choice,
    whole_table_readout,
)
from overlapcore.dashboard.core.link import DATA_BOUND
from overlapcore.dashboard.core.live import Readout, Scene
from overlapcore.dashboard.core.settings import Choice
from overlapcore.dashboard.schemes.figures import SchemePictures
from overlapcore.dashboard.schemes.fits import PLAIN, SchemeRun, SchemeSettings, run_schemes
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.models.schemes.submodel import SubModel
from overlapcore.plotting.panels import MOST_ROWS_IN_A_PANEL
from overlapcore.plotting.theme import Figure, Palette

ALL = "all"
_AUTOMATIC = "auto"

# The sub-models' scores are on different scales, so this page leaves out the ranking metrics.
SCORE = score_choice((key for key, metric in METRICS.items() if not metric.ranks), "macro_f1")
_DRAWN = Choice(
    "drawn",
    "Rows drawn",
    "The models learn from the training rows, and are scored on the test rows: about a third.",
    "test",
    {"training": "Training", "test": "Test"},
)

fit_schemes = cached(run_schemes)


def scheme_choice() -> Choice:
    return Choice(
        "scheme",
        "Show",
        "The plain learner and the four schemes side by side, or one scheme taken apart.",
        ALL,
        {ALL: "Side by side"} | {key: METHODS[key].label for key in SCHEMES},
    )


def drawn_rows_choice() -> Choice:
    """Test rows by default when side by side, and training rows for one scheme."""
    return _DRAWN if scheme_choice().value == ALL else replace(_DRAWN, default="training")


def more_controls(classes: tuple[str, ...]) -> None:
    with st.popover("More"):
        SCORE.select()
        _first_class(classes).select()
        DetectorControls(classes).scope.select()
        ONE_AGAINST_ALL.toggle()


def chosen_settings(classes: tuple[str, ...]) -> SchemeSettings:
    first = _first_class(classes).value
    return SchemeSettings(
        LEARNER.value,
        DetectorControls(classes).settings(),
        None if first == _AUTOMATIC else classes[int(first)],
        ONE_AGAINST_ALL.value,
        int(selected_data.SEED.value),
    )


def _first_class(classes: tuple[str, ...]) -> Choice:
    return Choice(
        f"{DATA_BOUND}first",
        "Hierarchical's first class",
        "M1 joins this class with the overlap, and M2 tells the two apart. The paper calls it A.",
        _AUTOMATIC,
        {_AUTOMATIC: "the one with most rows in the overlap"}
        | {str(position): name for position, name in enumerate(classes)},
    )


def schemes_scene(view: HoldoutView, settings: SchemeSettings) -> Scene:
    scheme, metric = scheme_choice().value, SCORE.value
    testing = drawn_rows_choice().value == "test"
    run = fit_schemes(view.projected, settings)
    figure = _figure(view.projected, settings, selected_data.palette(), testing, scheme, metric)

    sentences = [_scores(run, scheme, metric), noise_warning(view.projected)]
    if testing and scheme not in (ALL, "discarding"):
        sentences.insert(1, "A panel is blank where another sub-model decides.")
    if len(view.projected.test if testing else view.projected.train) > MOST_ROWS_IN_A_PANEL:
        sentences.append("Not every row is drawn.")
    readouts = [_overlap(run), *_model_readouts(run, scheme)]
    if whole := view.whole:
        outcomes = named_outcomes(fit_schemes(whole, settings), scheme)
        readouts.append(whole_table_readout(view, outcomes, metric))
    return view.labelled(Scene(figure, " ".join(sentences), readouts))


def named_outcomes(run: SchemeRun, scheme: str = ALL) -> dict[str, Outcome]:
    """By label, the outcomes of the plain learner and of one scheme, or of all."""
    kept = run.outcomes if scheme == ALL else (PLAIN, scheme)
    return {METHODS[key].label: run.outcomes[key] for key in kept}


def fallbacks(run: SchemeRun, scheme: str) -> list[str]:
    """A sentence for each fallback that one scheme took, or that any did."""
    return [
        f"{METHODS[key].label}: {sentence}"
        for key, model in run.schemes.items()
        for sentence in model.fallbacks_
        if scheme in (key, ALL)
    ]


@cached
def _figure(
    holdout: ProjectedHoldout,
    settings: SchemeSettings,
    palette: Palette,
    testing: bool,
    scheme: str,
    metric: str,
) -> Figure:
    pictures = SchemePictures(fit_schemes(holdout, settings), holdout, palette, testing)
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


def _model_readouts(run: SchemeRun, scheme: str) -> list[Readout]:
    """Side by side, where the plain learner errs; for one scheme, what each sub-model is."""
    taken = len(fallbacks(run, scheme))
    fallback_count = Readout(
        "Fallbacks taken",
        str(taken),
        "Listed under the picture" if taken else "",
        "What a scheme does when a region is empty, or holds one class or very few rows.",
    )
    if scheme != ALL:
        return [*(_role(run, model) for model in run.schemes[scheme].models_), fallback_count]
    inside, outside = run.errors().loc[PLAIN]
    detail = f"{inside:,} inside the overlap · {outside:,} outside it"
    return [Readout("The plain learner's errors", f"{inside + outside:,}", detail), fallback_count]


def _role(run: SchemeRun, model: SubModel) -> Readout:
    only = run.constant_prediction(model)
    detail = "" if only is None else f"It answers “{only}” for them all"
    return Readout(f"{model.name} learns {model.description}", "", detail)
