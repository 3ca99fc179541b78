"""A comparison as a Python script."""

from overlapcore.experiments.spec import ExperimentSpec

_SCRIPT = """\
from overlapcore.experiments.ranking import rank, ranking_table, verdict
from overlapcore.experiments.runner import run_experiment
from overlapcore.experiments.spec import ExperimentSpec

spec = ExperimentSpec(
{settings}
)
results = run_experiment(spec)
for note in results.notes:
    print(note)
for level in results.levels:
    print(ranking_table(rank(results, {metric!r}, level)).to_string(index=False))
    print(verdict(results, {metric!r}, level))
"""
_ALWAYS_SHOWN = {"methods", "learners", "folds", "seed"}


def snippet(spec: ExperimentSpec, metric: str) -> str:
    """A script that reruns the spec. Users' text enters it only inside string literals."""
    settings = spec.model_dump(mode="json", exclude_defaults=True)
    settings |= spec.model_dump(mode="json", include=_ALWAYS_SHOWN)
    lines = [f"    {name}={value!r}," for name, value in settings.items()]
    return _SCRIPT.format(settings="\n".join(lines), metric=metric)
