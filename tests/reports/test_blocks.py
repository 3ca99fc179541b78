import pandas as pd
import pytest

from overlapcore.notices import Notice, Option, Private, as_flag, worded
from overlapcore.reports.blocks import Form, Section, Table, Terms, Text, heading, shown
from overlapcore.reports.render_html import as_html
from overlapcore.reports.render_text import as_text

NOTICE = Notice("Drop ", Private("'<x>'"), Option("leave_out"))
IN_A_CELL = Table(pd.DataFrame({"n": [1], "why": pd.Series([NOTICE], dtype=object)}))


def test_text_is_laid_out_by_section_and_form():
    scores = pd.DataFrame({"class": ["a", "bb"], "share": [0.25, None], "p": [0.5, 1 / 3]})
    first = [heading("Title", Form.FULL), Table(scores, {"share": "{:.0%}"}, missing="n/a")]
    second = [
        Text("one two three four", ""),
        Text("Page", only=Form.PAGE),
        Terms({"k": "x", "kk": "y"}),
    ]
    layout = [Section("a", first), Section("empty", [Text("")]), Section("b", second)]
    assert as_text(layout, width=17).split("\n") == [
        "Title",
        "class share     p",
        "    a   25% 0.500",
        "   bb   n/a 0.333",
        "",
        "one two three",
        "four",
        "",
        "  k   x",
        "  kk  y",
    ]


def test_a_wide_table_is_cut_into_several_and_a_command_is_never_wrapped():
    table = Table(pd.DataFrame({"name": ["x"], "aaa": [1], "bbb": [2], "ccc": [3]}))
    layout = [Section("a", [table, Text("a command that is too long", style="code")])]
    assert as_text(layout, width=14).split("\n") == [
        *("name  aaa  bbb", "   x    1    2", ""),
        *("name  ccc", "   x    3"),
        "  a command that is too long",
    ]


def test_a_section_that_is_not_shown_is_not_computed():
    def costly():
        yield pytest.fail("It was computed.")

    text = Text("Shown")
    layout = [Section("a", costly(), Form.REPORT), Section("b", costly()), Section("a", [text])]
    assert shown(layout, Form.PAGE, "a") == [[text]]


@pytest.mark.parametrize("block", [Text(NOTICE), Text(NOTICE, style="error"), IN_A_CELL])
def test_a_notice_is_worded_by_its_renderer(block):
    assert "Drop '<x>' (leave_out=…)" in as_text([Section("a", [block])])
    assert "Drop '<x>' (--leave-out)" in as_text([Section("a", [block])], name_option=as_flag)
    assert "Drop &#x27;&lt;x&gt;&#x27; (" in as_html(block, worded)
    assert "Drop […] (" in as_html(block, lambda text: worded(text, private=False))


def test_a_long_table_says_what_it_leaves_out():
    html = as_html(Table(pd.DataFrame(0, range(40), range(30)), most_rows=2), worded)
    assert "first 2 of 40 rows" in html and "first 22 of 30 columns" in html
    # Three tables, each of the first column and seven others.
    assert html.count("<td") == 3 * 8 * 2
