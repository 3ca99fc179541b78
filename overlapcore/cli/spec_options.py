"""The options that `compare` and `predict` share, and the spec that they stand for."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from overlapcore.cli.options import Command
from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.loading import find_source

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _by_class(text: str) -> str | dict[str, str]:
    if "=" not in text:
        return text
    return {name: value for name, _, value in (item.rpartition("=") for item in _listed(text))}


def _rows_or_share(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a count, like 200, nor like 10%.") from None
    if text.endswith("%") and not 0 < number < 100:
        raise click.BadParameter(f"a share must be above 0% and below 100%, not {text}.")
    return number / 100 if text.endswith("%") else number


def setting(flag: str, help: str, **options: Any) -> Any:
    """An option for one of the spec's fields. The spec supplies its default, and checks it."""
    name = flag.removeprefix("--").replace("-", "_")
    default = ExperimentSpec.model_fields[name].default
    if isinstance(default, bool):
        return click.option(flag, name, is_flag=True, help=help)
    if isinstance(default, tuple):
        default, options = ",".join(default) or None, {"type": _listed, "metavar": "A,B"}
    return click.option(flag, name, default=default, help=help, **options)


_FITTING_OPTIONS = (
    setting("--cost", "What a miss costs, in false alarms. Sets the threshold.", type=float),
    setting(
        "--budget",
        "Rows that can be reviewed, such as 200 or 10%. The likeliest are flagged.",
        type=_rows_or_share,
        metavar="ROWS",
    ),
    setting("--seed", "Fixes every random choice."),
    setting("--against-rest", "Set this class against all the others.", metavar="CLASS"),
    setting("--sample", "Use a stratified sample.", metavar="ROWS"),
    setting("--one-against-all", "Give each learner one model a class."),
    setting("--weighted", "The schemes wrap a class-weighted learner."),
    setting("--tune-metric", "What tuning aims at.", type=click.Choice(list(METRICS))),
    setting("--nu", "The SVDDs' ν: one, or CLASS=0.1,CLASS=0.2.", type=str, metavar="NU"),
    setting(
        "--width", "The SVDDs' kernel width, or auto: one, or by class.", type=str, metavar="WIDTH"
    ),
    setting("--exact", "Never approximate an SVDD or SCE-SVM."),
    setting("--C", "Every SVM's C."),
    setting("--gamma", "Every RBF SVM's γ: a number, or scale."),
    setting("--voting", "SCE-SVM's: soft, hard, or paper (hard classes, soft scores)."),
    setting("--tune-svm", "Choose C and γ of SCE-SVM and rbf-svm on inner folds."),
)


def fitting_options(command: Command) -> Command:
    """Give a command an option for each setting that changes how a method is fitted."""
    for option in reversed(_FITTING_OPTIONS):
        command = option(command)
    return command


def spec_from_options(
    data: str | None, spec_file: Path | None, options: dict[str, Any]
) -> ExperimentSpec:
    """The saved spec, or the default one, with the options that were typed in place of its own."""
    source_of = click.get_current_context().get_parameter_source
    typed = {
        name: _by_class(value) if name in ("nu", "width") else value
        for name, value in options.items()
        if source_of(name) is ParameterSource.COMMANDLINE
    }
    reading: dict[str, Any] = {
        each.name: typed.pop(each.name) for each in fields(ReadOptions) if each.name in typed
    }
    if spec_file is None:
        if data is None:
            raise InputError("Give DATA, a catalogue name or a file, or else --spec FILE.")
        return ExperimentSpec(source=find_source(data, **reading), **typed)
    saved = ExperimentSpec.from_json(spec_file.read_bytes())
    source: Source = saved.source if data is None else find_source(data)
    source = replace(source, options=replace(saved.source.options, **reading))
    if "ratios" in typed or "kept" in typed:
        typed = {"ratios": (), "kept": ()} | typed
    if "positive" in reading and saved.against_rest is not None:
        typed = {"against_rest": reading["positive"]} | typed
    return saved.replace(source=source, **typed)
