"""Commands that can be pasted into any shell, and what repeats a diagnosis or fits its model."""

import re
from dataclasses import asdict, replace
from inspect import signature
from pathlib import PurePath
from typing import Any

from overlapcore.data.dataset import rarest_class
from overlapcore.data.generators import GENERATORS
from overlapcore.data.source import ReadOptions, Source, without_folders
from overlapcore.diagnosis.compute import diagnose
from overlapcore.diagnosis.result import Diagnosis
from overlapcore.io.catalogue import CATALOGUE

TO_FILE = {"out": "predictions.csv"}

_NEEDS_NO_QUOTES = re.compile(r"[\w./-]+")
# Double quotes are the only ones that both cmd.exe and a POSIX shell know. Inside them a POSIX
# shell still acts on " $ ` \ and !, cmd.exe on %, and Click on Windows on * ? [ and ~.
_UNQUOTABLE = re.compile(r'["$`\\!%*?\[~]')


def diagnosis_code(found: Diagnosis) -> str:
    [source] = without_folders(found.dataset.source)
    read_options = changed(asdict(source.options), asdict(ReadOptions()))
    settings = {
        name: dict(value) if isinstance(value, tuple) else value
        for name, value in asdict(found.settings).items()
    } | {"random_state": found.random_state}
    defaults = {name: each.default for name, each in signature(diagnose).parameters.items()}
    settings = changed(settings, defaults)
    if found.every_row != found.settings.exact:
        settings["every_row"] = found.every_row
    by_class = any(isinstance(value, dict) for value in settings.values())
    has_flags = not (by_class or {"every_row", "random_state"} & {*settings})
    command = shell_command("inspect", source, read_options | settings) if has_flags else ""
    return command or _script(found, source, read_options, settings)


def predict_command(found: Diagnosis, source: Source) -> str:
    """The command that fits the diagnosis's best model. Empty if no command can."""
    read_options = changed(asdict(source.options), asdict(ReadOptions()))
    wanted = read_options | found.predict_settings | TO_FILE
    return shell_command("predict", as_typed(source), wanted, "NEW.csv")


def as_typed(source: Source) -> Source:
    """With forward slashes, which every shell takes."""
    return replace(source, name=PurePath(source.name).as_posix())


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


def changed(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != defaults[name]}


def _name(source: Source) -> str:
    """A file must not be taken for a named set, or for an option."""
    name = source.name
    mistakable = name in CATALOGUE or name in GENERATORS or name.startswith("-")
    return f"./{name}" if source.kind == "file" and mistakable else name


def shell_command(command: str, source: Source, options: dict[str, Any], *files: str) -> str:
    """Empty if a shell cannot name the data, or cannot be given every word safely."""
    if source.kind in ("memory", "generated"):
        return ""
    return for_any_shell(["overlapcore", command, _name(source), *files, *flags(options)])


def flags(options: dict[str, Any]) -> list[str]:
    words: list[str] = []
    for name, value in options.items():
        for each in value if isinstance(value, tuple) else [value]:
            words.append(f"--{name.replace('_', '-')}")
            if each is not True:
                words += each if isinstance(each, tuple) else [str(each)]
    return words


def for_any_shell(words: list[str]) -> str:
    # A tab or a line break would not survive being pasted into a shell.
    if any(_UNQUOTABLE.search(word) or not word.isprintable() for word in words):
        return ""
    return " ".join(word if _NEEDS_NO_QUOTES.fullmatch(word) else f'"{word}"' for word in words)


def _script(
    found: Diagnosis, source: Source, read_options: dict[str, Any], settings: dict[str, Any]
) -> str:
    data = found.dataset
    if source.kind == "generated":
        read_options = asdict(source.generator) | read_options
    if source.kind != "memory":
        given = f"load_dataset({_name(source)!r}{_keywords(read_options)})"
    elif data.original is not None:
        given = f"load_dataset(table{_keywords(read_options)})"
    elif data.groups is not None and not (data.copies or data.related):
        given = "X, y, groups=groups"
    else:
        given = "X, y"
    return (
        "from overlapcore import diagnose, load_dataset\n\n"
        f"print(diagnose({given}{_keywords(settings)}).report())"
    )
