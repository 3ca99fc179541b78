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
        ("measure party constant constant", "a,b,c,d", "b"),
        ("measure party vote", "a,b,Comments", "b"),
        ("party measure flag", "class,fare,survived", "survived"),
        ("vote measure flag", "default,balance,y", "y"),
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


def with_labels(labels):
    return "x,label\n" + "".join(f"{row % 7}.5,{label}\n" for row, label in enumerate(labels))


@pytest.mark.parametrize("name", ["None", "NA", "-"])
def test_a_class_may_be_called_like_a_gap(read, name):
    assert read(with_labels([name, "some", name])).counts == {name: 2, "some": 1}


def test_spellings_of_one_label_are_one_class_with_a_notice(read):
    data = read(with_labels(["Yes", " yes ", "YES.", "Yes", "caf\u00e9", "cafe\u0301"]))
    assert data.counts == {"Yes": 4, "café": 2}
    assert "The labels 'Yes', 'YES.', 'yes' are one class, 'Yes'." in data.notices


def test_numeric_labels_have_one_spelling(read):
    assert read(with_labels(["+1", "1.0", "-1", "-1.000000e+00", "1"])).counts == {"-1": 2, "1": 3}


def test_rows_with_no_label_are_counted_and_the_others_keep_their_place(read):
    data = read(with_labels(["0", "", "1", "?", "NA", "1"]))
    assert data.y.to_dict() == {0: "0", 2: "1", 5: "1"}
    assert "Left out 3 rows with no label." in data.notices
    assert len(data.original) == 6


def test_merging_leaving_out_and_the_positive_class(read):
    text = with_labels("aaaaabbcccdd")
    data = read(text, merge={"b": "rare", "C": "rare"}, leave_out=["d"], positive="a")
    assert (data.counts, data.positive) == ({"a": 5, "rare": 5}, "a")
    assert "Left out 2 rows of 'd'." in data.notices
    assert read(text, leave_out=["d"]).positive == "b"
    assert any("fewer than 5 rows: 'b', 'c', 'd'" in notice for notice in read(text).notices)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("aaaa", {}, "only one class, 'a'"),
        ("aabb", {"leave_out": ["a", "b"]}, "no class in any row"),
        ("aabb", {"positive": "c"}, "no class 'c'. The classes are 'a', 'b'"),
        ([row / 7 for row in range(30)], {}, "continuous"),
        (range(100, 400), {}, "continuous"),
    ],
)
def test_labels_that_cannot_be_classified(read, labels, options, message):
    with pytest.raises(InputError, match=message):
        read(with_labels(labels), **options)


def test_a_class_merges_into_another_however_that_is_spelt(read):
    data = read("x,label\n1,Y\n5,yes\n2,no\n7,N\n", merge={"Y": "Yes", "N": "no"})
    assert data.counts == {"no": 2, "yes": 2}
    assert data.one_against_rest("YES").positive == "yes"


def test_a_label_column_may_be_named_by_a_number(read):
    assert read("x,2024\n1.5,a\n2.5,b\n", label=2024, header=1).label == "2024"


@pytest.mark.parametrize(
    ("first", "second", "last"),
    [("Target", "size", "fraud"), ("fraud", "size", "label"), ("survived", "class", "port")],
)
def test_two_columns_named_like_a_label_need_a_choice(read, first, second, last):
    text = table("flag vote measure party", f"{first},{second},cost,{last}")
    other = second if second == "class" else last
    with pytest.raises(InputError, match=rf"'{first}', '{other}'.*label="):
        read(text)
    assert read(text, label=first).label == first
    assert read(text, ignore=first).label == other


def test_passing_over_a_constant_column_or_a_rival_name_is_announced(read):
    assert "taken to be 'b'" in read(table("measure party constant", "a,b,c")).notices[0]
    assert "taken to be 'label'" in read(table("vote measure flag", "class,b,label")).notices[0]


def test_genotypes_are_different_classes(read):
    assert read(with_labels(["AA", "Aa", "aa", "AA"])).counts == {"AA": 2, "Aa": 1, "aa": 1}


@pytest.mark.parametrize("values", [("0", "1"), ("no", "yes")])
def test_a_run_of_columns_that_could_each_be_the_label_needs_a_choice(read, values):
    def text(*names):
        rows = [[f"{n}.5", *(values[n >> bit & 1] for bit in range(len(names)))] for n in range(32)]
        return "\n".join(map(",".join, [["load", *names], *rows]))

    with pytest.raises(InputError, match="Any of 'failed', 'worn', 'hot' could be the label"):
        read(text("failed", "worn", "hot"))
    assert read(text("failed", "worn", "hot"), label="failed").label == "failed"
    assert read(text("worn", "hot", "target")).label == "target"
    assert read(text("worn", "failed")).label == "failed"
