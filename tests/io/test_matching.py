from functools import partial

import pytest

from overlapcore.data.source import ReadOptions
from overlapcore.errors import InputError
from overlapcore.io.matching import read_new_rows
from overlapcore.io.readers.files import read_table

TRAINING = "id,age,plan,label\n1,30.5,Gold,a\n2,41,7,b\n3,52,Gold,a\n4,63,Basic,b\n"
HEADERLESS = "a,1.5,y,y\nb,2.5,n,y\na,3.5,y,n\nb,4.5,n,n\na,5.5,y,n\nb,6.5,n,y\n"


@pytest.fixture
def match(read):
    def match(text, training=TRAINING, **options):
        reader = partial(read_table, text.encode(), "new.csv")
        return read_new_rows(read(training, **options), reader, ReadOptions())

    return match


def values(rows):
    return rows.X.astype(object).fillna("gap").to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plan,age\nGold,35\n", [[35, "Gold"]]),
        ("label;PLAN;extra;Age\n;gold;x;35,5\n", [[35.5, "Gold"]]),
        ("age,plan\n35,7.0\n36,7\n", [[35, "7"], [36, "7"]]),
        ("age,plan\n,Gold\n?,NA\n", [["gap", "Gold"], ["gap", "gap"]]),
        ("age,plan\n,\n35,New\n\n,\n", [["gap", "gap"], [35, "New"], ["gap", "gap"]]),
        ("age,plan\n,\n", [["gap", "gap"]]),
    ],
)
def test_new_rows_take_the_training_roles(match, text, expected):
    assert values(match(text)) == expected


def test_an_unseen_category_is_mentioned(match):
    assert "'New' never occurred in training" in match("age,plan\n35,New\n").notices[0]


def test_the_training_files_decimal_mark_settles_a_single_row(match):
    german = TRAINING.replace(",", ";").replace(".", ",")
    assert values(match("age\tplan\n1.234\tGold\n", german)) == [[1234, "Gold"]]
    assert values(match("age\tplan\n1.234\tGold\n")) == [[1.234, "Gold"]]


@pytest.mark.parametrize(
    "text", ["2,n,y\n", "?,2,n,y\n", "a,2,n,y,\n", "column 4,column 3,column 2\ny,n,2\n"]
)
def test_without_a_header_columns_match_by_position(match, text):
    assert values(match(text, HEADERLESS, label="column 1")) == [[2, "n", "y"]]


@pytest.mark.parametrize("text", ["2,n\n", "2,n,y,\n"])
def test_positions_that_are_unclear_are_refused(match, text):
    with pytest.raises(InputError, match="no header"):
        match(text, HEADERLESS, label="column 1")


def test_a_libsvm_file_need_not_mention_every_column(match):
    assert values(match("0 2:5\n", "1 1:1 3:2\n-1 2:4\n")) == [[0, 5, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,age\n1,35\n", "lacks 1 column that the model uses: 'plan'"),
        ("age,plan\nold,Gold\n", "held numbers in the training data"),
        ("35,7\n36,7\n", "If a line names them, set the header"),
        ("age,plan\n", "no rows"),
    ],
)
def test_a_file_that_does_not_fit_says_why(match, text, message):
    with pytest.raises(InputError, match=message):
        match(text)


@pytest.mark.parametrize(
    ("trained_on", "given", "expected"),
    [
        ("30% 50%", "40", 0.4),
        ("30% 50%", "0.4", 0.4),
        ("30 50", "40%", 40),
        ("0.3 0.5", "40%", 0.4),
    ],
)
def test_a_percent_sign_in_only_one_file_changes_nothing(match, trained_on, given, expected):
    training = "rate,plan,label\n{},x,a\n{},y,b\n".format(*trained_on.split())
    assert values(match(f"rate,plan\n{given},x\n", training)) == [[expected, "x"]]


@pytest.mark.parametrize("first", [",,New", "x,soon,New", "Total,,", "id,,"])
@pytest.mark.parametrize("last", ["Total,70,", "Sum,70,Gold"])
def test_no_row_is_taken_for_units_or_a_total(match, first, last):
    rows = match(f"Spring list\n\nid,age,plan\n{first}\n" + "x,35,Gold\n" * 6 + last)
    assert list(map(",".join, rows.original.to_numpy())) == [first, *["x,35,Gold"] * 6, last]


@pytest.mark.parametrize(
    ("levels", "given", "expected"),
    [
        ("007 020 X1", "7 20 20.0 0007 x1 2", "007 020 020 007 X1 2"),
        ("7 X1", "007", "7"),
        ("07 7 X1", "07 7 007", "07 7 007"),
        ("Bb BB bb", "Bb BB bB", "Bb BB bB"),
        ("NA north", "NA North N/A", "NA north gap"),
    ],
)
def test_a_category_is_spelled_as_in_training(match, levels, given, expected):
    rows = "".join(f"{level},{label}\n" for level in levels.split() for label in "ab")
    training = f"@relation r\n@attribute code {{{levels}}}\n@attribute label {{a,b}}\n@data\n{rows}"
    assert (
        match("\n".join(["code", *given.split()]), training).X["code"].fillna("gap").tolist()
        == expected.split()
    )


def test_spellings_that_training_merged_are_one_category(match):
    training = TRAINING + "5,20,gold,b\n6,21,Gold,a\n"
    assert match("age,plan\n1,gold\n2,GOLD\n", training).X["plan"].tolist() == ["Gold", "Gold"]
