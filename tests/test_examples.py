"""The examples in the manual and in docstrings print what they are said to.

A ``python`` or ``sh`` example is either word for word a program of ``tests/release/``, or the next
block in its section is a ``text`` block with its output. There, as in a doctest, ``...`` stands for
anything. Spacing, fit times and digits after the sixth decimal place do not count.
"""

import doctest
import re
import shlex
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from textwrap import dedent

import pytest

from overlapcore.paths import APP_ROOT
from tests.release.programs import PROGRAMS, given_files, run_code, run_command, without_fit_times

PAGES = [APP_ROOT / "README.md", APP_ROOT / "CHANGELOG.md", *sorted(APP_ROOT.glob("docs/*.md"))]
MODULES = [
    ".".join(file.relative_to(APP_ROOT).with_suffix("").parts)
    for file in sorted((APP_ROOT / "overlapcore").rglob("*.py"))
    if ">>>" in file.read_text("utf-8")
]
BLOCK_OR_HEADING = re.compile(r"^ *```(\w*)\n(.*?)^ *```|^#+ ", re.MULTILINE | re.DOTALL)
RELEASED_CODE = {each["code"] for each in PROGRAMS.values() if "prints" in each}
RELEASED_COMMANDS = {each["command"] for each in PROGRAMS.values() if "command" in each}


@dataclass(frozen=True)
class Example:
    language: str
    code: str
    shown: str | None

    @property
    def commands(self):
        lines = self.code.replace("\\\n", "").splitlines() if self.language == "sh" else []
        ours = (line for line in lines if line.startswith("overlapcore "))
        return [shlex.join(shlex.split(line, comments=True)) for line in ours]

    @property
    def is_released(self):
        if self.language == "python":
            return self.code in RELEASED_CODE
        return set(self.commands) <= RELEASED_COMMANDS


def examples(text):
    blocks = [(language, dedent(code)) for language, code in BLOCK_OR_HEADING.findall(text)]
    return [
        Example(language, code, shown if following == "text" else None)
        for (language, code), (following, shown) in pairwise([*blocks, ("", "")])
        if language in ("python", "sh")
    ]


def comparable(output):
    return re.sub(r"\d\.\d{7,}", lambda match: f"{float(match[0]):.6f}", without_fit_times(output))


def assert_shows(shown, printed):
    assert shown.replace("...", "").strip(), "The text block shows nothing."
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    same = doctest.OutputChecker().check_output(comparable(shown), comparable(printed), flags)
    assert same, f"The manual shows:\n{shown}\nThe example prints:\n{printed}"


def check_examples(text):
    files = dict(given_files())  # A command may read what an earlier one of the page wrote.
    for example in examples(text):
        if example.shown is None:
            assert example.is_released, f"No text block shows the output of:\n{example.code}"
        elif example.language == "python":
            assert_shows(example.shown, run_code(example.code).printed)
        else:
            printed = ""
            for line in example.commands:
                outcome = run_command(line, files)
                files |= outcome.files
                printed += outcome.printed or outcome.notices
            assert_shows(example.shown, printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_example_is_released_or_prints_what_is_shown(page):
    check_examples(page.read_text("utf-8"))


THIRDS = "```python\nprint('thirds:', 1 / 3, 2 / 3)\n```\n"
VERSION = "```sh\noverlapcore --version  # which one?\n```\n"


@pytest.mark.parametrize(
    ("example", "right", "wrong"),
    [
        (THIRDS, "thirds:  0.333333 0.666667", "thirds: 0.333333 0.666668"),
        (THIRDS, "thirds: 0.33...", "thirds: 0.333333"),
        (VERSION, "overlapcore, version ...", "..."),
    ],
)
def test_an_example_fails_unless_its_own_output_follows_it(example, right, wrong):
    check_examples(f"{example}It prints:\n```text\n{right}\n```")
    for rest in ("", f"```text\n{wrong}\n```", f"## Next\n```text\n{right}\n```"):
        with pytest.raises(AssertionError, match=r"shows"):
            check_examples(example + rest)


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
