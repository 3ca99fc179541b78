"""Saving, reading and serving a lecturer's own lessons."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest

from overlapcore.dashboard.compare.study import STUDY
from overlapcore.dashboard.core.lessons import library
from overlapcore.dashboard.core.lessons.lesson_file import (
    MOST_BYTES,
    CarriedTable,
    make_lesson,
    read_lesson,
    write_lesson,
)
from overlapcore.dashboard.core.markdown import with_bold
from overlapcore.dashboard.core.state.examples import Example
from overlapcore.dashboard.core.state.own_data import OwnTable, Visitor
from overlapcore.dashboard.core.state.store import DOWNLOADS, STORE
from overlapcore.dashboard.data.draft import Draft
from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.loading import load_dataset
from overlapcore.paths import LESSONS_VARIABLE

HEAD = 'version = 1\npage = "overlap"\nquestion = "Why ν?"\n'
MOONS = HEAD + '[settings]\ndata = "moons"\n'
TABLE = HEAD + '[table]\nname = "t.csv"\nlabel = "y"\nrows = """\nx,y\n1,a\n2,b\n"""\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(LESSONS_VARIABLE, str(tmp_path))
    return tmp_path


def visits():
    """An upload with a group, a time, a category of digits, gaps, and names that are left out."""
    random = np.random.default_rng(0)
    lines = ["name;patient;day;dose;age;ward;site;outcome"] + [
        f"Ann {n};P{n * 7 % 20};2024-03-{n % 28 + 1:02};{random.normal(n % 3):.15f};"
        f"{n % 9 or ''};{n % 4};{['a, b', '=é', ''][n % 5 % 3]};{['ill', 'well', 'fit'][n % 3]}"
        for n in range(90)
    ]
    options = ReadOptions(
        label="outcome",
        positive="healthy",
        ignore="name",
        category="ward",
        group="patient",
        time="day",
        merge={"well": "healthy", "fit": "healthy"},
    )
    return Draft.of("visits.csv", "\n".join(lines).replace(".", ",").encode(), options)


def save(app, **widgets):
    """The file that Save as a lesson hands to the browser, or the message in its place."""
    for key, value in {"lesson-question": "Why?", **widgets}.items():
        app.session_state[key] = value
    for _ in range(2):  # AppTest forgets that a popover is open.
        app.session_state["save"] = True
        for button in app.button:
            if button.label == "Save as a lesson":
                button.click()
        app.run()
    if app.error:
        return " ".join(each.value for each in app.error)
    tab = app.session_state["session"]
    _, content = DOWNLOADS.get(tab.visitor.id, tab.requests[-1]["download"].rpartition("/")[2])
    return content.decode()


@pytest.mark.parametrize("name", ["schemes", "hyperplanes", "ensemble"])
def test_a_saved_lesson_shows_the_same_after_the_defaults_change(page, folder, name, monkeypatch):
    run = page(name)
    channel = run.channel
    key = next(each["key"] for each in run.plots[name]["sliders"] if not each["spare"])
    slider = channel.settings[key]
    channel.set_value(key, dragged := slider.format(slider.stops()[12]))
    (folder / "mine.toml").write_text(text := save(run.app), encoding="utf-8")
    assert tomllib.loads(text)["settings"][key] == float(dragged)

    examples = "overlapcore.dashboard.core.state.examples"
    monkeypatch.setattr(
        f"{examples}.EXAMPLES", {"hyperplanes": Example("xor", ratio=2, thins=True)}
    )
    opened = page(name, lesson="course-mine")
    assert not opened.app.warning
    assert opened.scene(name) == run.scene(name) != page(name).scene(name)


def test_a_threshold_that_was_left_alone_follows_the_student_as_it_did_the_lecturer(page, folder):
    lecturer = page("ensemble", stage="threshold", cost=5, rows=200)
    (folder / "mine.toml").write_text(text := save(lecturer.app), encoding="utf-8")
    student, before = page("ensemble", lesson="course-mine"), lecturer.sliders("ensemble")
    for run in (lecturer, student):
        run.session.change({"C": "1000"})
        run.app.run()
    assert student.sliders("ensemble") == lecturer.sliders("ensemble")
    assert student.sliders("ensemble")["Threshold"] != before["Threshold"]

    # As if the default had been another when the lesson was saved.
    (folder / "old.toml").write_text(text.replace("\nC = 1\n", "\nC = 2\n"), encoding="utf-8")
    assert page("ensemble", lesson="course-old").sliders("ensemble")["C"] == "2"


def test_an_answer_added_at_the_end_of_a_file_is_not_lost_among_the_settings():
    with pytest.raises(InputError, match="'answer' is among the settings"):
        read_lesson(f'{MOONS}answer = "Because."'.encode())


def test_an_upload_travels_only_if_asked_and_without_its_ignored_columns(page, folder):
    draft, run = visits(), page("overlap")
    data = draft.dataset
    table = OwnTable("uploaded", draft.id, draft.title, data)
    STORE.put(run.session.visitor.id, f"uploaded-{draft.id}", table, 0)
    run.session.change({"data": "uploaded", "table": draft.id})

    (folder / "named.toml").write_text(named := save(run.app), encoding="utf-8")
    assert "rows =" not in named
    student = page("overlap", lesson="course-named").app
    assert "needs the file **visits" in student.warning[0].value
    reading = STORE.get(student.session_state["session"].visitor.id, "browser").texts[
        f"reading-{draft.id}"
    ]
    assert ReadOptions(**json.loads(reading)["options"]) == draft.options

    carried = save(run.app, **{f"lesson-rows-{draft.id}": True})
    (folder / "carried.toml").write_text(carried, encoding="utf-8")
    assert "Ann" not in carried
    assert "P7" not in carried
    assert read_lesson(carried.encode()).data.fingerprint == data.fingerprint
    assert page("overlap", lesson="course-carried").scene("overlap") == run.scene("overlap")


def test_a_study_of_an_upload_is_not_saved_without_it(page):
    run = page("compare", visits().dataset, **{"compare-tab": STUDY, "sets": "own"})
    assert "only named sets" in save(run.app)


def test_a_table_too_large_to_open_is_not_saved():
    table = CarriedTable(name="t.csv", label="y", rows="x,y\n" + "1" * MOST_BYTES)
    lesson = make_lesson(page="overlap", question="Why?", table=table)
    with pytest.raises(InputError, match="at most 5 MB"):
        write_lesson(lesson)


def test_a_file_from_notepad_means_the_same():
    typed = TABLE.replace("[table]", 'answer = """\nOne.\nTwo."""\n[table]')
    clean, saved = read_lesson(typed.encode()), typed.replace("\n", "\r\n").encode("utf-8-sig")
    assert write_lesson(read_lesson(saved)) == write_lesson(clean)
    assert (clean.answer, clean.data.X["x"].tolist()) == ("One.\nTwo.", [1, 2])
    by_hand = read_lesson((MOONS + "bayes = true\nrows = 400.0\nratios = [2, 5]").encode())
    wanted = {"bayes": "1", "rows": "400", "ratios": "2,5"}
    assert wanted.items() <= library.query("mine", by_hand).items()


FAULTS = {
    "at most 5 MB": MOONS + "#" * MOST_BYTES,
    "version 2 of the format": MOONS.replace("version = 1", "version = 2\nnew = 1"),
    "version = 1": "",
    "not valid TOML.*line 3": MOONS.replace('"Why ν?"', "“Why?”"),
    "not valid TOML: max": "a = " + "[" * 5000,
    "save it as UTF-8": MOONS.encode("utf-16"),
    "no field 'qestion'": MOONS.replace("question", "qestion"),
    "'question' is missing": MOONS.replace("Why ν?", " "),
    "'page' is not valid": MOONS.replace("overlap", "../app"),
    "no data set 'sample_data/sonar.csv'": MOONS.replace("moons", "sample_data/sonar.csv"),
    "no data set 'uploaded'": MOONS.replace("moons", "uploaded"),
    "cannot set 'table'": MOONS + 'table = "abc"',
    "needs quotes": TABLE + "[settings]\ndata.x = 1",
    "exactly one of": HEAD,
    "without a folder": TABLE.replace("t.csv", "../t.csv"),
    "table is damaged. Line 3": TABLE.replace("2,b", "2"),
    "no column 'z'": TABLE.replace('"y"', '"z"'),
    "painting is damaged": HEAD + '[painting]\nrows = "x1,x2,label\\n1,nan,A"',
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(cause):
    content = FAULTS[cause]
    with pytest.raises(InputError, match=cause):
        read_lesson(content if isinstance(content, bytes) else content.encode())


def test_a_folder_is_served_in_order_and_a_damaged_file_is_named(page, folder):
    served = folder / "week 10.toml", folder / "week 2.TOML.txt"
    for path in (*served, folder / "notes.txt", folder / "._week 10.toml"):
        path.write_text(MOONS, encoding="utf-8")
    (folder / "week 3.toml").write_text("page =")
    assert list(library.course()[0]) == ["course-week 2", "course-week 10"]
    [warning] = page("home").app.warning
    assert "week 3" in warning.value
    assert str(folder) not in warning.value.replace("\\", "")

    served[0].write_text(MOONS.replace("moons", "xor"), encoding="utf-8")
    assert library.course()[0]["course-week 10"].settings == {"data": "xor"}
    assert library.find(f"course-../{folder.name}/week 10", Visitor.of(None)) is None


def test_a_lecturers_text_stays_text_but_for_bold():
    assert with_bold("**2*3** ![a](b)\n<i>") == "**2\\*3** \\!\\[a\\]\\(b\\)  \n\\<i\\>"


def test_a_lesson_keeps_groups_whose_column_stayed_a_feature():
    rng, product = np.random.default_rng(0), np.arange(240) // 6
    table = pd.DataFrame(rng.normal(size=(40, 4))[product] + rng.normal(0, 0.1, (240, 4)))
    price = rng.choice(np.arange(1000, 9000), 40, replace=False)[product]
    data = load_dataset(table.add_prefix("x").assign(group=price, label=price > 5000))
    carried = CarriedTable.of(data).dataset()
    assert carried.X["group"].tolist() == price.tolist()
    assert carried.groups.tolist() == product.tolist()
