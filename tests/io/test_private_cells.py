"""Whatever a reader says of a file, the form of it that a report prints shows no cell."""

import io
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

from overlapcore import InputError, load_dataset
from overlapcore.data.source import ReadOptions
from overlapcore.io.matching import read_new_rows
from overlapcore.io.readers.files import read_path, read_table
from overlapcore.notices import worded

ROWS = 60
SECRET = re.compile("qzx|737", re.IGNORECASE)
"""Every planted word has the letters, and every planted number the digits."""


def word(random):
    return "qzx" + "".join(random.choice(list("abcdefgh"), 5))


def number(random):
    return f"737{random.integers(10, 99)}"


def with_few(random, usual, *odd):
    """A column of `usual` cells, with the `odd` ones in random places below the first rows."""
    cells = [usual(random) for _ in range(ROWS)]
    for row, cell in zip(random.permutation(range(5, ROWS)), odd, strict=False):
        cells[row] = cell
    return cells


def drawn(random, *levels):
    return list(random.choice(levels, ROWS))


def csv(random, cells=None, *, above=(), within=(), below=(), labels=None):
    cells, labels = cells or with_few(random, number), labels or ["a", "b"] * (ROWS // 2)
    rows = [f"{x};{random.normal():.1f};{y}" for x, y in zip(cells, labels, strict=True)]
    at = random.integers(5, ROWS - 5)
    return "\n".join([*above, "x;other;label", *rows[:at], *within, *rows[at:], *below])


def workbook(random):
    rows = [[word(random), None, None], *(line.split(";") for line in csv(random).splitlines())]
    pd.DataFrame(rows).to_excel(file := io.BytesIO(), header=False, index=False)
    return file.getvalue()


def parquet(random):
    cells = with_few(random, number, word(random))
    return pd.DataFrame({"x": cells, "label": ["a", "b"] * (ROWS // 2)}).to_parquet()


def dates(random, *odd):
    return with_few(random, lambda r: f"1737-{r.integers(1, 13):02}-15", *odd)


TIME = {"time": "x"}
QUIRKS = {
    "stray word": lambda r: (csv(r, with_few(r, number, word(r))), {}),
    "words among numbers": lambda r: (csv(r, drawn(r, "1", "2", "3", "4", word(r))), {}),
    "words made numeric": lambda r: (csv(r, drawn(r, "1", word(r))), {"numeric": "x"}),
    "bare percentage": lambda r: (csv(r, drawn(r, "40%", "7.3737")), {}),
    "thousands": lambda r: (csv(r, drawn(r, "1,737", "2,737")), {}),
    "two decimal marks": lambda r: (csv(r, drawn(r, "737,5", "737.25")), {}),
    "unclear mark": lambda r: ("x;label\n" + "1,737;a\n2,737;b\n" * 9, {}),
    "spellings": lambda r: (csv(r, drawn(r, a := word(r), a.upper(), b := word(r), b.title())), {}),
    "codes": lambda r: (csv(r, drawn(r, "qzx1", "QZX1", "qzx2")), {}),
    "label spellings": lambda r: (csv(r, labels=["a", "b", "ｑｚｘ", "ｑｚｘ", "QZX"] * 12), {}),
    "one class": lambda r: (csv(r, labels=[word(r)] * ROWS), {}),
    "title": lambda r: (csv(r, above=[word(r)]), {}),
    "comment": lambda r: (csv(r, within=[f"# {word(r)}"]), {}),
    "footer": lambda r: (csv(r, below=[word(r)]), {}),
    "short row": lambda r: (csv(r, within=[f"{number(r)};{word(r)}"]), {}),
    "long row": lambda r: (csv(r, within=[f"{word(r)};1;a;{word(r)}"]), {}),
    "two headers": lambda r: (csv(r, above=[";".join(word(r) for _ in "abc")]), {}),
    "header or data": lambda r: (f"{word(r)},737,a\n" + "1.5,2.5,a\n2.5,1.5,b\n" * 9, {}),
    "constant time": lambda r: (csv(r, [number(r)] * ROWS), TIME),
    "time that is no number": lambda r: (csv(r, with_few(r, number, word(r))), TIME),
    "time that is no date": lambda r: (csv(r, dates(r, word(r))), TIME),
    "unclear dates": lambda r: (csv(r, drawn(r, "01/02/1737", "02/01/1737")), TIME),
    "LIBSVM labels": lambda r: (f"1 1:2\n0 1:3\n1 1:1\n1,{number(r)} 1:2\n", {}),
    "LIBSVM value": lambda r: (f"1 1:2\n0 1:3\n1 1:1\n1 1:{word(r)}\n", {}),
    "ARFF": lambda r: (
        f"@attribute x real\n@attribute label {{a,b}}\n@data\n{word(r)},a\n" + "1,a\n2,b\n" * 9,
        {},
    ),
    "workbook": lambda r: (workbook(r), {}),
    "Parquet": lambda r: (parquet(r), {}),
}


def messages(read):
    try:
        found = read()
    except InputError as error:
        return [error.notice]
    return [*found.notices, getattr(found, "shift", "")]


def shown(messages, *, private):
    return SECRET.findall(" ".join(worded(each, private=private) for each in messages))


@pytest.mark.parametrize("quirk", QUIRKS)
@pytest.mark.parametrize("seed", range(3))
def test_a_quoted_cell_is_marked(read, quirk, seed):
    content, options = QUIRKS[quirk](np.random.default_rng(seed))
    said = messages(lambda: read(content, **options))
    assert shown(said, private=True)
    assert not shown(said, private=False)


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_file_shows_no_cell(read, seed):
    """The first lines stay whole, since a cell that became a column's name would be public."""
    random = np.random.default_rng(seed)
    lines = csv(random, with_few(random, random.choice([word, number]))).splitlines()
    for row in random.integers(5, ROWS, random.integers(1, 4)):
        damage = random.choice(['"', ";", ",", " ", "#", "%", "\0", f"{word(random)}\n", "\t"])
        lines[row] = random.choice([damage + lines[row], lines[row].replace(";", damage, 1)])
    assert not shown(messages(lambda: read("\n".join(lines))), private=False)


NEW_CELLS = {
    "unseen category": (lambda r: drawn(r, "u", "v"), lambda r: drawn(r, "u", word(r))),
    "commoner category": (lambda r: drawn(r, "qzx", *"uvw"), lambda r: ["qzx"] * ROWS),
    "words for numbers": (lambda r: drawn(r, "1", "2"), lambda r: with_few(r, word)),
    "another median": (lambda r: drawn(r, "737", "7370"), lambda r: drawn(r, "737000")),
    "outside the range": (
        lambda r: drawn(r, "737", "1737"),
        lambda r: drawn(r, "737", "1737")[:-10] + ["99999"] * 10,
    ),
}


@pytest.mark.parametrize("kind", NEW_CELLS)
@pytest.mark.parametrize("seed", range(3))
def test_a_cell_of_the_rows_to_predict_is_marked(read, kind, seed):
    random = np.random.default_rng(seed)
    training, new = (csv(random, cells(random)) for cells in NEW_CELLS[kind])
    reader = partial(read_table, new.encode(), "new.csv")
    said = messages(lambda: read_new_rows(read(training), reader, ReadOptions()))
    assert shown(said, private=True)
    assert not shown(said, private=False)


def test_a_folder_is_marked(tmp_path, monkeypatch):
    folder = tmp_path / "qzx"
    folder.mkdir()
    monkeypatch.setenv("OVERLAPCORE_DATA", str(folder))
    (folder / "splice.csv").write_text("x,label\n1,a\n2,b\n")
    for read in (
        partial(read_path, folder / "absent.csv", ReadOptions()),
        partial(load_dataset, "splice"),
    ):
        said = messages(read)
        assert shown(said, private=True)
        assert not shown(said, private=False)
