import pandas as pd
import pytest

from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.io.inference import infer_dataset
from overlapcore.io.table import Table

ROWS = range(20)


@pytest.mark.parametrize(
    ("column", "cells", "reason"),
    [
        ("x", [f"75{row}-VHV" for row in ROWS], "ID"),
        ("customerID", [row * 7 for row in ROWS], "ID"),
        ("Sample code number", [row * 7 for row in ROWS], "ID"),
        ("x", [row + 1 for row in ROWS], "ID"),
        ("x", [f"{row * 7:06}" for row in ROWS], "ID"),
        ("x", ["7"] * 20, "constant"),
        ("x", ["same"] * 20, "constant"),
        ("x", [""] * 20, "empty"),
        ("x", [f"2024-01-0{1 + row % 2} 10:30" for row in ROWS], "date"),
        ("x", [f"{1 + row % 3}.01.2024" for row in ROWS], "date"),
        ("order date", [45000 + row % 5 for row in ROWS], "date"),
        ("x", [f"rang about bill {row}" for row in ROWS], "free text"),
    ],
)
def test_columns_that_describe_nothing_are_ignored_but_kept(read_column, column, cells, reason):
    data = read_column(cells, column=column)
    assert data.ignored == {column: reason}
    assert f"Ignored 1 column: '{column}' ({reason})." in data.notices
    assert data.original[column].tolist() == list(map(str, cells))


@pytest.mark.parametrize("column", ["income", "paid", "citric acid", "number of calls"])
def test_whole_numbers_that_happen_to_differ_are_no_id(read_column, column):
    assert read_column([row * 70_001 for row in ROWS], column=column).X[column][2] == 140_002


def test_a_long_number_that_starts_a_file_without_a_header_is_an_id(read):
    text = "".join(f"{1000025 + 77 * min(row, 18)},{row % 7},{2 + row % 2 * 2}\n" for row in ROWS)
    assert read(text).ignored == {"column 1": "group"}


def test_numbers_with_a_regular_word_among_them_are_categories(read_column):
    data = read_column(["0", "1", "2", "3+"] * 5)
    assert set(data.X["x"]) == {"0", "1", "2", "3+"}
    assert any("also holds '3+'" in notice for notice in data.notices)


def test_none_is_a_category_and_na_is_one_among_codes(read_column):
    assert read_column(["None", "some", "NA", "?"]).X["x"].isna().tolist() == [0, 0, 1, 1]
    assert read_column(["EU", "AS", "NA", "?"]).X["x"].isna().tolist() == [0, 0, 0, 1]


def test_the_user_overrules_each_role(read_column):
    cells = [row + 1 for row in ROWS]
    assert read_column(cells, numeric=["x"]).X["x"].sum() == 210
    assert read_column(cells, category=["X"]).X["x"][0] == "1"
    assert read_column([5, 9] * 10, ignore=["x"]).ignored == {"x": "by choice"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignore": ["x", "other"]}, "No column is usable"),
        ({"ignore": ["z"]}, "no column 'z'. The columns are 'x', 'other', 'label'"),
        ({"ignore": ["x"], "numeric": ["x"]}, "two roles"),
        ({"numeric": ["x"]}, "'x' has no numeric value"),
    ],
)
def test_roles_that_cannot_hold(read_column, options, message):
    with pytest.raises(InputError, match=message):
        read_column(["red", "blue"] * 3, **options)


@pytest.mark.parametrize("order", [range(40), range(39, -1, -1), [*range(20), *range(25, 45)]])
def test_a_serial_is_an_id_wherever_it_starts_and_stands(read, order):
    rows = [f"{n % 7},{1001 + n},{'ab'[n < 20]}" for n in order]
    assert read("\n".join(["age,customer,label", *rows])).ignored == {"customer": "ID"}


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Rayleigh number", [1000 + row * 7919 % 5003 for row in ROWS]),
        ("ID (mm)", [20 + row * 3 for row in ROWS]),
        ("pipe ID", [20.25 + row for row in ROWS]),
        ("sales_to_date", [20_000 + row * 731 for row in ROWS]),
        ("PaidToDate", [20_000 + row * 731 for row in ROWS]),
    ],
)
def test_a_measurement_may_be_named_like_an_id_or_a_date(read_column, column, cells):
    assert read_column(cells, column=column).X[column].tolist() == cells


@pytest.mark.parametrize(
    ("column", "reason"), [("invoice_number", "ID"), ("to_date", "date"), ("valid to date", "date")]
)
def test_names_that_do_mean_an_id_or_a_date(read_column, column, reason):
    cells = [40_000 + row * 7919 % 5003 for row in ROWS]
    assert read_column(cells, column=column).ignored == {column: reason}


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("Gold Gold gold GOLD Silver", {"Gold", "Silver"}),
        ("PayPal PayPal Paypal cash", {"PayPal", "cash"}),
        ("No No no Yes", {"No", "Yes"}),
        ("F F f M M m", {"M", "F"}),
    ],
)
def test_a_word_typed_in_several_ways_is_one_category(read_column, cells, levels):
    data = read_column(cells.split() * 3)
    assert set(data.X["x"]) == levels
    assert any(f"are one category, {cells.split()[0]!r}" in notice for notice in data.notices)


@pytest.mark.parametrize(
    "cells", ["AA Aa aa other", "AABB AaBb aabb", "AAA Aaa Baa", "a A b B", "Co CO Ni", "xKq XkQ"]
)
def test_codes_that_differ_in_case_stay_apart(read_column, cells):
    data = read_column(cells.split() * 3)
    assert set(data.X["x"]) == set(cells.split())
    assert any("kept apart" in notice for notice in data.notices)


def test_values_that_the_file_declares_are_taken_as_written():
    values = ("low", "LOW", "NA")
    cells = pd.DataFrame({"x": [*values, "?"] * 5, "label": ["?", *values] * 5})
    table = Table(cells, declared={"x": values, "label": values})
    data = infer_dataset(table, Source("file", "declared"))
    assert data.counts == {"LOW": 5, "NA": 5, "low": 5}
    assert data.X["x"].fillna("gap").tolist() == ["LOW", "NA", "gap"] * 5
    assert not any("kept as a class" in notice for notice in data.notices)
