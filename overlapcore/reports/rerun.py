"""What repeats a diagnosis: a command if it has the options for that, and otherwise a script."""

import shlex
from dataclasses import asdict
from inspect import signature
from typing import Any

from overlapcore.data.generators import GENERATORS
from overlapcore.data.source import ReadOptions, Source, without_folders
from overlapcore.diagnosis.compute import diagnose
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.io.catalogue import CATALOGUE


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
    return _command(source, reading, settings) or _script(found, source, reading, settings)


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


def _command(source: Source, reading: dict[str, Any], settings: dict[str, Any]) -> str:
    by_class = any(isinstance(value, dict) for value in settings.values())
    if (
        source.kind in ("memory", "generated")
        or by_class
        or {"every_row", "random_state"} & {*settings}
    ):
        return ""
    words = ["overlapcore", "inspect", _name(source)]
    for name, value in (reading | settings).items():
        for each in value if isinstance(value, tuple) else [value]:
            values = each if isinstance(each, tuple) else [] if each is True else [str(each)]
            words += [f"--{name.replace('_', '-')}", *values]
    # A tab or a line break would not survive being pasted into a shell.
    return shlex.join(words) if all(map(str.isprintable, words)) else ""


def _script(
    found: Diagnosis, source: Source, reading: dict[str, Any], settings: dict[str, Any]
) -> str:
    def keywords(values: dict[str, Any]) -> str:
        return "".join(f", {name}={value!r}" for name, value in values.items())

    data = found.dataset
    if source.kind == "generated":
        reading = asdict(source.generator) | reading
    if source.kind != "memory":
        given = f"load_dataset({_name(source)!r}{keywords(reading)})"
    elif data.original is not None:
        given = f"load_dataset(table{keywords(reading)})"
    else:
        given = "X, y" + ", groups=groups" * (data.groups is not None and not data.copies)
    return (
        "from overlapcore import diagnose, load_dataset\n\n"
        f"print(diagnose({given}{keywords(settings)}).report())"
    )
