import csv
import io
import os
import random
import stat
from pathlib import Path

import pandas as pd
import pytest

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.readers.files import read_table
from overlapcore.io.writing import check_writable, to_csv, write_file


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
    assert to_csv(table).decode().splitlines()[1] == "'@x,-5%,+"
    data = read(to_csv(table))
    assert data.X.head(2).to_dict("list") == {"=a": ["@x", "'tis"], "b": [-0.05, 0.07]}
    assert data.classes == ("+", "-")


def written(cell):
    return list(csv.reader(io.StringIO(to_csv(pd.DataFrame({"x": [cell]})).decode("utf-8-sig"))))[
        1
    ][0]


@pytest.mark.parametrize(
    "cell",
    ["-7.5%", "-$1,200.50", "-3,5 €", "+1e-3", "-4 °C", "+49 30 1234 567", "+1 (555) 010-99", "--"],
)
def test_what_a_spreadsheet_would_not_run_is_unchanged(cell):
    assert written(cell) == cell


@pytest.mark.parametrize(
    "cell", ["-A1", "-$A$1", "+2*3", "+1-555", "-2+cmd|' /c x'!A0", "+SUM(1)", "-1 SUM(1)", "\t=1"]
)
def test_what_it_would_run_is_guarded(cell):
    assert written(cell).startswith("'")


def test_a_formula_is_guarded_where_another_delimiter_would_start_a_cell():
    assert written("a;=1+1;@SUM(1), -b;-5") == "a;'=1+1;'@SUM(1), -b;-5"


@pytest.mark.parametrize("decimal", ".,")
def test_any_text_reads_back_the_same(decimal):
    rng = random.Random(0)
    cells = ["".join(rng.choices("=+-@'\",; \n\t1a(|%", k=6)).strip() for _ in range(3000)]
    table = pd.DataFrame({"n": "1", "x": cells, "y": cells[::-1]})
    options = ReadOptions(header=1, delimiter=";" if decimal == "," else ",")
    back = read_table(to_csv(table, decimal), "t.csv", options, list(table)).cells
    assert back.to_dict("list") == table.to_dict("list")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"out\.csv: No space"):
        write_file(path, b"new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_links_and_permissions_are_kept(tmp_path):
    (target := tmp_path / "target").write_text("old")
    target.chmod(0o640)
    (link := tmp_path / "link").symlink_to("target")
    write_file(link, b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_new_file_gets_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    check_writable(tmp_path / "new")
    assert list(tmp_path.iterdir()) == [tmp_path / "usual"]
    write_file(tmp_path / "new", b"")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_standard_output_and_a_shells_pipe_are_written_to(capfd):
    os.write(1, b"before ")
    write_file(Path("/dev/stdout"), b"rows")
    assert capfd.readouterr().out == "before rows"
    reading, writing = os.pipe()
    write_file(Path(f"/dev/fd/{writing}"), b"rows")
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert pipe.read() == b"rows"


def test_the_draft_is_in_the_folder_itself_and_no_more_open_than_the_file(tmp_path, monkeypatch):
    """On Windows a file keeps the access of the folder that it was made in."""
    (path := tmp_path / "out.csv").write_text("old")
    path.chmod(0o600)
    modes = []
    monkeypatch.setattr(
        os, "fsync", lambda _: modes.extend(each.stat().st_mode for each in tmp_path.iterdir())
    )
    write_file(path, b"new")
    assert modes == [stat.S_IFREG | 0o600] * 2
