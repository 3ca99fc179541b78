import numpy as np
import pytest

from overlapcore.errors import InputError

HEADER = "age,height,label\n"
ROWS = "31,1.5,yes\n45,1.75,no\n28,1.62,no\n52,1.8,yes\n39,1.55,no\n61,1.7,no\n"
CLEAN = HEADER + ROWS
VALUES = [[31, 1.5], [45, 1.75], [28, 1.62], [52, 1.8], [39, 1.55], [61, 1.7]]
LABELS = ["yes", "no", "no", "yes", "no", "no"]


def each_line(change, text=CLEAN):
    return "".join(change(number, line) + "\n" for number, line in enumerate(text.splitlines()))


SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": each_line(lambda n, line: "  " + line.replace(",", " " * (n + 1)) + " "),
    "runs of tabs": each_line(lambda n, line: line.replace(",", "\t" * (1 + n % 2))),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces under a title of three words": "My three words\n\n" + CLEAN.replace(",", " "),
    "tabs under a title of three words": "My three words\n" + CLEAN.replace(",", "\t"),
    "padding": CLEAN.replace(",", " \u00a0, "),
    "padded quotes": each_line(lambda n, line: '"' + line.replace(",", '" , "') + '" '),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Survey, spring\n\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-01-31,\nRows,6,\n" + CLEAN,
    "group names": "Body,Body,Result\n" + CLEAN,
    "units": HEADER + "years,m,\n" + ROWS,
    "empty rows": HEADER + "\n,,\n" + ROWS.replace("\n", "\n  \n", 1) + ",,\n",
    "empty columns": each_line(lambda n, line: "," + line.replace(",", ",,", 1) + ","),
    "delimiter after each row": HEADER + ROWS.replace("\n", ",\n"),
    "delimiter after the header": HEADER.replace("\n", ",\n") + ROWS,
    "pandas index": each_line(lambda n, line: f"{n - 1 if n else ''},{line}"),
    "pandas index saved twice": each_line(lambda n, line: f"{n or 'Unnamed: 0'},{line}"),
    "R row names": each_line(lambda n, line: f'"{n}",{line}' if n else line),
    "comments": "# made by hand\n" + HEADER + ROWS.replace("\n", "\n# checked\n", 1),
    "footer": CLEAN + "(6 rows)\n",
    "total": CLEAN + "Total,9.92,6\n",
    "repeated header": HEADER + ROWS.replace("52,", HEADER + "52,"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    data = read(SAME[form])
    assert list(data.X) == ["age", "height"]
    assert data.X.to_numpy().tolist() == VALUES
    assert data.y.tolist() == LABELS


@pytest.mark.parametrize(
    "form", ["title", "export details", "units", "comments", "footer", "total", "repeated header"]
)
def test_a_line_that_is_left_out_is_mentioned(read, form):
    assert any(notice.startswith("Left out") for notice in read(SAME[form]).notices)


@pytest.mark.parametrize("text", [ROWS, ROWS.replace(",", ";").replace(".", ","), "Title\n" + ROWS])
def test_without_a_header_no_row_is_lost(read, text):
    data = read(text)
    assert (list(data.X), data.label) == (["column 1", "column 2"], "column 3")
    assert data.X.to_numpy().tolist() == VALUES


def test_a_sparse_first_row_is_data(read):
    assert read(",,yes\n" + ROWS).y.tolist() == ["yes", *LABELS]


@pytest.mark.parametrize("names", ["2019,2020,label", "0,1,target"])
def test_numbers_can_be_column_names(read, names):
    data = read(f"{names}\n{ROWS}")
    assert [*data.X, data.label] == names.split(",")


def test_a_default_pandas_header_is_not_a_row(read):
    data = read("0,1,2\n" + ROWS.replace("yes", "1").replace("no", "0"))
    assert (data.label, len(data.y)) == ("2", 6)


def test_a_first_line_that_could_be_either_is_put_to_the_user(read):
    text = "70,1.9,maybe\n" + ROWS
    with pytest.raises(InputError, match=r"Line 1 .* names or a row of data.*header="):
        read(text)
    assert read(text, header=0).counts == {"maybe": 1, "no": 4, "yes": 2}
    assert read(text, header=1).label == "maybe"


def test_two_lines_that_could_be_the_header_are_put_to_the_user(read):
    text = HEADER + "Alter,Größe,Klasse\n" + ROWS
    with pytest.raises(InputError, match="could each be the column names"):
        read(text)
    assert [read(text, header=line).label for line in (1, 2)] == ["label", "Klasse"]
    assert read(text, header=1).y.tolist() == LABELS


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("33,1.6", "Line 4 has 2 cells where the table has 3"),
        ("33,1,6,no", "Line 4 has 4 cells where the table has 3"),
        ("oops", "Line 4 has 1 cell where"),
        ('33,1.6,"no', "Line 4 has a quotation mark"),
    ],
)
def test_a_broken_line_is_named(read, line, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.replace("28,", f"{line}\n28,"))


