import datetime
import io
import uuid
import zipfile

import openpyxl
import pandas as pd
import pytest

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.loading import load_dataset
from overlapcore.io.readers.files import read_table
from overlapcore.io.readers.workbook import sheet_names

ROWS = [["x", "y", "label"], [1.125, 7, "a"], [2.375, 9, "b"], [3.625, 8, "a"], [4.125, 5, "b"]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_the_sheet_that_holds_a_table_is_read_unless_another_is_chosen(read):
    content = workbook(Notes=[["Read me"]], Spring=[["Title"], [], *ROWS], Autumn=ROWS[:3])
    assert sheet_names(content) == ["Notes", "Spring", "Autumn"]
    data = read(content)
    assert data.X["x"].tolist() == [1.125, 2.375, 3.625, 4.125]
    assert "'Spring'" in data.notices[0]
    assert len(read(content, sheet="autumn").y) == 2
    with pytest.raises(InputError, match="no sheet 'Winter'"):
        read(content, sheet="Winter")


def test_a_workbooks_text_follows_its_convention_and_its_numbers_do_not(read):
    rows = [["x", "visits", "rate", "day", "label"]] + [
        [x, f"{n}.087", f"0,{n}", datetime.datetime(2024, 1, n), label] for x, n, label in ROWS[1:]
    ]
    data = read(workbook(Sheet=rows))
    assert data.X.iloc[0].tolist() == [1.125, 7087, 0.7]
    assert data.ignored == {"day": "date"}


@pytest.mark.parametrize("part", ["content.xml", "xl/workbook.bin"])
def test_a_workbook_that_cannot_be_measured_first_is_never_opened(read, part):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(part, "")
    with pytest.raises(InputError, match=r"\.ods or \.xlsb workbook\. Save it as \.xlsx or CSV"):
        read(buffer.getvalue())
    with pytest.raises(InputError, match=r"old \.xls workbook.*Save it as \.xlsx or CSV"):
        read(b"\xd0\xcf\x11\xe0" + bytes(512))


def test_cells_that_are_not_the_tables_do_not_stop_a_workbook(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=[ROWS[0], *ROWS[1:] * 30], Notes=[])))
    book["Data"]["A1048576"], book["Notes"]["CV900000"] = '=""', "stray"
    book.save(buffer := io.BytesIO())
    assert len(read(buffer.getvalue()).y) == 120


