"""Cells that are no plain number or category, and still say something. New rows read alike."""

import io
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from overlapcore.data.source import ReadOptions
from overlapcore.io.loading import load_dataset
from overlapcore.io.matching import read_new_rows
from overlapcore.io.readers.files import read_table

SEEDS = range(4)


def as_new(data, cells):
    """The column `x` of a file to predict that has these cells."""
    text = "x;other\n" + "".join(f"{cell};1\n" for cell in cells)
    reader = partial(read_table, text.encode(), "new.csv")
    return read_new_rows(data, reader, ReadOptions()).X["x"].tolist()


def saved(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("share", [0.02, 0.3, 0.8])
@pytest.mark.parametrize(
    ("cell", "value", "mark"),
    [
        ("<0.5", 0.45, "."),
        ("< 0,5", 0.45, ","),
        ("≤0.25", 0.245, "."),
        ("<=-2", -2.5, "."),
        (">100", 100.5, ","),
        ("≥ 1,200.5", 1200.55, "."),
    ],
)
def test_a_limit_is_a_number_just_beyond_it(read_column, cell, value, mark, share):
    rng = np.random.default_rng(0)
    numbers, beyond = rng.uniform(0.5, 100, 200).round(1), rng.permutation(200) < 200 * share
    cells = np.where(beyond, cell, [str(number).replace(".", mark) for number in numbers])
    data = read_column(cells, delimiter=";")
    assert_allclose(data.X["x"], np.where(beyond, value, numbers))
    assert as_new(data, [cell]) == pytest.approx([value])


def test_limits_with_no_number_beside_them_are_categories(read_column):
    assert set(read_column(["<30", ">30", "<30", "never"] * 5).X["x"]) == {"<30", ">30", "never"}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mark", ["x", "✓", "1", "yes"])
def test_a_mark_or_a_blank_is_a_category_of_two(read_column, mark, seed):
    rng = np.random.default_rng(seed)
    ticked = rng.permutation(100) < rng.integers(5, 96)
    data = read_column(np.where(ticked, mark, ""))
    assert data.X["x"].tolist() == np.where(ticked, mark, "(blank)").tolist()
    assert as_new(data, ["", mark.upper(), "no"]) == ["(blank)", mark, "no"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pattern", ["B{}", "rang about bill {}"])
def test_mostly_blank_text_is_blank_or_filled(read_column, pattern, seed):
    rng = np.random.default_rng(seed)
    filled = rng.permutation(200) < rng.integers(10, 100)
    data = read_column([pattern.format(row) if filled[row] else "" for row in range(200)])
    assert data.X["x"].tolist() == np.where(filled, "(filled)", "(blank)").tolist()
    assert as_new(data, ["never seen", "", "NA"]) == ["(filled)", "(blank)", "(blank)"]


@pytest.mark.parametrize("seed", SEEDS)
def test_zero_padded_codes_are_categories(read_column, seed):
    rng = np.random.default_rng(seed)
    codes = [*map(str, rng.integers(100, 999, 3)), "4821"]
    for levels in ([*codes, f"0{codes[0]}"], [code.zfill(4) for code in codes]):
        cells = rng.choice(levels, 80).tolist()
        data = read_column(cells)
        assert data.X["x"].tolist() == cells
        assert as_new(data, levels) == levels


@pytest.mark.parametrize(("low", "high", "width"), [(1, 13, 2), (18, 70, 3), (1, 366, 3)])
def test_padded_months_ages_and_days_are_numbers(read_column, low, high, width):
    numbers = np.random.default_rng(0).integers(low, high, 400).tolist()
    assert read_column([str(n).zfill(width) for n in numbers]).X["x"].tolist() == numbers


@pytest.mark.parametrize(
    ("longest", "pattern"),
    [
        (3600, "{h:02}:{m:02}:{s:02}"),
        (3600, "{m}:{s:02}"),
        (200_000, "{h}:{m:02}:{s:02}"),
        (80_000, "0 days {h:02}:{m:02}:{s:02}"),
        (80_000, "{h}h {m}m {s}s"),
        (80_000, "PT{h}H{m}M{s}S"),
    ],
)
def test_written_durations_are_seconds(read_column, longest, pattern):
    seconds = np.random.default_rng(0).integers(longest, size=60).tolist()
    cells = [pattern.format(h=n // 3600, m=n // 60 % 60, s=n % 60) for n in seconds]
    data = read_column(cells)
    assert data.X["x"].tolist() == seconds
    assert as_new(data, [cells[0], "9:00:01,5", "1d 2h"]) == [seconds[0], 32_401.5, 93_600]


@pytest.mark.parametrize(("low", "high"), [(0, 3600), (25_000, 35_000), (-90_000, 300_000)])
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_stored_durations_are_seconds_in_every_format(read, low, high, unit):
    seconds = np.random.default_rng(0).integers(low, high, 40).astype(float)
    seconds[7] = np.nan
    spans = pd.to_timedelta(seconds, unit="s").as_unit(unit)
    frame = pd.DataFrame({"x": spans, "label": list("ab") * 20})
    rows = [[None if pd.isna(x) else x.to_pytimedelta(), label] for x, label in frame.to_numpy()]
    files = (frame.to_parquet(), frame.to_csv(index=False), saved([list(frame), *rows]))
    for data in (load_dataset(frame), *map(read, files)):
        assert_allclose(data.X["x"], seconds)


@pytest.mark.parametrize("hours", [range(24), range(8, 18)])
def test_times_of_day_are_no_feature_unless_made_numeric(read_column, hours):
    cells = [f"{hour:02}:30:00" for hour in hours]
    data = read_column(cells)
    assert data.ignored == {"x": "date"}
    assert any("taken for times of day" in notice for notice in data.notices)
    assert read_column(cells, numeric=["x"]).X["x"].tolist() == [3600 * h + 1800 for h in hours]


@pytest.mark.parametrize("levels", ["20s 30s 40s", "5m 10m", "2d 3d"])
def test_a_number_and_a_letter_is_no_duration(read_column, levels):
    assert set(read_column(levels.split() * 6).X["x"]) == set(levels.split())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_merged_cell_fills_its_range_but_a_title_or_a_footnote_does_not(read, seed):
    rng = np.random.default_rng(seed)
    rows = [["Ward survey"], ["ward", "Pressure", None, "label"], [None, "before", "after", None]]
    merged, expected = ["A1:D1", "A2:A3", "B2:C2", "D2:D3"], []
    for number, size in enumerate(rng.integers(2, 6, 12)):
        top = len(rows) + 1
        block = [
            [f"w{number}", *rng.integers(99, size=2) + 0.5, "ab"[number % 2]] for _ in range(size)
        ]
        block[0][2] = block[0][1]
        rows += block
        expected += [list(map(str, row)) for row in block]
        merged += [f"A{top}:A{len(rows)}", f"D{top}:D{len(rows)}", f"B{top}:C{top}"]
    rows.append(["Measured at rest"])
    data = read(saved(rows, [*merged, f"A{len(rows)}:D{len(rows)}"]), group="ward")
    assert list(data.original) == ["ward", "before", "after", "label"]
    assert data.original.loc[data.y.index].to_numpy().tolist() == expected


def test_a_record_that_is_two_lines_high_is_one_row(read):
    rows = [["x", "label"], [1.5, "a"], [], [2.5, "b"], [], [3.5, "a"]]
    assert read(saved(rows, ["A2:A3", "B2:B3", "A4:A5", "B4:B5"])).X["x"].tolist() == [
        1.5,
        2.5,
        3.5,
    ]


@pytest.mark.parametrize(
    ("name", "filled", "cell"),
    [
        ("x", 20, "2024-01-{:02}"),
        ("x", 70, "2024-01-{:02}"),
        ("end_date", 20, "453{:02}"),
        ("refund_id", 45, "r{}"),
    ],
)
def test_dates_that_are_often_blank_say_whether_they_are(name, filled, cell):
    cells = [cell.format(1 + n % 28) if n < filled else "" for n in range(100)]
    table = pd.DataFrame({name: cells, "other": np.arange(100) % 7, "label": np.arange(100) % 2})
    data = load_dataset(table)
    assert data.X[name].tolist() == ["(filled)"] * filled + ["(blank)"] * (100 - filled)
    if name == "x":
        assert as_new(data, ["2025-06-01", ""]) == ["(filled)", "(blank)"]
