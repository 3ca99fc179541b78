"""The options that `compare`, `tune` and `predict` share, and the spec that they stand for."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from overlapcore.cli.options import together
from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.spec import ExperimentSpec, Spec, StudySpec, read_spec
from overlapcore.io.loading import find_source
from overlapcore.studies.sets import source_of
from overlapcore.text import quoted

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OWN_OPTIONS = ("label", "positive", "group", "time", "ignore", "sheet", "encoding")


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


fitting_options = together(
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
    setting("--C", "Every SVM's C.", type=str, metavar="C"),
    setting("--gamma", "Every RBF SVM's γ: a number, or scale."),
    setting("--voting", "SCE-SVM's: soft, hard, or paper (hard classes, soft scores)."),
    setting("--tune-svm", "Choose C and γ of SCE-SVM and rbf-svm on inner folds."),
)
"""An option for each setting that changes how a method is fitted."""


def spec_from(
    data: Sequence[str],
    spec_file: Path | None,
    options: dict[str, Any],
    own_options: Sequence[tuple[str, str]] = (),
) -> ExperimentSpec | StudySpec:
    """The saved spec, or the default one, with the options that were typed in place of its own."""
    origin = click.get_current_context().get_parameter_source
    typed = {
        name: _by_class(value) if name in ("nu", "width") else value
        for name, value in options.items()
        if origin(name) is ParameterSource.COMMANDLINE
    }
    reading: dict[str, Any] = {
        each.name: typed.pop(each.name) for each in fields(ReadOptions) if each.name in typed
    }
    # Among several sets, a missing file is reported with the results, and the others run.
    sources = [source_of(each) if len(data) > 1 else find_source(each) for each in data]
    if spec_file is not None:
        saved = read_spec(spec_file.read_bytes())
        earlier = saved.sources if isinstance(saved, StudySpec) else [saved.source]
        sources = [_read_as_before(each, earlier) for each in sources] or list(earlier)
        if "ratios" in typed or "kept" in typed:
            typed = {"ratios": (), "kept": ()} | typed
        if "positive" in reading and saved.against_rest is not None:
            typed = {"against_rest": reading["positive"]} | typed
        if saved.tuned and not saved.tuned.params and set(saved.tuned.settings) <= set(typed):
            typed["tuned"] = None
        typed = {name: getattr(saved, name) for name in Spec.model_fields} | typed
    if not sources:
        raise InputError("Give DATA, a catalogue name or a file, or else --spec FILE.")
    own = _own_reading(own_options, [each.name for each in sources])
    sources = [replace(e, options=replace(e.options, **reading | own[e.name])) for e in sources]
    if len(sources) > 1:
        return StudySpec(sources=sources, **typed)
    return ExperimentSpec(source=sources[0], **typed)


def _read_as_before(source: Source, earlier: Sequence[Source]) -> Source:
    """With the options of a spec's only source, or of the one with this path or file name."""
    alike = [each for each in earlier if Path(each.name).name == Path(source.name).name]
    same = [each for each in alike if each.name == source.name]
    found = next((each for each in (earlier, same, alike) if len(each) == 1), [source])
    return replace(source, options=found[0].options)


def _own_reading(given: Sequence[tuple[str, str]], names: list[str]) -> dict[str, dict[str, Any]]:
    """Each set's own reading options, from --for."""
    own: dict[str, dict[str, Any]] = {name: {} for name in names}
    for name, assignment in given:
        option, equals, value = assignment.partition("=")
        if name not in own:
            raise InputError(f"--for names {name!r}, which is none of {quoted(names)}.")
        if not equals or option not in OWN_OPTIONS:
            raise InputError(
                f"--for sets {', '.join(OWN_OPTIONS)}, as in label=sick, not {assignment!r}."
            )
        own[name][option] = [*own[name].get(option, ()), value] if option == "ignore" else value
    return own
