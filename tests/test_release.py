"""Programs written for a released version still run, and give the answers that it gave."""

import re
import tomllib
from pathlib import Path

import pytest

PROGRAMS = {
    f"{file.stem}-{name}": program
    for file in sorted((Path(__file__).parent / "release").glob("*.toml"))
    for name, program in tomllib.loads(file.read_text("utf-8")).items()
}
DECIMAL = re.compile(r"-?\d+\.\d+")
# The last column of a ranking table, which differs on every run.
FIT_TIME = re.compile(r"(?<= )\d+\.\d+$", re.MULTILINE)


def programs_with(key):
    chosen = [pytest.param(each, id=name) for name, each in PROGRAMS.items() if key in each]
    return pytest.mark.parametrize("program", chosen)


def words_and_numbers(output):
    if "Fit (s)" in output:
        output = FIT_TIME.sub("", output)
    return DECIMAL.sub("#", output).split(), [float(each) for each in DECIMAL.findall(output)]


def assert_same(output, released):
    words, numbers = words_and_numbers(output)
    released_words, released_numbers = words_and_numbers(released)
    assert words == released_words
    assert numbers == pytest.approx(released_numbers, abs=1e-6)


@programs_with("prints")
def test_a_released_program_prints_what_it_did(program, capsys):
    exec(program["code"], {})
    assert_same(capsys.readouterr().out, program["prints"])


@programs_with("ranks")
def test_a_released_program_gives_each_method_the_score_that_it_did(program, capsys):
    exec(program["code"], {})
    scores = re.compile(r"^ *([^\d\n]+?) +(\d\.\d{6}) ", re.MULTILINE)
    released = scores.findall(program["ranks"])
    assert len(released) == 14
    assert [row for row in scores.findall(capsys.readouterr().out) if row in released] == released


@programs_with("shape")
def test_a_released_program_prints_the_same_kind_of_answer(program, capsys):
    exec(program["code"], {})
    assert re.fullmatch(program["shape"], capsys.readouterr().out.strip())


@programs_with("prints_on_sonar")
def test_a_released_program_prints_what_it_did_on_sonar(program, capsys):
    exec(re.sub(r'load_dataset\("\w+"', 'load_dataset("sonar"', program["code"]), {})
    assert_same(capsys.readouterr().out, program["prints_on_sonar"])
