"""The spec and the data that the options of `compare`, `tune` or `predict` stand for."""

import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from overlapcore.cli.options import OWN_OPTIONS, comma_separated
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions, Source
from overlapcore.errors import InputError
from overlapcore.experiments.plan import NoPositiveClassError, class_against_rest
from overlapcore.experiments.spec import ExperimentSpec, Spec, StudySpec, read_spec
from overlapcore.io.loading import find_source, load_source
from overlapcore.studies.sets import source_of
from overlapcore.text import quoted


def _by_class(text: str) -> str | dict[str, str]:
    if "=" not in text:
        return text
    items = (item.rpartition("=") for item in comma_separated(text))
    return {name: value for name, _, value in items}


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
    read_options: dict[str, Any] = {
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
        if "positive" in read_options and saved.against_rest is not None:
            typed = {"against_rest": read_options["positive"]} | typed
        if saved.tuned and not saved.tuned.params and set(saved.tuned.settings) <= set(typed):
            typed["tuned"] = None
        typed = {name: getattr(saved, name) for name in Spec.model_fields} | typed
    if not sources:
        raise InputError("Give DATA, a catalogue name or a file, or else --spec FILE.")
    own = _own_reading(own_options, [each.name for each in sources])
    sources = [
        replace(e, options=replace(e.options, **read_options | own[e.name])) for e in sources
    ]
    if len(sources) > 1:
        return StudySpec(sources=sources, **typed)
    return ExperimentSpec(source=sources[0], **typed)


def training_data(
    spec: ExperimentSpec, notices: list[str], *, download: bool
) -> tuple[ExperimentSpec, Dataset]:
    """The spec then names any class that stands against the rest."""
    data = load_source(spec.source, download=download)
    notices += data.notices
    return spec.replace(source=data.source, against_rest=_against_rest(spec, data)), data


def _against_rest(spec: ExperimentSpec, data: Dataset) -> str | None:
    """At a terminal, a missing positive class is asked for."""
    try:
        return class_against_rest(spec, spec.contenders, data)
    except NoPositiveClassError:
        if not sys.stdin.isatty():
            raise
    question = "A method takes only two classes. Which stands against the rest?"
    return click.prompt(question, type=click.Choice(data.classes), err=True)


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
