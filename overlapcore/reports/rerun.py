"""What repeats a result: a command where one will do, and otherwise a script or its settings."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from inspect import signature
from pathlib import PurePath
from typing import Any

from overlapcore.data.dataset import rarest_class
from overlapcore.data.generators import GENERATORS
from overlapcore.data.source import ReadOptions, Source, without_folders
from overlapcore.diagnosis.compute import diagnose
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.experiments.grids import shown
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import ExperimentSpec, StudySpec
from overlapcore.experiments.tuning import Tuning
from overlapcore.io.catalogue import CATALOGUE
from overlapcore.reports.blocks import Block, Text, heading

RUN_SPEC = "overlapcore compare --spec spec.json"

_FITTING = (
    "cost budget seed against_rest sample one_against_all weighted tune_metric nu width exact C "
    "gamma voting tune_svm"
)
_SPLITTING = {"folds": 5, "repeats": 1, "plain_folds": False}
_NEEDS_NO_QUOTES = re.compile(r"[\w./-]+")
# Double quotes are the only ones that both cmd.exe and a POSIX shell know. Inside them a POSIX
# shell still acts on " $ ` \ and !, cmd.exe on %, and Click on Windows on * ? [ and ~.
_UNQUOTABLE = re.compile(r'["$`\\!%*?\[~]')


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


def diagnosis_code(found: Diagnosis) -> str:
    [source] = without_folders(found.dataset.source)
    reading = _changed(asdict(source.options), asdict(ReadOptions()))
    settings = {
        name: dict(value) if isinstance(value, tuple) else value
        for name, value in asdict(found.settings).items()
    } | {"random_state": found.random_state}
    defaults = {name: each.default for name, each in signature(diagnose).parameters.items()}
    settings = _changed(settings, defaults)
    if found.every_row != found.settings.exact:
        settings["every_row"] = found.every_row
    by_class = any(isinstance(value, dict) for value in settings.values())
    has_flags = not (by_class or {"every_row", "random_state"} & {*settings})
    command = _command("inspect", source, reading | settings) if has_flags else ""
    return command or _script(found, source, reading, settings)


def predict_command(found: Diagnosis, source: Source) -> str:
    """The command that fits the diagnosis's best model. Empty if no command can."""
    options, leaks = source.options, found.giveaways
    if leaks:  # The label may have been guessed from the columns that there were.
        options = replace(
            options,
            label=found.dataset.label,
            ignore=(*options.ignore, *leaks),
            numeric=tuple(name for name in options.numeric if name not in leaks),
            category=tuple(name for name in options.category if name not in leaks),
        )
    reading = _changed(asdict(options), asdict(ReadOptions()))
    source = replace(source, name=PurePath(source.name).as_posix())
    return _command("predict", source, reading | found.predict_settings, "NEW.csv")


def tune_command(tuning: Tuning) -> str:
    """The command that repeats a tuning. Empty if no command can."""
    plan = tuning.plan
    if not isinstance(plan.settings, ExperimentSpec):
        return ""
    grid = tuple(f"{name}={','.join(map(shown, each))}" for name, each in tuning.grid.items())
    options = _fitting_options(plan.settings) | {"metric": tuning.metric, "grid": grid}
    options |= _changed({name: getattr(plan.settings, name) for name in _SPLITTING}, _SPLITTING)
    options |= {"ratio": plan.settings.ratios}
    return _command("tune", without_folders(tuning.dataset.source)[0], options)


def tuned_predict_command(tuning: Tuning, spec_file: PurePath | None) -> str:
    """The command that fits a tuning's best setting. Empty if it needs a spec, and has none."""
    if spec_file is not None:
        return _quoted(["overlapcore", "predict", "--spec", spec_file.as_posix(), "NEW.csv"])
    spec = tuning.spec
    if spec.tuned and spec.tuned.params:
        return ""
    source = replace(spec.source, name=PurePath(spec.source.name).as_posix())
    return _command("predict", source, _fitting_options(spec), "NEW.csv")


def _fitting_options(spec: ExperimentSpec) -> dict[str, Any]:
    """The flags for a spec's reading, its first method, and the settings that shape a fit."""
    method, defaults = spec.contenders[0], dict(Settings())
    options = _changed(asdict(spec.source.options), asdict(ReadOptions())) | {"method": method.key}
    if method.base_learner:
        options["learner"] = method.learner
    for name, value in _changed({n: getattr(spec, n) for n in _FITTING.split()}, defaults).items():
        by_class = isinstance(value, tuple)
        options[name] = ",".join(f"{label}={own}" for label, own in value) if by_class else value
    return options


def predict_code(found: Diagnosis) -> str:
    """The same model in Python."""
    settings = dict(found.predict_settings)
    method, learner = settings.pop("method"), settings.pop("learner", None)
    X = f"X.drop(columns={list(found.giveaways)!r})" if found.giveaways else "X"
    data = found.dataset
    if data.read_as is None and data.groups is not None and not (data.copies or data.related):
        X += ", y, groups=groups"
    else:
        X += ", y"
    if len(data.classes) == 2 and data.positive != rarest_class(data.y):
        settings["positive"] = data.positive
    return f"fit_model({(method, learner) if learner else method!r}, {X}{_keywords(settings)})"


def _keywords(values: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items())


def where_to_run(*sources: Source) -> str:
    names = [each.name for each in without_folders(*sources) if each.kind == "file"]
    return f"Run it in the folder that holds {', '.join(names)}." if names else ""


def _changed(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != defaults[name]}


def _name(source: Source) -> str:
    """A file must not be taken for a named set, or for an option."""
    name = source.name
    mistakable = name in CATALOGUE or name in GENERATORS or name.startswith("-")
    return f"./{name}" if source.kind == "file" and mistakable else name


def _command(command: str, source: Source, options: dict[str, Any], *files: str) -> str:
    """Empty if a shell cannot name the data, or cannot be given every word safely."""
    if source.kind in ("memory", "generated"):
        return ""
    words = ["overlapcore", command, _name(source), *files]
    for name, value in options.items():
        for each in value if isinstance(value, tuple) else [value]:
            words.append(f"--{name.replace('_', '-')}")
            if each is not True:
                words += each if isinstance(each, tuple) else [str(each)]
    return _quoted(words)


def _quoted(words: list[str]) -> str:
    # A tab or a line break would not survive being pasted into a shell.
    if any(_UNQUOTABLE.search(word) or not word.isprintable() for word in words):
        return ""
    return " ".join(word if _NEEDS_NO_QUOTES.fullmatch(word) else f'"{word}"' for word in words)


def _script(
    found: Diagnosis, source: Source, reading: dict[str, Any], settings: dict[str, Any]
) -> str:
    data = found.dataset
    if source.kind == "generated":
        reading = asdict(source.generator) | reading
    if source.kind != "memory":
        given = f"load_dataset({_name(source)!r}{_keywords(reading)})"
    elif data.original is not None:
        given = f"load_dataset(table{_keywords(reading)})"
    elif data.groups is not None and not (data.copies or data.related):
        given = "X, y, groups=groups"
    else:
        given = "X, y"
    return (
        "from overlapcore import diagnose, load_dataset\n\n"
        f"print(diagnose({given}{_keywords(settings)}).report())"
    )
