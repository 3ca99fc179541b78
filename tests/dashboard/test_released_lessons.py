"""Lessons that a released version wrote open with all their text, settings and rows."""

import tomllib
from pathlib import Path

import pytest

from overlapcore import load_dataset
from overlapcore.dashboard.core.lessons.lesson_file import read_lesson
from overlapcore.paths import LESSONS_VARIABLE

RELEASE = Path(__file__).parents[1] / "release"


@pytest.mark.parametrize(
    "file",
    sorted(RELEASE.glob("*/lessons/*.toml")),
    ids=lambda file: f"{file.parents[1].name}-{file.stem}",
)
def test_a_released_lesson_opens_with_its_text_and_every_setting(file, page, monkeypatch):
    monkeypatch.setenv(LESSONS_VARIABLE, str(file.parent))
    written = tomllib.loads(file.read_text("utf-8"))
    app = page(written["page"], lesson=f"course-{file.stem}").app
    assert not app.warning and not app.error

    markdown = " ".join(each.value for each in app.markdown)
    shown = markdown.replace("\\", "").replace("\N{WORD JOINER}", "")  # Both are escapes.
    for part in ("question", "task", "answer"):
        assert written[part] in shown
    settings = written.get("defaults", {}) | written["settings"]
    used = app.session_state["channel"].used()
    assert {key: used.get(key) for key in settings} == {k: str(v) for k, v in settings.items()}


def test_a_released_lesson_still_carries_its_rows():
    carried = read_lesson((RELEASE / "0.2.0/lessons/saved-with-rows.toml").read_bytes()).data
    german = load_dataset("german")
    assert carried.X.to_dict("list") == german.X.iloc[:80, :5].to_dict("list")
    assert (list(carried.y), carried.positive) == (list(german.y[:80]), "bad")
