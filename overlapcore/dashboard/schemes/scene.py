"""The Schemes page's settings and its main figure, with the caption and readouts."""

from dataclasses import replace

from overlapcore.dashboard.core.fits.holdout_view import (
    HoldoutView,
    holdout_in,
    noise_warning,
    score_choice,
    whole_table_readout,
)
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.link import DATA_BOUND
from overlapcore.dashboard.core.state.model_settings import (
    GAMMA,
    LEARNER,
    ONE_AGAINST_ALL,
    C,
    DetectorControls,
    gamma_value,
)
from overlapcore.dashboard.core.state.settings import Choice, Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.schemes.figures import SchemePictures
from overlapcore.dashboard.schemes.fits import PLAIN, SchemeRun, SchemeSettings, run_schemes
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.models.schemes.submodel import SubModel
from overlapcore.plotting.panels import MOST_ROWS_IN_A_PANEL
from overlapcore.plotting.readout import Readout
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
    {"training": "Training rows", "test": "Test rows"},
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


def drawn_rows_choice(state: Snapshot) -> Choice:
    """Test rows by default when side by side, and training rows for one scheme."""
    return _DRAWN if state[scheme_choice()] == ALL else replace(_DRAWN, default="training")


def sliders(state: Snapshot) -> list[Number]:
    own = [each for each in (C, GAMMA) if each.key in LEARNERS[state[LEARNER]].takes]
    return [*DetectorControls(state, selected_data.dataset(state).classes).sliders, *own]


def chosen_holdout(state: Snapshot) -> HoldoutView:
    return holdout_in(state, selected_data.dataset(state), int(state[selected_data.SEED]))


def chosen_settings(state: Snapshot, classes: tuple[str, ...]) -> SchemeSettings:
    first, takes = state[first_class(classes)], LEARNERS[state[LEARNER]].takes
    return SchemeSettings(
        state[LEARNER],
        DetectorControls(state, classes).settings(),
        None if first == _AUTOMATIC else classes[int(first)],
        state[ONE_AGAINST_ALL],
        int(state[selected_data.SEED]),
        state[C] if C.key in takes else C.default,
        gamma_value(state) if GAMMA.key in takes else "scale",
    )


def first_class(classes: tuple[str, ...]) -> Choice:
    return Choice(
        f"{DATA_BOUND}first",
        "Hierarchical's first class",
        "M1 joins this class with the overlap, and M2 tells the two apart. The paper calls it A.",
        _AUTOMATIC,
        {_AUTOMATIC: "the one with most rows in the overlap"}
        | {str(position): name for position, name in enumerate(classes)},
    )


def schemes_scene(state: Snapshot) -> Scene:
    view = chosen_holdout(state)
    settings = chosen_settings(state, view.data.classes)
    scheme, metric = state[scheme_choice()], state[SCORE]
    testing = state[drawn_rows_choice(state)] == "test"
    run = fit_schemes(view.projected, settings)
    figure = _figure(view, settings, selected_data.palette(state), testing, scheme, metric)

    sentences = [_scores(run, scheme, metric, settings.learner), noise_warning(view.projected)]
    if testing and scheme not in (ALL, "discarding"):
        sentences.insert(1, "A panel is blank where another sub-model decides.")
    if len(view.projected.test if testing else view.projected.train) > MOST_ROWS_IN_A_PANEL:
        sentences.append("Not every row is drawn.")
    readouts = [_gain(run, scheme, metric), _overlap(run), *_model_readouts(run, scheme)]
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
    view: HoldoutView,
    settings: SchemeSettings,
    palette: Palette,
    testing: bool,
    scheme: str,
    metric: str,
) -> Figure:
    pictures = SchemePictures(fit_schemes(view.projected, settings), view, palette, testing)
    return pictures.side_by_side(METRICS[metric]) if scheme == ALL else pictures.taken_apart(scheme)


def _scores(run: SchemeRun, scheme: str, metric: str, learner: str) -> str:
    scores = {key: METRICS[metric].compute(outcome) for key, outcome in run.outcomes.items()}
    plain = scores.pop(PLAIN)
    low, high = (f"{extreme(scores.values()):.2f}" for extreme in (min, max))
    if scheme != ALL:
        theirs = f"{scores[scheme]:.2f} for {scheme}"
    else:
        theirs = f"{low if low == high else f'{low} to {high}'} for the schemes"
    alone = f"{plain:.2f} for {LEARNERS[learner].label} alone"
    return f"{METRICS[metric].label} is {alone}, and {theirs}."


def _gain(run: SchemeRun, scheme: str, metric: str) -> Readout:
    """Side by side this is separating's, which paper 1 favours: the best one's would flatter."""
    key = "separating" if scheme == ALL else scheme
    own, plain = (round(METRICS[metric].compute(run.outcomes[each]), 2) for each in (key, PLAIN))
    detail = f"{METRICS[metric].label} {own:.2f}, against {plain:.2f} plain"
    gain = f"{own - plain:+.2f}".replace("-", "−")
    return Readout(f"{METHODS[key].label} gains", gain, detail, METRICS[metric].help)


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
        "A region is empty, tiny or of one class" if taken else "",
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
