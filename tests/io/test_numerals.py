import io

import numpy as np
import pandas as pd
import pytest

from overlapcore.errors import InputError


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1 234,5", "1\u202f000", "0,125"], [1234.5, 1000, 0.125]),
        (["1'234.5", "12,34,567", ".5"], [1234.5, 1234567, 0.5]),
        (["−3.5", "(2.5)", "4.5-"], [-3.5, -2.5, -4.5]),
        (["$1,200.50", "-$3", "$ 7"], [1200.5, -3, 7]),
        (["12.5%", "50 %", "0.25"], [0.125, 0.5, 0.25]),
        (["１２．５", "+1E3", "2e-2"], [12.5, 1000, 0.02]),
        (["1,5e3", "2", "3"], [1500, 2, 3]),
    ],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_numbers_as_people_write_them(read_column, cells, values, delimiter):
    assert read_column(cells, delimiter).X["x"].tolist() == values


@pytest.mark.parametrize("proof", ["1.25", "-0.125", "05.125", "1234.125"])
def test_one_cell_anywhere_proves_the_decimal_mark_and_a_gap_does_not(read_column, proof):
    cells = ["1.125", ".", "-2.375", "n.a."] * 500
    with pytest.raises(InputError, match="Set the decimal mark"):
        read_column(cells, ";")
    cells[1001] = proof
    assert read_column(cells, ";").X["x"][[0, 1001]].tolist() == [1.125, float(proof)]


@pytest.mark.parametrize(
    ("cells", "delimiter", "point", "comma"),
    [
        (["1,234", "5,678"], ";", 1234, 1.234),
        (["1,234", "5,678"], "\t", 1234, 1.234),
        (["1.234", "5.678"], ";", 1.234, 1234),
        (["12.500", "850"], "\t", 12.5, 12500),
    ],
)
def test_a_mark_that_could_be_either_is_put_to_the_user(
    read_column, cells, delimiter, point, comma
):
    with pytest.raises(InputError, match=r"could be .* or .*decimal="):
        read_column(cells, delimiter)
    assert read_column(cells, delimiter, decimal=".").X["x"][0] == point
    assert read_column(cells, delimiter, decimal=",").X["x"][0] == comma


def test_other_columns_settle_an_unclear_mark(read):
    assert read("x;y;label\n1.234;0,5;a\n5.678;1,5;b\n").X["x"].tolist() == [1234, 5678]
    assert read("x;y;label\n1.234;0.5;a\n5.678;1.5;b\n").X["x"].tolist() == [1.234, 5.678]


def test_between_commas_the_decimal_mark_is_a_point(read_column):
    assert read_column(["1.234", "5.678"]).X["x"].tolist() == [1.234, 5.678]
    grouped = read_column(["1,234", "567"])
    assert grouped.X["x"].tolist() == [1234, 567]
    assert "group thousands" in grouped.notices[-1]


def test_two_conventions_in_one_column_are_refused(read_column):
    with pytest.raises(InputError, match=r"both '1\.5' and '2,5'"):
        read_column(["1.5", "2,5"])


def test_two_currencies_are_not_put_on_one_scale(read_column):
    assert read_column(["$5", "€5", "$7"]).X["x"].tolist() == ["$5", "€5", "$7"]


@pytest.mark.parametrize(
    "gap", ["", " ", "?", "NA", "<null>", "n/a", "NaN", "None", "-", "#DIV/0!"]
)
def test_a_numeric_column_with_gaps_stays_numeric(read_column, gap):
    np.testing.assert_equal(read_column(["1.5", gap, "3"]).X["x"].to_numpy(), [1.5, np.nan, 3])


@pytest.mark.parametrize(
    ("cell", "notice"),
    [
        ("inf", "1 infinite value"),
        ("-Infinity", "1 infinite"),
        ("1e999", "1 infinite"),
        ("about 7", "'about 7', first in row 3"),
    ],
)
def test_what_is_no_finite_number_is_missing_with_a_notice(read_column, cell, notice):
    data = read_column(["1", "2", cell, "4", "5", "6"])
    np.testing.assert_equal(data.X["x"].to_numpy(), [1, 2, np.nan, 4, 5, 6])
    assert any(notice in each for each in data.notices)


@pytest.mark.parametrize(("bare", "notices"), [("2", 1), ("0.02", 0)])
def test_a_bare_number_among_percentages_is_on_their_scale(read_column, bare, notices):
    data = read_column(["28%", bare, "5%", "40%"])
    assert data.X["x"].tolist() == [0.28, 0.02, 0.05, 0.4]
    assert sum("taken for percentages" in notice for notice in data.notices) == notices


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_typed_comma_leaves_a_sheets_stored_numbers_alone(read, decimal):
    content = io.BytesIO()
    pd.DataFrame({"x": [1.125, "1,5", 0.25, 3], "label": [*"abab"]}).to_excel(content, index=False)
    assert read(content.getvalue(), decimal=decimal).X["x"].tolist() == [1.125, 1.5, 0.25, 3]
