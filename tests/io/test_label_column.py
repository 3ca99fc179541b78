import pytest

from overlapcore.errors import InputError

CELLS = {
    "measure": lambda row: f"{row * 1.37:.2f}",
    "flag": lambda row: row % 2,
    "vote": lambda row: "ny"[row % 3 == 0],
    "party": lambda row: ("left", "right")[row % 5 < 2],
    "note": lambda row: f"rang about bill {row}",
    "serial": lambda row: 3 * row,
    "constant": lambda row: "no",
}


def table(kinds, header=None):
    rows = [",".join(str(CELLS[kind](row)) for kind in kinds.split()) for row in range(40)]
    return "\n".join([header, *rows] if header else rows)


@pytest.mark.parametrize(
    ("kinds", "header", "label"),
    [
        ("party measure flag", "a,b,c", "c"),
        ("flag measure party", "Survived,fare,port", "Survived"),
        ("flag measure party", "类别,收入,城市", "类别"),
        ("measure flag party", "x,y,colour", "colour"),
        ("measure party note", "a,b,c", "b"),
        ("measure flag serial", "a,b,__index_level_0__", "b"),
        ("flag measure measure", None, "column 1"),
        ("party vote vote vote", None, "column 1"),
        ("party measure vote", None, "column 3"),
    ],
)
def test_the_suggested_label(read, kinds, header, label):
    assert read(table(kinds, header)).label == label


def test_a_guess_is_announced_and_a_choice_is_not(read):
    text = table("party measure flag", "a,b,c")
    assert "taken to be 'c'" in read(text).notices[0]
    assert read(text, label="a").notices == ()


def test_a_column_that_was_given_a_role_is_not_the_label(read):
    assert read(table("measure party flag", "a,b,c"), ignore=["c"]).label == "b"


def test_another_column_never_stands_in_for_a_bad_last_one(read):
    with pytest.raises(InputError, match=r"'price', is continuous.*such as 'garden'"):
        read(table("measure flag measure", "area,garden,price"))
    with pytest.raises(InputError, match="only one class"):
        read(table("party measure constant", "a,b,c"))
