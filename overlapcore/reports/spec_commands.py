"""What repeats a comparison or a tuning, and what fits its choice."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from overlapcore.data.source import ReadOptions, without_folders
from overlapcore.defaults import REPEATS, TUNING_FOLDS
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.grids import shown
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import ExperimentSpec, StudySpec
from overlapcore.experiments.tuning import Tuning
from overlapcore.reports.blocks import Block, Text, heading, next_command
from overlapcore.reports.rerun import (
    TO_FILE,
    as_typed,
    changed,
    flags,
    for_any_shell,
    shell_command,
    where_to_run,
)

RUN_SPEC = "overlapcore compare --spec spec.json"

_FITTING = (
    "cost budget seed against_rest sample one_against_all weighted tune_metric nu width exact C "
    "gamma voting tune_svm keep_giveaways"
)
_SPLITTING = {"folds": TUNING_FOLDS, "repeats": REPEATS, "plain_folds": False}


def rerun_from_settings(
    settings: Settings, metric: str, function: str, command: str = RUN_SPEC
) -> Iterator[Block]:
    """The end of a comparison's or a study's report. `function` is what runs it in Python."""
    yield heading("To run it again")
    if isinstance(settings, ExperimentSpec | StudySpec):
        if isinstance(settings, StudySpec):
            sources = without_folders(*settings.sources)
            settings = settings.replace(sources=sources, metric=metric)
        else:
            sources = without_folders(settings.source)
            settings = settings.replace(source=sources[0], metric=metric)
        yield Text(command, style="code")
        yield Text(f"{where_to_run(*sources)} It needs this, saved as spec.json:".strip())
    else:
        yield Text(
            f"It was run by {function}() in Python, whose methods may be code, so it has no spec. "
            "Ask its author for the script. These were its settings:"
        )
    # Indented JSON would fill a printed page.
    yield Text(json.dumps(settings.model_dump(mode="json"), ensure_ascii=False), style="code")


def tune_command(tuning: Tuning) -> str:
    """The command that repeats a tuning. Empty if no command can."""
    plan = tuning.plan
    if not isinstance(plan.settings, ExperimentSpec):
        return ""
    grid = tuple(f"{name}={','.join(map(shown, each))}" for name, each in tuning.grid.items())
    options = method_options(tuning.contender) | _fitting_options(plan.settings)
    options |= {"metric": tuning.metric, "grid": grid}
    options |= changed({name: getattr(plan.settings, name) for name in _SPLITTING}, _SPLITTING)
    options |= {"ratio": plan.settings.ratios}
    return shell_command("tune", without_folders(tuning.dataset.source)[0], options)


def to_predict(
    purpose: str, spec: ExperimentSpec, method: Contender, spec_file: PurePath | None
) -> list[Block]:
    """The command that fits one of a spec's methods. `spec_file` is where the spec was saved."""
    options = method_options(method) | TO_FILE
    if spec_file is not None:
        words = ["overlapcore", "predict", "--spec", spec_file.as_posix(), "NEW.csv"]
        command = for_any_shell([*words, *flags(options)])
    elif method.params:  # No flag of predict can set these.
        command = ""
    else:
        options = _fitting_options(spec) | options
        command = shell_command("predict", as_typed(spec.source), options, "NEW.csv")
    if command:
        return next_command(purpose, command)
    return [Text(f"{purpose}, add --save-spec FILE, then run predict --spec FILE.")]


def to_compare(spec: ExperimentSpec) -> list[Block]:
    """The command that tests a spec's method against two that often do well."""
    method = spec.contenders[0]
    options = _fitting_options(spec) | {
        "methods": ",".join(dict.fromkeys([method.method, "class-weights", "gradient-boosting"])),
        "learners": method.learner if method.base_learner else "logistic",
        "folds": 5,
    }
    command = shell_command("compare", as_typed(spec.source), options)
    # The rows that chose a setting cannot test it, and tune hands its choice on as these flags.
    tuned = spec.tuned or options.keys() & {"nu", "width", "C", "gamma"}
    return next_command("To test it against others", command) if command and not tuned else []


def method_options(method: Contender) -> dict[str, Any]:
    return {"method": method.key} | ({"learner": method.learner} if method.base_learner else {})


def _fitting_options(spec: ExperimentSpec) -> dict[str, Any]:
    """The flags for a spec's read options, and for the settings that shape a fit."""
    defaults = dict(Settings())
    options = changed(asdict(spec.source.options), asdict(ReadOptions()))
    for name, value in changed({n: getattr(spec, n) for n in _FITTING.split()}, defaults).items():
        by_class = isinstance(value, tuple)
        options[name] = ",".join(f"{label}={own}" for label, own in value) if by_class else value
    return options
