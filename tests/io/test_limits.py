import io
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from overlapcore.errors import InputError
from overlapcore.io import limits
from overlapcore.io.loading import load_dataset
from overlapcore.io.readers import csv_cells


@pytest.mark.parametrize("index", [2_001, 2_000_000_000, 10**30])
def test_a_huge_libsvm_index_is_refused_before_anything_is_allocated(read, index):
    tracemalloc.start()
    with pytest.raises(InputError, match="index above 2,000"):
        read(f"1 1:1\n-1 {index}:1\n")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_a_sparse_file_is_measured_as_it_would_be_once_dense(read):
    with pytest.raises(InputError, match="305 MB once unpacked"):
        read("1 1999:1\n-1 1:1\n" * 10_000)


def test_a_large_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(201 * 2**20)
    with pytest.raises(InputError, match="201 MB, and the limit is 200 MB"):
        load_dataset(path)


def test_packed_files_are_measured_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 200_000)
    repeated_text = pd.DataFrame({"note": ["x" * 1000] * 200, "label": 1}).to_parquet()
    zeros = pd.DataFrame({"x": np.zeros(50_000), "label": 1}).to_parquet()
    for content in (packed.getvalue(), repeated_text, zeros):
        with pytest.raises(InputError, match="once unpacked"):
            read(content)


def test_the_row_limit(read, monkeypatch):
    with pytest.raises(InputError, match="more than 1,000,000 rows"):
        read(pd.DataFrame({"x": np.zeros(1_000_001, "int8")}).to_parquet())
    monkeypatch.setattr(limits, "MAX_ROWS", 2000)
    text = "x,label\n" + "1,a\n2,b\n" * 1000
    assert len(read(text).y) == 2000
    with pytest.raises(InputError, match="more than 2,000 rows"):
        read(text + "3,a\n")


def test_a_category_counts_for_at_most_a_hundred_encoded_columns():
    random = np.random.default_rng(0)
    towns = {f"t{n}": [f"town {k}" for k in random.integers(2_500, size=9_000)] for n in range(21)}
    table = pd.DataFrame(towns).assign(label=random.integers(2, size=9_000))
    data = load_dataset(table, ignore="t20")
    assert data.X.shape[1] == 20
    assert data.X["t0"].nunique() > 2_000
    assert any("'t0' has 2," in notice for notice in data.notices)
    with pytest.raises(InputError, match=r"2,100 columns.*'t0' alone take 100"):
        load_dataset(table)


def test_the_class_limit_counts_after_merging(read):
    text = "x,label\n" + "".join(f"{row % 7},c{row % 51}\n" for row in range(510))
    with pytest.raises(InputError, match="51 classes, and the limit is 50"):
        read(text)
    assert len(read(text, merge={"c0": "c1"}).classes) == 50


def wide_file(features, constants=0):
    numbers = np.random.default_rng(0).normal(size=(120, features)).round(2)
    table = pd.DataFrame(np.c_[numbers, np.ones((120, constants))]).add_prefix("x")
    return table.assign(label=np.arange(120) % 2).to_csv(index=False)


def test_too_many_columns_are_refused_before_the_later_rows_are_read(read):
    with pytest.raises(InputError, match="2,001 columns of features, and the limit is 2,000"):
        read(wide_file(2_001) + "1,a broken row\n")


def test_columns_that_are_ignored_do_not_count(read):
    assert read(wide_file(2_001, constants=3), ignore="x0").X.shape[1] == 2_000


@pytest.mark.parametrize(("limit", "message"), [("MAX_ROWS", "rows"), ("MAX_CELLS", "cells")])
def test_parsing_stops_at_the_limit(read, monkeypatch, limit, message):
    counts = []
    monkeypatch.setattr(limits, limit, 5_000)
    monkeypatch.setattr(csv_cells, "_LONGEST_LINE", 250)  # so that a block has 250 rows
    monkeypatch.setattr(
        csv_cells,
        "check_shape",
        lambda *shape: (counts.append(shape[0]), limits.check_shape(*shape)),
    )
    with pytest.raises(InputError, match=f"{message}, the limit"):
        read("x,label\n" + "1,a\n2,b\n" * 50_000)
    assert max(counts) <= 5_250


@pytest.mark.parametrize(
    ("corner", "message"), [("XFD6000", "16,384 columns"), ("CV900000", "reaches row 900,000")]
)
def test_a_sheet_is_measured_before_it_is_loaded(read, monkeypatch, corner, message):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[corner] = "x", 1
    book.save(content := io.BytesIO())
    monkeypatch.setattr(CalamineWorkbook, "get_sheet_by_name", None)
    with pytest.raises(InputError, match=message):
        read(content.getvalue())


@pytest.mark.parametrize(
    "start", ["x,label\n" + "1,a\n2,b\n" * 600, "1 1:1\n-1 1:2\n" * 2], ids=["csv", "libsvm"]
)
def test_endless_comments_count_as_rows(read, monkeypatch, start):
    for module in (limits, csv_cells):
        monkeypatch.setattr(module, "MAX_LINES", 3_000)
    monkeypatch.setattr(limits, "MAX_ROWS", 2_000)
    with pytest.raises(InputError, match="more than 2,000 rows"):
        read(start + "# note\n" * 4_000)
