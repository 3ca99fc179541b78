"""Notices are records: each interface names an option in its own way, and reports hide cells."""

import ast
import copy
import inspect
import pickle
import re
from dataclasses import fields
from pathlib import Path

import pytest

import overlapcore
from overlapcore.cli.commands import overlapcore as command_line
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError, describe_error
from overlapcore.experiments.settings import Settings
from overlapcore.notices import Notice, Option, Private, as_flag, private_path, unnamed, worded

PACKAGE = Path(overlapcore.__file__).parent
NOTICE = Notice("It has ", Private("'Ann'"), ". Drop it", Option("leave_out"), Option("merge"), ".")


def test_each_interface_words_a_notice_in_its_own_way():
    assert NOTICE == "It has 'Ann'. Drop it (leave_out=…, merge=…)."
    assert worded(NOTICE, as_flag) == "It has 'Ann'. Drop it (--leave-out, --merge)."
    assert worded(NOTICE, unnamed, private=False) == "It has […]. Drop it."
    assert worded(NOTICE, lambda _: "Classes") == "It has 'Ann'. Drop it (Classes)."


def test_a_report_has_a_file_without_its_folders():
    notice = Notice(private_path("people/ann/a.csv"), " is empty.")
    assert notice == "people/ann/a.csv is empty."
    assert worded(notice, private=False) == "a.csv is empty."


@pytest.mark.parametrize(
    "carry",
    [
        copy.deepcopy,
        lambda notice: pickle.loads(pickle.dumps(notice)),
        lambda notice: describe_error(pickle.loads(pickle.dumps(InputError(notice)))),
        lambda notice: Notice("", notice),
        lambda notice: "" + notice + "",
    ],
)
def test_a_notice_stays_a_record(carry):
    assert worded(carry(NOTICE), as_flag, private=False) == (
        "It has […]. Drop it (--leave-out, --merge)."
    )


def test_another_librarys_error_may_quote_any_cell():
    assert worded(describe_error(ValueError("bad: 'Ann'")), private=False) == "ValueError: […]"


def nodes(folder):
    for file in folder.rglob("*.py"):
        yield from ast.walk(ast.parse(file.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    "layer", ["data", "io", "models", "diagnosis", "hyperplanes", "experiments", "studies"]
)
def test_no_message_of_the_library_names_a_flag(layer):
    found = list(nodes(PACKAGE / layer))
    docstrings = {node.value for node in found if isinstance(node, ast.Expr)}
    texts = [
        node.value
        for node in found
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
    ]
    assert texts
    assert [text for text in texts if re.search(r"--[a-z]|[( ]--$", text)] == []


def test_every_option_is_a_keyword_and_a_flag():
    used = {
        node.args[0].value
        for node in nodes(PACKAGE)
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "Option"
        and node.args
        and isinstance(node.args[0], ast.Constant)
    }
    keywords = {each.name for each in fields(ReadOptions)} | set(Settings.model_fields)
    for name in ("load_dataset", "compare", "diagnose", "tune"):
        keywords |= set(inspect.signature(getattr(overlapcore, name)).parameters)
    commands = command_line.commands.values()
    flags = {flag for command in commands for each in command.params for flag in each.opts}
    assert {"label", "leave_out", "download"} <= used
    assert used - keywords == set()
    assert set(map(as_flag, used)) - flags == set()
