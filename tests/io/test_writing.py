import csv
import io

import pandas as pd

from overlapcore.io.writing import to_csv


def test_formulas_become_text_and_numbers_stay_numbers():
    table = pd.DataFrame(
        {"=head": ["=1+1", "@x", " +cmd", "-1", "-1+1", None], "n": [-1.5, 2, 3, 4, 5, 6]}
    )
    header, *rows = csv.reader(io.StringIO(to_csv(table).decode()))
    assert header == ["'=head", "n"]
    assert [row[0] for row in rows] == ["'=1+1", "'@x", "' +cmd", "-1", "'-1+1", ""]
    assert rows[0][1] == "-1.5"


def test_text_beyond_ascii_is_marked_as_utf8_for_excel():
    assert to_csv(pd.DataFrame({"类别": ["是"]})) == b"\xef\xbb\xbf" + "类别\n是\n".encode()


def test_an_export_reads_back_as_it_was(read):
    table = pd.DataFrame({"=a": ["@x", "'tis"] * 3, "b": ["-5%", "7%"] * 3, "label": [*"+-"] * 3})
    assert to_csv(table).decode().splitlines()[1] == "'@x,'-5%,+"
    data = read(to_csv(table))
    assert data.X.head(2).to_dict("list") == {"=a": ["@x", "'tis"], "b": [-0.05, 0.07]}
    assert data.classes == ("+", "-")
