"""Expected values follow Weka's manual: https://waikato.github.io/weka-wiki/arff_stable/"""

import pytest

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.readers.files import read_table

HEADER = "@relation r\n@attribute n numeric\n@attribute s string\n@attribute c {u, v}\n@data\n"


def table(text, name="table.arff"):
    return read_table(text.encode(), name, ReadOptions())


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("1,x,v", ["1", "x", "v"]),
        ("1\tx\tv", ["1", "x", "v"]),
        ("  1 x ,\t v,", ["1", "x", "v"]),
        ("1,x,v% it's checked, {twice}", ["1", "x", "v"]),
        ("1,'5% off, {now}',v % sale", ["1", "5% off, {now}", "v"]),
        (r"1,'it\'s \\ a\tb \% \u00e9',v", ["1", "it's \\ a\tb % é", "v"]),
        (r'1,"say \"it' + "'" + r's\"",v', ["1", 'say "it\'s"', "v"]),
        ("?,?,?", ["", "", ""]),
        ("?, '?', v", ["", "?", "v"]),
        ("1,,v", ["1", "", "v"]),
        ("1, New York, v", ["1", "New York", "v"]),
        ("{}", ["0", "0", "u"]),
        ("{1 'a, 2 b', 2 v} % sparse", ["0", "a, 2 b", "v"]),
        ("{0 ?}", ["", "0", "u"]),
        ("{0 3},{0.5}", ["3", "0", "u"]),
        ("1,x,v, {5}", ["1", "x", "v"]),
    ],
)
def test_a_row(line, cells):
    assert table(f"{HEADER}% first\n\n{line}\n").cells.to_numpy().tolist() == [cells]


@pytest.mark.parametrize("line", ["1,x", "1,x,v,4", "1,'x,v", "{3 1}", "{0 1", "{0}", "1,x,v,{2"])
def test_a_broken_row_is_named(line):
    with pytest.raises(InputError, match="Line 7 is not an ARFF row of 3"):
        table(f"{HEADER}1,x,u\n{line}\n")


def test_weights_are_mentioned_only_if_there_are_any():
    assert table(HEADER + "1,x,u\n").notices == ()
    assert "weights to 2 rows" in table(HEADER + "1,x,u,{2}\n2,x,u\n{0 1} {3}\n").notices[0]


def test_declarations():
    found = table(
        "@RELATION r\n@attribute 'nurse\\'s ward' {1,2} % {3}\n@attribute\tage\tinteger [1,10]\n"
        "@attribute grade{b B NA 'b +'}\n@data % rows\n1 4 'b +'\n2 5 NA\n"
    )
    assert found.cells.to_dict("list") == {
        "nurse's ward": ["1", "2"],
        "age": ["4", "5"],
        "grade": ["b +", "NA"],
    }
    assert found.declared == {"nurse's ward": ("1", "2"), "grade": ("b", "B", "NA", "b +")}
    assert found.label is None


def test_a_list_that_the_rows_do_not_keep_to_declares_nothing():
    found = table(HEADER + "1,x,u\n2,x,U\n")
    assert (found.declared, found.categories) == ({}, ("c",))


def test_keel_declares_values_but_no_gap():
    text = (
        "@relation r\n@attribute c {big one, NA, ?}\n@attribute n real\n@data\nbig one, 1\n?, 2\n"
    )
    assert table(text, "table.dat").declared == {"c": ("big one", "NA")}


def test_a_relational_attribute_is_refused_by_name():
    with pytest.raises(InputError, match="'bag' is relational"):
        table("@relation r\n@attribute bag relational\n@attribute f real\n@end bag\n@data\n'1'\n")
