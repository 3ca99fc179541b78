"""The examples in the manual and in docstrings run as they are written."""

import doctest
import re
import shlex
from collections import defaultdict
from importlib import import_module
from textwrap import dedent
from unittest.mock import patch

import pytest

import overlapcore
from overlapcore.cli import main
from overlapcore.experiments import LEARNERS
from overlapcore.io.writing import to_csv
from overlapcore.paths import APP_ROOT

PAGES = [APP_ROOT / "README.md", APP_ROOT / "CHANGELOG.md", *sorted(APP_ROOT.glob("docs/*.md"))]
MODULES = [
    ".".join(file.relative_to(APP_ROOT).with_suffix("").parts)
    for file in sorted((APP_ROOT / "overlapcore").rglob("*.py"))
    if ">>>" in file.read_text("utf-8")
]


def blocks(language):
    fence = re.compile(rf"^ *```{language}\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
    found = ((page.stem, fence.findall(page.read_text("utf-8"))) for page in PAGES)
    return [(name, dedent(code)) for name, codes in found for code in codes]


def commands():
    """By page, since one command may read what an earlier one wrote."""
    by_page = defaultdict(list)
    for page, code in blocks("sh"):
        lines = code.replace("\\\n", "").splitlines()
        by_page[page] += [line for line in lines if line.startswith("overlapcore ")]
    return [pytest.param(lines, id=page) for page, lines in by_page.items()]


@pytest.mark.parametrize("code", [pytest.param(code, id=page) for page, code in blocks("python")])
def test_python_examples_print_a_result(code, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with patch.dict(LEARNERS):  # An example may register a learner.
        exec(code, {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("lines", commands())
def test_command_examples_succeed(lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # A worker takes longer to start than to finish.
    data = overlapcore.load_dataset("haberman")
    (tmp_path / "churn.csv").write_bytes(to_csv(data.X.join(data.y)))
    (tmp_path / "next-month.csv").write_bytes(to_csv(data.X.head()))
    for line in lines:
        assert main(shlex.split(line, comments=True)[1:]) == 0, line


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples_give_what_they_show(name):
    outcome = doctest.testmod(import_module(name))
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_files_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_name_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.+)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