def test_a_file_cut_off_in_its_last_row_is_refused(read):
    with pytest.raises(InputError, match="Line 8 has 1 cell"):
        read(CLEAN + "44")


def test_quoted_cells_keep_delimiters_and_line_breaks(read):
    data = read(CLEAN.replace("yes", '"a, ""b""\nc"'))
    assert data.counts == {'a, "b"\nc': 2, "no": 4}


def test_repeated_names_are_told_apart(read):
    assert list(read("x,x,label\n" + ROWS).X) == ["x", "x (2)"]


CHINESE = "年龄,身高,类别\n" + ROWS.replace("yes", "流失").replace("no", "保留")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"])
def test_chinese_names_and_labels(read, encoding):
    data = read(CHINESE.encode(encoding))
    assert (list(data.X), data.counts) == (["年龄", "身高"], {"保留": 4, "流失": 2})
    assert any("GB18030" in notice for notice in data.notices) == (encoding == "gb18030")


def test_an_encoding_that_is_no_utf_is_named_and_can_be_overridden(read):
    content = CLEAN.replace("yes", "café").encode("cp1252")
    assert "Windows-1252" in read(content).notices[0]
    assert read(content).classes == ("café", "no")
    assert read(content, encoding="cp1251").classes == ("cafй", "no")
    assert not any("read as" in notice for notice in read(CLEAN).notices)
    with pytest.raises(InputError, match="not utf-8 text"):
        read(content, encoding="utf-8")
    with pytest.raises(InputError, match="no text encoding 'zip'"):
        read(content, encoding="zip")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (HEADER, "no rows"),
        ("a\n1\n2\n", "only one column"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"\x80\x04\x95 anything", "pickle"),
        (b"\x1f\x8b\x08", "compressed"),
    ],
)
def test_what_is_no_table_says_why(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("cell", ['5" , steel', 'a ,b" ,', 'one\n"two" , three" \nfour'])
@pytest.mark.parametrize("padding", ["", "  "])
def test_spaces_inside_quotes_are_kept(read, cell, padding):
    written = '"' + cell.replace('"', '""') + '"' + padding
    assert read(CLEAN.replace("yes", written)).counts == {cell: 2, "no": 4}


def test_a_last_row_called_total_is_data_if_it_has_a_class(read):
    rows = each_line(lambda n, line: f"{'Total' if n == 6 else f'firm {n}'},{line}")
    assert read(rows).y.tolist() == LABELS


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("delimiter", [",", ";", "；"])
def test_rows_keep_their_order_and_lines_far_below_the_header(read, seed, delimiter):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=1500).round(2).tolist()
    labels = rng.choice(["no", f"a{delimiter}b", "two\nlines"], 1500).tolist()
    endings = rng.choice(["", "", delimiter, " ", "\n", "\n# checked"], 1500)
    text = f"x{delimiter}label\n" + "".join(
        f'{number}{delimiter}"{label}"{ending}\n'
        for number, label, ending in zip(numbers, labels, endings, strict=True)
    )
    data = read(text, delimiter=delimiter, encoding="utf-8")
    assert (data.X["x"].tolist(), data.y.tolist()) == (numbers, labels)
    line = text.count("\n") + 1
    for broken, message in (("7\n", "has 1 cell"), (f'7{delimiter}"no"t\n', "has a quotation")):
        with pytest.raises(InputError, match=f"Line {line} {message}"):
            read(text + broken, delimiter=delimiter, encoding="utf-8")


def test_two_stray_quotes_do_not_swallow_the_rows_between_them(read):
    with pytest.raises(InputError, match="Line 1202 has a quotation mark"):
        read(HEADER + ROWS * 200 + '1,2,"no\n' + ROWS * 3000 + '1,2,no"\n')
