import numpy as np
import pandas as pd
import pytest

from overlapcore.errors import InputError
from overlapcore.io.loading import load_dataset

WHO = np.repeat(np.arange(50), 6)
SPELLINGS = {
    "text": [f"k{n:02}" for n in WHO],
    "counted": WHO + 1,
    "scattered": 10_000 + WHO * 7919 % 50_021,
}


def visits(seed=0, *, alike=True, label="random", **columns):
    """Fifty people with six rows each, whose features are personal if `alike`."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(300, 4)) + alike * 3 * random.normal(size=(50, 4))[WHO]
    labels = {
        "random": random.integers(2, size=50)[WHO],
        "sorted": (WHO < 20) * 1,
        "varying": random.integers(2, size=300),
    }
    return pd.DataFrame(columns | dict(zip("abcd", X.T, strict=True)) | {"label": labels[label]})


def group_of(data):
    return next((name for name, why in data.ignored.items() if why == "group"), None)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("label", ["random", "sorted", "varying"])
@pytest.mark.parametrize("name", ["Patient No.", "household", "device_id", "ref"])
def test_an_entity_becomes_the_group_in_any_row_order(name, label, spelling):
    order = np.random.default_rng(1).permutation(300)
    data = load_dataset(visits(label=label, **{name: SPELLINGS[spelling]}).iloc[order])
    may_be_measured = (name, spelling) == ("ref", "scattered")
    assert data.ignored == ({} if may_be_measured else {name: "group"})
    assert data.groups.tolist() == pd.factorize(WHO[order])[0].tolist()
    assert any("the group, with 50 values in 300 rows" in notice for notice in data.notices)


@pytest.mark.parametrize("spelling", ["text", "counted"])
@pytest.mark.parametrize("label", ["random", "sorted"])
def test_a_label_that_never_changes_is_evidence_enough(label, spelling):
    assert (
        group_of(load_dataset(visits(alike=False, label=label, ref=SPELLINGS[spelling]))) == "ref"
    )


@pytest.mark.parametrize(("alike", "label"), [(True, "varying"), (False, "random")])
def test_an_entity_is_found_among_many_columns_of_counts(alike, label):
    random = np.random.default_rng(0)
    personal = alike * 3 * random.normal(size=(50, 200))[WHO]
    table = pd.DataFrame(100 + 5 * (random.normal(size=(300, 200)) + personal)).round()
    table = table.add_prefix("count ").assign(label=visits(label=label)["label"])
    table.insert(117, "ref", SPELLINGS["counted"])
    assert load_dataset(table.sample(frac=1, random_state=0)).ignored == {"ref": "group"}


def test_an_id_with_a_single_repeat_is_the_group(read_column):
    data = read_column([f"75{min(row, 18)}-VHV" for row in range(20)])
    assert data.groups.tolist() == [*range(19), 18]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("copies", [1, 4])
def test_categories_and_measurements_stay_features(seed, copies):
    random, rows = np.random.default_rng(seed), 2000
    town, age = random.integers(300, size=rows), random.integers(90, size=rows)
    effect = random.normal(size=300)[town]
    table = pd.DataFrame(
        {
            "age": age,
            "year": 2020 - age,
            "town": [f"t{n}" for n in town],
            "status_id": random.integers(3, size=rows),
            "student": random.choice(["yes", "no"], rows),
            "subject": random.choice(["art", "law", "maths", "music", "physics", "zoology"], rows),
            "household": random.integers(1, 9, size=rows),
            "height": age + random.normal(size=rows),
            "weight": age + random.normal(size=rows),
        }
    )
    for label in (age > 60, effect + random.logistic(size=rows) > 1):
        data = load_dataset(pd.concat([table.assign(label=label).sort_values("age")] * copies))
        assert (data.ignored, data.groups) == ({}, None)


@pytest.mark.parametrize("name", ["patient", "ref"])
def test_the_patient_wins_over_the_visit_the_clinic_and_the_income(name):
    columns = {
        "visit_id": np.arange(300) // 2,
        "clinic_id": np.arange(300) % 25,
        "income": SPELLINGS["scattered"],
        name: SPELLINGS["text"],
    }
    table = visits(**columns)
    data = load_dataset(table)
    assert data.ignored == {"visit_id": "ID", name: "group"}


def test_blank_cells_are_groups_of_their_own_and_spellings_are_one(read_column):
    data = read_column(["p1", "", "P1", "?", "7", "7.0", ""], group="x")
    assert data.groups.tolist() == [0, 2, 0, 3, 1, 1, 4]


def test_groups_and_times_follow_the_rows_that_are_kept(read):
    text = "who,day,x,label\nu,3,1,a\nv,,2,\nw,1,3,b\nu,2,4,b\n"
    data = read(text, group="who", time="day")
    assert (data.groups.tolist(), data.times.tolist()) == ([0, 1, 0], [3, 1, 2])
    assert (data.ignored, list(data.X)) == ({"who": "group", "day": "time"}, ["x"])


def test_a_role_that_the_user_gives_wins():
    table = visits(patient=SPELLINGS["text"], income=SPELLINGS["scattered"], ward=WHO % 4)
    assert load_dataset(table, category="patient").groups is None
    assert load_dataset(table, group="ward").ignored == {"patient": "ID", "ward": "group"}
    ignored = load_dataset(table, ignore="patient")
    assert ignored.groups is None
    assert any("may now be split" in note and "group=" in note for note in ignored.notices)


def test_an_entity_in_the_last_column_is_not_the_label():
    table = visits().rename(columns={"label": "ill"}).assign(patient=WHO)
    data = load_dataset(table)
    assert (data.label, group_of(data)) == ("ill", "patient")


@pytest.mark.parametrize(
    "cells",
    [
        ["2023-12-31", "2024-01-02", "2024/1/10"],
        ["31/12/2023", "2/1/2024", "10/01/2024"],
        ["12/31/2023 9:00 AM", "12/31/2023 1:00 PM", "1/2/2024 8:00 AM"],
        ["31.12.99", "02.01.00", "01.02.00"],
        ["01/02/2024", "01/03/2024", "01/04/2024"],
        ["31-Dec-23", "2 January 2024", "Feb 1, 2024"],
        ["Dec 2023", "Jan 2024", "Feb 2024"],
        ["2023-12", "2024-01", "2024-02"],
        ["2023Q4", "2024Q1", "2024Q2"],
        ["2023年12月31日", "2024年1月2日", "2024年1月10日"],
        ["2024-01-01T10:00:00+05:00", "2024-01-01T06:00:00Z", "2024-01-01 06:00:00.5"],
        ["9:30", "10:15", "1:00 pm"],
        ["-1", "9.5", "10"],
        ["20231231", "20240102", "20240110"],
    ],
    ids=lambda cells: cells[0],
)
def test_times_sort_in_time_order(read_column, cells):
    early, middle, late = cells
    data = read_column([middle, late, early, middle], time="x")
    assert pd.Series(data.times).rank(method="dense").tolist() == [2, 3, 1, 2]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            ["01/01/2024", "01/02/2024", "02/01/2024"],
            r"row 2 \('01/02/2024'\).*which part is the day",
        ),
        (["23/12/30", "24/01/02", "24/02/01"], "which part is the day"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], r"row 3 \('01/15/2024'\) is no date"),
        (["2024-01-01", "2024-02-30", "2024-03-01"], r"row 2 \('2024-02-30'\).*year first"),
        (["2024-01-01", "today", "2024-03-01"], r"row 2 \('today'\)"),
        (["2024-01-01", "2024-01-02", "45292"], r"row 3 \('45292'\)"),
        (["March", "April", "May"], r"row 1 \('March'\)"),
        (["1", "2", "soon"], r"row 3 \('soon'\) is no number"),
        (["1", "", "3"], "row 2 .* has no time. Fill it in"),
        (["5", "5", "5"], "'5' in every row"),
    ],
)
def test_times_that_give_no_order(read_column, cells, message):
    with pytest.raises(InputError, match=message):
        read_column(cells, time="x")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "x", "time": "x"}, "two roles: group and time"),
        ({"group": "x", "ignore": "x"}, "two roles"),
        ({"group": "label"}, "is the label, so it cannot be the group"),
        ({"time": "x", "label": "x"}, "is the label, so it cannot be the time"),
    ],
)
def test_roles_that_clash(read_column, options, message):
    with pytest.raises(InputError, match=message):
        read_column([1, 2] * 5, **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("specimen", np.random.default_rng(0).choice(900, 50, replace=False)),
        ("subject", np.arange(1, 13)),
        ("machine_id", np.arange(1, 9)),
        ("mouse", [f"M{n}" for n in range(15)]),
    ],
)
def test_rows_with_one_label_and_like_features_are_one_entity(name, values):
    random = np.random.default_rng(0)
    who = random.permutation(np.arange(300) % len(values))
    X = random.normal(size=(len(values), 4))[who] + 0.1 * random.normal(size=(300, 4))
    labels = random.permutation(np.arange(len(values)) % 2)[who]
    table = pd.DataFrame(X, columns=list("abcd")).assign(**{name: np.array(values)[who]})
    assert load_dataset(table.assign(label=labels)).groups.tolist() == pd.factorize(who)[0].tolist()


def test_a_category_that_decides_the_label_is_asked_about_and_never_dropped():
    random, job = np.random.default_rng(0), np.arange(600) % 30
    table = pd.DataFrame(random.normal(size=(600, 3)), columns=list("abc"))
    table = table.assign(job=[f"job {n}" for n in job], label=job < 8)
    with pytest.raises(InputError, match=r"one value of 'job'.*group=.*category="):
        load_dataset(table)
    assert "job" in load_dataset(table, category="job").X
    assert len(set(load_dataset(table, group="job").groups)) == 30
    assert "job" in load_dataset(table.assign(label=(job < 8) ^ (np.arange(600) < 5))).X
