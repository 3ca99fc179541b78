"""The Schemes page's settings and its main figure, with the caption and readouts."""

from dataclasses import replace
from operator import sub

from overlapcore.dashboard.core.fits.holdout_view import (
    HoldoutView,
    compared,
    holdout_in,
    noise_warning,
    score_choice,
)
from overlapcore.dashboard.core.fits.method_axes import Axes
from overlapcore.dashboard.core.fits.method_fits import (
    PLAIN,
    SchemeRun,
    SchemeSettings,
    run_schemes,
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
from overlapcore.dashboard.core.state.settings import Choice, Choices, Number
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.dashboard.schemes.figures import SchemePictures
from overlapcore.experiments.learners import LEARNERS
from overlapcore.experiments.methods import METHODS, SCHEMES
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.outcome import Outcome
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

MOST_PANELS = 8
_LINEAR = "svm", "logistic"
_WHY_A_LINE_GAINS = "The region adds a curve to a linear model. A plain RBF SVM may do as well."
_IDEAS = {
    "discarding": "Dropping the overlap region's rows",
    "merging": "Learning the overlap region as a class",
    "hierarchical": "Narrowing down to the overlap region in stages",
    "separating": "Giving the overlap region its own model",
}


def panels_choice() -> Choices:
    return Choices(
        "panels",
        "Methods side by side",
        "Each is drawn against the plain learner. On the training rows, a sampler's panel shows "
        "the rows that it removed or made.",
        tuple(SCHEMES),
        {key: method.label for key, method in METHODS.items() if key != PLAIN},
        resets=(_DRAWN.key,),
    )


def scheme_choice() -> Choice:
    return Choice(
        "scheme",
        "Show",
        "The plain learner and other methods side by side, or one scheme taken apart.",
        ALL,
        {ALL: "Side by side"} | {key: METHODS[key].label for key in SCHEMES},
    )


def drawn_rows_choice(state: Snapshot) -> Choice:
    """Training rows by default where they show what a sampler or a sub-model did."""
    if state[scheme_choice()] == ALL:
        training = any(METHODS[key].is_sampler for key in shown_methods(state))
    else:
        training = chosen_holdout(state).projected is not None
    return replace(_DRAWN, default="training") if training else _DRAWN


def panel_methods(state: Snapshot) -> tuple[str, ...]:
    """Those chosen that suit the data's classes. With none, they are the schemes."""
    is_binary = len(selected_data.dataset(state).classes) == 2
    chosen = state[panels_choice()][:MOST_PANELS]
    suited = tuple(key for key in chosen if is_binary or not METHODS[key].binary_only)
    return suited or tuple(SCHEMES)


def shown_methods(state: Snapshot) -> tuple[str, ...]:
    scheme = state[scheme_choice()]
    return panel_methods(state) if scheme == ALL else (scheme,)


def uses_svdds(state: Snapshot) -> bool:
    return any(key in (*SCHEMES, "separating-random") for key in shown_methods(state))


def sliders(state: Snapshot) -> list[Number]:
    svdds = DetectorControls(state, selected_data.dataset(state).classes)
    if not uses_svdds(state):
        return _svm_sliders(state)
    return [*svdds.sliders, *(replace(each, folded=True) for each in _svm_sliders(state))]


def _svm_sliders(state: Snapshot) -> list[Number]:
    has_committee = any(METHODS[key].is_committee for key in shown_methods(state))
    takes = LEARNERS["rbf-svm" if has_committee else state[LEARNER]].takes
    return [each for each in (C, GAMMA) if each.key in takes]


def chosen_holdout(state: Snapshot) -> HoldoutView:
    return holdout_in(state, selected_data.dataset(state), int(state[selected_data.SEED]))


def chosen_settings(state: Snapshot) -> SchemeSettings:
    classes, takes = selected_data.dataset(state).classes, _svm_sliders(state)
    first = state[first_class(classes)]
    return SchemeSettings(
        learner=state[LEARNER],
        methods=shown_methods(state),
        first_class=None if first == _AUTOMATIC else classes[int(first)],
        one_against_all=state[ONE_AGAINST_ALL],
        seed=int(state[selected_data.SEED]),
        C=state[C] if C in takes else C.default,
        gamma=gamma_value(state) if GAMMA in takes else "scale",
        **vars(DetectorControls(state, classes).settings()),
    )


def chosen_run(state: Snapshot) -> SchemeRun:
    view = chosen_holdout(state)
    return run_schemes(view.data, view.holdout, chosen_settings(state))


def first_class(classes: tuple[str, ...]) -> Choice:
    return Choice(
        f"{DATA_BOUND}first",
        "Hierarchical's first class",
        "M1 joins this class, the paper's A, with the overlap region. M2 tells the two apart.",
        _AUTOMATIC,
        {_AUTOMATIC: "the commonest in the overlap region"}
        | {str(position): name for position, name in enumerate(classes)},
    )


def schemes_scene(state: Snapshot) -> Scene:
    view, run, settings = chosen_holdout(state), chosen_run(state), chosen_settings(state)
    scheme, metric = state[scheme_choice()], state[SCORE]
    testing = state[drawn_rows_choice(state)] == "test"
    figure = _figure(view, settings, selected_data.palette(state), testing, scheme, metric)

    # Separating, which paper 1 favours, or else the first method. The best one would flatter.
    key = "separating" if "separating" in run.models else list(run.models)[1]
    own, plain = _scores(run, key, metric)
    name, about = METHODS[key].label, METRICS[metric]
    verb, change = "gains" if own >= plain else "loses", f"{abs(own - plain):.2f}"
    # A scheme that took a fallback did not carry out its idea.
    as_planned = key in _IDEAS and not run.schemes[key].fallbacks_
    idea, subject = (_IDEAS[key], name) if as_planned else (name, "it")
    rival = f"the plain {LEARNERS[settings.learner].label}"
    effect = compared(own, plain, ("helps here", "changes little", "hurts here"))
    caption = (
        f"{idea} {effect}: {subject} {verb} {change} "
        f"in {about.label}, with {own:.2f} against {plain:.2f} for {rival}."
    )
    if own == plain:
        tie = f"{subject} ties with {rival} at {own:.2f} in {about.label}"
        caption = f"{idea} changes nothing: {tie}, a gain of {change}."
    bends_a_line = key == "separating" and as_planned and settings.learner in _LINEAR
    why = compared(own, plain, (_WHY_A_LINE_GAINS, "", "")) if bends_a_line else ""
    readouts = [
        Readout(f"{name} {verb}", change, why, f"In {about.label}, against the plain learner."),
        Readout(name, f"{own:.2f}", help=about.help),
        Readout("Plain", f"{plain:.2f}", help="The same learner on all rows, with no scheme."),
    ]
    if whole := view.whole:
        gain = sub(*_scores(run_schemes(view.data, whole, settings), key, metric))
        readouts.append(Readout(f"Gain on {view.all_features}", f"{gain:+.2f}".replace("-", "−")))
    if scheme != ALL:
        readouts += [_role(run, model) for model in run.schemes[scheme].models_]
    elif uses_svdds(state):
        readouts.append(_overlap(run))
    return view.labelled(Scene(figure, caption, readouts, note=_note(state, view, run, testing)))


def _note(state: Snapshot, view: HoldoutView, run: SchemeRun, testing: bool) -> str:
    scheme, metric = state[scheme_choice()], METRICS[state[SCORE]]
    sentences = [f"{metric.label}: {metric.help}", noise_warning(view.holdout)]
    if view.projected and testing and scheme not in (ALL, "discarding"):
        sentences.append("A panel is blank where another sub-model decides.")
    chosen = state[panels_choice()][:MOST_PANELS] if scheme == ALL else ()
    if unsuited := set(chosen) - set(shown_methods(state)):
        labels = ", ".join(sorted(METHODS[key].label for key in unsuited))
        sentences.append(f"Left out, for taking only two classes: {labels}.")
    sentences += map(str, run.failures.values())
    if fallbacks(run):
        sentences.append("A scheme could not run as designed: see “Fallbacks”.")
    if len(view.holdout.test if testing else view.holdout.train) > MOST_ROWS_IN_A_PANEL:
        sentences.append("Not every row is drawn.")
    return " ".join(sentences) + run.stopping_note


def named_outcomes(run: SchemeRun) -> dict[str, Outcome]:
    return {METHODS[key].label: outcome for key, outcome in run.outcomes.items()}


def fallbacks(run: SchemeRun) -> list[str]:
    """A sentence for each fallback that a scheme took."""
    return [
        f"{METHODS[key].label}: {sentence}"
        for key, model in run.schemes.items()
        for sentence in model.fallbacks_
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
    run = run_schemes(view.data, view.holdout, settings)
    pictures = SchemePictures(
        Axes.of(run, view, palette, None if scheme == ALL else scheme), testing
    )
    return pictures.side_by_side(METRICS[metric]) if scheme == ALL else pictures.taken_apart(scheme)


def _scores(run: SchemeRun, method: str, metric: str) -> list[float]:
    """The method's and the plain learner's, rounded so that they differ by what is shown."""
    return [round(METRICS[metric].compute(run.outcomes[key]), 2) for key in (method, PLAIN)]


def _overlap(run: SchemeRun) -> Readout:
    return Readout(
        "In the overlap region",
        f"{run.train_in_overlap.mean():.0%}",
        help=f"Of the training rows. Held-out coverage is {run.coverage:.0%}.",
    )


def _role(run: SchemeRun, model: SubModel) -> Readout:
    only = run.constant_prediction(model)
    detail = "" if only is None else f"It answers “{only}” for them all"
    return Readout(f"{model.name} learns {model.description}", "", detail)
