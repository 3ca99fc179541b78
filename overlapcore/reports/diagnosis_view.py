"""A diagnosis's numbers and figures, for the Data page and for its report."""

from overlapcore.data.dataset import Dataset
from overlapcore.diagnosis.error_split import Gain
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import Figure, Palette
from overlapcore.reports.diagnosis_figures import distribution, row_types
from overlapcore.text import counted


def imbalance(data: Dataset) -> Readout:
    most, fewest = max(data.counts.values()), min(data.counts.values())
    return Readout(
        "Imbalance",
        f"{most / fewest:,.1f}:1",
        f"{counted(most, 'row')} against {fewest:,}",
        "The largest class's rows for each row of the smallest.",
    )


def readouts(found: Diagnosis) -> list[Readout]:
    data, errors = found.dataset, found.errors
    if errors is None:
        return [imbalance(data)]
    sampled = f", on {errors.rows:,} of the rows" * (errors.rows < len(data.y))
    numbers = [
        Readout(
            "Error that remains",
            f"{errors.best:.1%}",
            errors.interval_text + sampled,
            "Balanced error is the share of a class that is missed, averaged over the classes. "
            "This is the least that was reached on held-out rows, not a proven limit.",
        ),
        _gain("Gain from a threshold", errors.threshold, "One that counts all classes alike"),
        _gain("Gain from a better learner", errors.learner, "Our reference model"),
        imbalance(data),
    ]
    if errors.bayes is not None:
        detail = "The least possible, known for generated data"
        numbers.insert(1, Readout("True Bayes error", f"{errors.bayes:.1%}", detail))
    return numbers


def _gain(label: str, gain: Gain, how: str) -> Readout:
    doubt = "" if gain.clear else ": within noise" if gain.part else ": no gain"
    help = f"Points of balanced error. 95% interval: {100 * gain.low:.1f} to {100 * gain.high:.1f}."
    return Readout(label, f"{100 * gain.part:.1f} points", how + doubt, help)


def row_types_figure(found: Diagnosis) -> Figure:
    return row_types(found.classes, sampled=found.neighbour_rows < len(found.dataset.y))


def best_feature(found: Diagnosis) -> str:
    return next(iter(found.separating_columns), found.features["feature"].iloc[-1])


def feature_figure(found: Diagnosis, name: str, palette: Palette) -> tuple[Figure, str]:
    """One feature's distribution in each class, and its caption."""
    data, share = found.dataset, found.features.set_index("feature")["overlap"][name]
    caption = f"The classes' distributions of “{name}” overlap by {share:.0%}."
    return distribution(data.X[name], data.y, palette), caption


def why_no_suspects(found: Diagnosis) -> str:
    if found.errors and found.errors.signal:
        return "Every tested row has its likeliest label."
    return "Labels can be judged only where a model tells the classes apart."