def test_a_workbook_part_with_a_number_in_its_name_is_measured_too(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CV300000"] = "x", 1
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for part in old.namelist():
            content = old.read(part).replace(b"workbook.xml", b"workbook2.xml")
            new.writestr(part.replace("workbook.xml", "workbook2.xml"), content)
    with pytest.raises(InputError, match="reaches row 300,000"):
        read(buffer.getvalue())


def test_a_sheet_keeps_its_lines_errors_and_formats_wherever_the_table_starts(read):
    book = openpyxl.Workbook()
    rows = [["code", "x", "label"], [7, "#DIV/0!", "a"], [12, 2.5, "b"], [7, 1.5, "a"]]
    for line, row in enumerate(rows, start=3):
        for column, value in enumerate(row, start=2):
            book.active.cell(line, column, value).number_format = "000" if column == 2 else "0.0"
    book.save(buffer := io.BytesIO())
    cells = read(buffer.getvalue(), header=3).original
    assert cells.to_numpy().tolist() == [
        ["007", "#DIV/0!", "a"],
        ["012", "2.5", "b"],
        ["007", "1.5", "a"],
    ]


def test_a_sheets_blank_rows_are_kept_only_between_others():
    content = workbook(S=[["x", "y"], [1, 2], ["", ""], [3, 4], ["", ""], ["", ""]])
    cells = read_table(content, "new.xlsx", ReadOptions(), ["x", "y"]).cells
    assert cells["x"].tolist() == ["1", "", "3"]


def test_parquet_keeps_ids_categories_and_gaps(read):
    frame = pd.DataFrame(
        {
            "id": [2**60 + n for n in range(4)],
            "size": pd.Categorical(["1", "2", "1", None]),
            "x": [0.1, None, 1.234, 4.0],
            "nested": [[1], [2], [3], []],
            "label": [True, False, True, False],
        },
        index=[5, 3, 9, 1],
    )
    data = read(frame.to_parquet())
    assert data.original["id"][1] == "1152921504606846977"
    assert data.X.fillna({"size": "gap", "x": -1}).to_dict("list") == {
        "size": ["1", "2", "1", "gap"],
        "x": [0.1, -1, 1.234, 4.0],
    }
    assert data.counts == {"False": 2, "True": 2}
    assert "'nested'" in data.notices[0]


@pytest.mark.parametrize(
    "content",
    [workbook(S=ROWS), pd.DataFrame(ROWS[1:]).rename(columns=str).to_parquet()],
    ids=["xlsx", "parquet"],
)
def test_a_damaged_file_gets_a_message(read, content):
    with pytest.raises(InputError, match=r"damaged|cannot be read"):
        read(content[:-40])


ARFF = """% A comment
@RELATION 'the weather'
@ATTRIBUTE 'wind speed' INTEGER
@attribute day date "yyyy-MM-dd"
@attribute code {1,2}
@attribute sky {'clear, blue', none}
@attribute class {yes, None}
@data
2.5, 2024-01-01, 1, 'clear, blue', yes
% another
?, 2024-01-02, 2, "none", None
{1 2024-01-03, 4 None}
"""


def test_arff_with_quotes_dates_and_a_sparse_row(read):
    data = read(ARFF)
    assert data.X.fillna({"wind speed": -1}).to_dict("list") == {
        "wind speed": [2.5, -1, 0],
        "code": ["1", "2", "1"],
        "sky": ["clear, blue", "none", "clear, blue"],
    }
    assert data.y.tolist() == ["yes", "None", "None"]
    with pytest.raises(InputError, match="Line 13 is not an ARFF row of 5"):
        read(ARFF + "1, 2\n")


def test_keel_follows_its_inputs_and_outputs(read):
    data = read(
        "@relation r\n@attribute Kind{big one, small}\n@attribute A real[0.0, 9.0]\n"
        "@attribute B integer [1, 5]\n@attribute Sex {M, F}\n@inputs A, Sex\n@outputs Kind\n@data\n"
        "big one, 1.250, 1, M\nsmall, <null>, 2, F\nsmall, 3.500, 3, M\n",
        "r.dat",
    )
    assert (data.label, data.counts) == ("Kind", {"big one": 1, "small": 2})
    assert data.X.fillna({"A": -1}).to_dict("list") == {"A": [1.25, -1, 3.5], "Sex": list("MFM")}


def test_libsvm_entries_that_are_left_out_are_zero(read):
    data = read("+1 1:0.5 3:2 # note\n-1 2:1.125\n-1\n", "scale.txt")
    assert data.X.to_numpy().tolist() == [[0.5, 0, 2], [0, 1.125, 0], [0, 0, 0]]
    assert data.y.tolist() == ["1", "-1", "-1"]


def test_libsvm_may_start_with_rows_of_zeros(read):
    data = read("1\n0\n0 # none\n1 \n0 2:4\n1 1:3\n", "rows.txt")
    assert data.X.to_numpy().tolist() == [[0, 0]] * 4 + [[0, 4], [3, 0]]


@pytest.mark.parametrize(
    ("text", "line"), [("0,2 1:1\n 2:1\n1 1:3\n", 1), ("1 1:1\n" * 5 + "2,3 2:1\n", 6)]
)
def test_multi_label_libsvm_is_refused(read, text, line):
    with pytest.raises(InputError, match=f"multi-label LIBSVM: line {line} "):
        read(text, "rows.txt")


def measurements(count):
    return [ROWS[0], *([n / 8, n % 7, "ab"[n % 2]] for n in range(count))]


@pytest.mark.parametrize(
    ("first", "second", "rows"), [(14, 60, 60), (60, 14, 60), (40, 300, 300), (120, 300, 120)]
)
def test_the_first_long_sheet_is_read_or_else_the_longest(read, first, second, rows):
    assert len(read(workbook(A=measurements(first), B=measurements(second))).y) == rows


def test_a_long_sheet_of_words_beside_a_short_one_of_numbers_is_put_to_the_user(read):
    with pytest.raises(InputError, match=r"'Words' or on 'Numbers'.*sheet="):
        read(workbook(Numbers=measurements(20), Words=[["red", "tall"]] * 50))


def test_zeros_that_a_cells_format_supplies_are_kept(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(S=[["id", *ROWS[0]]])))
    formats = ["000000", r"000\-00", "00", "0.00"]
    for number, layout, row in zip([42, 1234, 567, 8], formats, ROWS[1:], strict=True):
        book["S"].append([number, *row])
        book["S"].cell(book["S"].max_row, 1).number_format = layout
    book.save(buffer := io.BytesIO())
    assert read(buffer.getvalue()).original["id"].tolist() == ["000042", "012-34", "567", "8"]


@pytest.mark.parametrize("as_file", [True, False])
def test_unusual_column_types_are_read_as_text(read, as_file):
    frame = pd.DataFrame(
        {
            "key": [uuid.UUID(int=n + 2**127) for n in range(4)],
            "blob": [b"\xff\x00", b"\xfe", None, b"ok"],
            "band": pd.arrays.IntervalArray.from_breaks([0, 1, 2, 3, 4]),
            "month": pd.period_range("2024-01", periods=4, freq="M"),
            "ward": pd.Categorical([3, 10, None, 3]),
            "label": list("abab"),
        }
    )
    data = read(frame.to_parquet()) if as_file else load_dataset(frame)
    assert data.original.iloc[0].tolist() == [
        "80000000-0000-0000-0000-000000000000",
        *("0xff00", "(0, 1]", "2024-01", "3", "a"),
    ]
    assert data.original["blob"].tolist()[2:] == ["", "ok"]
    assert data.X["ward"].fillna("gap").tolist() == ["3", "10", "gap", "3"]
