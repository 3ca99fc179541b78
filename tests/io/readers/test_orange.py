import pytest

from overlapcore.data.source import ReadOptions
from overlapcore.io.readers.files import read_table

ROWS = "1.125|sick|1|a b|Ann|2\n2.5|well|2|A|Bo|1\n3.5|well|1|A|Cy|1\n4.5|sick|2|a b|Di|3\n"
HEADER = (
    "dose|state|ward|kind|who|w\ncontinuous|d|discrete|a\\ b A|s|c\n|class||unit=x|meta|weight\n"
)


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("title", ["", "Spring trial\n\n"])
def test_the_types_and_flags_are_followed(read, delimiter, title):
    data = read((title + HEADER + ROWS).replace("|", delimiter), "table.tab")
    assert (data.label, data.y.tolist()) == ("state", ["sick", "well", "well", "sick"])
    assert data.X.head(2).to_dict("list") == {
        "dose": [1.125, 2.5],
        "ward": ["1", "2"],
        "kind": ["a b", "A"],
    }
    assert list(data.ignored) == ["who", "w"]
    assert any("weights in 'w' are not used" in notice for notice in data.notices)


@pytest.mark.parametrize(("flags", "label"), [("class", "k"), ("", None), ("\t", None)])
def test_the_third_line_may_be_short_or_blank(flags, label):
    table = read_table(f"k\tx\nd\tc\n{flags}\nu\t1\nv\t2\n".encode(), "t.tab", ReadOptions())
    assert (table.label, table.cells.to_dict("list")) == (label, {"k": [*"uv"], "x": [*"12"]})


def test_rows_of_the_same_letters_are_data():
    table = read_table(b"cap,stem\nc,d\nc,m\nc,d\nc,m\nc,d\nc,m\n", "t.csv", ReadOptions())
    assert len(table.cells) == 6
