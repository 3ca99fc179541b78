"""Programs written for a released version still run, and give the answers that it gave."""

import html
import json
import re
from io import BytesIO

import pandas as pd
import pytest

from tests.release.programs import PROGRAMS, given_files, run_code, run_command, without_fit_times

DECIMAL = re.compile(r"-?\d+\.\d+")
# Results on sonar have since gained this note. Their figures are the same.
SONAR_NOTE = re.compile(r"(sonar: )?Consecutive rows of this set are alike.*rows together\.")
REWORDED = {
    # The diagnosis has since given each number one name. Its figures are the same.
    r"the best balanced error reached is (.*?\))": (
        r"the remaining error is \1 against 50% for guessing"
    ),
    r"the\s+largest\s+class\s+has\s+([\d.]+)\s+times\s+the\s+rows\s+of\s+the\s+smallest": (
        r"the imbalance is \1:1"
    ),
    "what remains(.*) where they mix": r"the remaining error\1",
    "missed at best +in overlap": "remaining error overlap region",
    "“In overlap” and “coverage”": "The overlap region and the coverage",
    '"finding": "in the overlap"': '"finding": "mixed"',
    "each row and its copies": "each row and its duplicates",
    # A study's tables have since gained SDs, with the room and the captions for them.
    "(?=, with the best of each row in bold)": r" \\textpm{} SD over the folds",
    "Holm-adjusted, with": "Holm-adjusted for 3 pairs. W/T/L counts",
    r"p\{0\.25": "p{0.21",
    r"p\{0\.14": "p{0.15",
}
NEW_IN_LATEX = re.compile(r"(?m)^%.*\n| \{\\scriptsize\$\\pm \d\.\d{3}\$\}")
# The calibration's optimiser stops a few millionths apart on different processors.
TOLERANCE = 1e-4
FILES = [
    pytest.param(program, file, id=f"{name}-{file.name}")
    for name, program in PROGRAMS.items()
    for file in sorted(program["written"].rglob("*.*"))
]


def programs_with(key):
    chosen = [pytest.param(each, id=name) for name, each in PROGRAMS.items() if key in each]
    return pytest.mark.parametrize("program", chosen)


def run(program):
    if "code" in program:
        return run_code(program["code"])
    return run_command(program["command"], given_files())


def in_todays_words(released):
    for old, new in REWORDED.items():
        released = re.sub(old, new, released)
    return released


def words_and_numbers(output):
    output = SONAR_NOTE.sub("", without_fit_times(output))
    return DECIMAL.sub("#", output).split(), [float(each) for each in DECIMAL.findall(output)]


def assert_same(output, released):
    words, numbers = words_and_numbers(output)
    released_words, released_numbers = words_and_numbers(in_todays_words(released))
    assert words == released_words
    assert numbers == pytest.approx(released_numbers, abs=TOLERANCE)


def assert_says(text, phrases):
    unwrapped = " ".join(text.split())
    assert [phrase for phrase in phrases if phrase not in unwrapped] == [], text[:3000]


def assert_holds(value, released, path=()):
    """JSON with all that the released JSON had. It may have more keys."""
    if isinstance(released, dict):
        assert released.keys() <= value.keys(), path
        for key in released:
            assert_holds(value[key], released[key], (*path, key))
    elif isinstance(released, list):
        for position, pair in enumerate(zip(value, released, strict=True)):
            assert_holds(*pair, (*path, position))
    else:
        assert value == pytest.approx(released, abs=TOLERANCE), path


@programs_with("prints")
def test_a_released_program_prints_what_it_did(program):
    assert_same(run(program).printed, program["prints"])


@programs_with("ranks")
def test_a_released_program_gives_each_method_the_score_that_it_did(program):
    scores = re.compile(r"^ *([^\d\n]+?) +(\d\.\d{6}) ", re.MULTILINE)
    released = scores.findall(program["ranks"])
    assert len(released) == 14
    assert [row for row in scores.findall(run(program).printed) if row in released] == released


@programs_with("shape")
def test_a_released_program_prints_the_same_kind_of_answer(program):
    assert re.fullmatch(program["shape"], run(program).printed.strip())


@programs_with("prints_on_sonar")
def test_a_released_program_prints_what_it_did_on_sonar(program):
    code = re.sub(r'load_dataset\("\w+"', 'load_dataset("sonar"', program["code"])
    assert_same(run_code(code).printed, program["prints_on_sonar"])


@programs_with("verdict")
def test_a_released_program_gives_the_verdict_and_scores_that_it_did(program):
    assert_says(run(program).printed, program["verdict"] + program.get("scores", []))


@programs_with("report")
def test_a_released_programs_report_gives_that_verdict(program):
    page = run(program).files[program["report"]].decode()
    text = re.sub(r"<(script|style)\b.*?</\1>|<[^>]*>", "", page, flags=re.DOTALL)
    assert_says(html.unescape(text), program["verdict"])


@pytest.mark.parametrize(("program", "file"), FILES)
def test_a_released_program_writes_what_it_did(program, file):
    outcome, name = run(program), file.relative_to(program["written"]).as_posix()
    content = (
        outcome.printed.encode() if name == program.get("prints_into") else outcome.files[name]
    )
    if file.suffix == ".csv":
        table, released = pd.read_csv(BytesIO(content)), pd.read_csv(file)
        if "metric" in table:  # Scores have since gained rows.
            table = table.query("metric != 'balanced_accuracy'").reset_index(drop=True)
        if moved := program.get("moved"):
            cells = released.eval(moved["rows"]), moved["column"]
            assert (table.loc[cells] - released.loc[cells]).abs().max() < 0.1
            table.loc[cells] = released.loc[cells]
        tolerance = program.get("tolerance", TOLERANCE)
        pd.testing.assert_frame_equal(table, released, rtol=0, atol=tolerance)
    elif file.suffix == ".json":
        assert_holds(json.loads(content), json.loads(in_todays_words(file.read_text("utf-8"))))
    else:
        assert_same(NEW_IN_LATEX.sub("", content.decode()), file.read_text("utf-8"))
