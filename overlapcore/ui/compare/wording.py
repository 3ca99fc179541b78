"""The words that go with results: which settings produced them, and what to keep in mind."""

from overlapcore.experiments.methods import METHODS, Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.ui.compare.settings import SWITCHES, VOTING


def describe(spec: ExperimentSpec, *, mapped: bool = False) -> str:
    """The data and every setting that bears on the numbers, but for those that a map varies."""
    parts = [_data(spec), f"{spec.folds} folds" + f" × {spec.repeats}" * (spec.repeats > 1)]
    parts.append(f"seed {spec.seed}")
    if not mapped:
        parts.append(f"ν {_by_class(spec.nu)}, width {_by_class(spec.width)}")
    if any(METHODS[key].is_committee for key in spec.methods):
        fixed = "" if mapped or spec.tune_svm else f"C {spec.C:g}, γ {spec.gamma}, "
        parts.append(f"{fixed}voting {VOTING.options[spec.voting].lower()}")
    if spec.tune_svm or any("tuned" in key for key in spec.methods):
        parts.append(f"tuned for {METRICS[spec.tune_metric].label}")
    switched = [switch.label for field, switch in SWITCHES.items() if getattr(spec, field)]
    parts += [label[0].lower() + label[1:] for label in switched]
    return " · ".join(parts + ["exact SVDDs"] * spec.exact)


def cautions(results: Results, metric: str) -> list[str]:
    """What the data forced, and what this metric cannot show."""
    notes = list(results.notes)
    fits = results.fits
    if failed := len(fits[fits["error"].notna()].groupby(["method", "learner"])):
        notes.append(f"{failed} of {len(results.spec.arms)} methods failed. Ranking says why.")
    if METRICS[metric].ranks:
        if len(results.classes) > 2:
            notes.append(f"{METRICS[metric].label} is for “{results.positive}” against the rest.")
        if any(METHODS[key].family == Family.SCHEME for key in results.spec.methods):
            notes.append(
                "A scheme's scores come from sub-models on different scales, which can distort "
                f"{METRICS[metric].label}. Trust F1 and G-mean first."
            )
    return notes


def _data(spec: ExperimentSpec) -> str:
    source, made = spec.source, spec.source.generator
    text = source.name
    if source.kind == "generated":
        text += f" ({made.rows:,} rows, {made.ratio:g}:1, overlap {made.overlap:g}"
        text += f", noise {made.noise:.0%})" if made.noise else ")"
    if spec.against_rest is not None:
        text += f", “{spec.against_rest}” against the rest"
    return text if spec.sample is None else f"a stratified sample of {spec.sample:,} rows of {text}"


def _by_class(value: float | tuple[tuple[str, float], ...]) -> str:
    if isinstance(value, tuple):
        return " / ".join(f"{each:g} ({name})" for name, each in value)
    return f"{value:g}"
