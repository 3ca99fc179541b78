import pytest

from overlapcore.errors import InputError


def table(labels):
    return "x,label\n" + "".join(f"{row % 7}.5,{label}\n" for row, label in enumerate(labels))


@pytest.mark.parametrize("name", ["None", "NA", "-"])
def test_a_class_may_be_called_like_a_gap(read, name):
    assert read(table([name, "some", name])).counts == {name: 2, "some": 1}


def test_spellings_of_one_label_are_one_class_with_a_notice(read):
    data = read(table(["Yes", " yes ", "YES.", "Yes", "caf\u00e9", "cafe\u0301"]))
    assert data.counts == {"Yes": 4, "café": 2}
    assert "The labels 'Yes', 'YES.', 'yes' are one class, 'Yes'." in data.notices


def test_numeric_labels_have_one_spelling(read):
    assert read(table(["+1", "1.0", "-1", "-1.000000e+00", "1"])).counts == {"-1": 2, "1": 3}


def test_rows_with_no_label_are_counted_and_the_others_keep_their_place(read):
    data = read(table(["0", "", "1", "?", "NA", "1"]))
    assert data.y.to_dict() == {0: "0", 2: "1", 5: "1"}
    assert "Left out 3 rows with no label." in data.notices
    assert len(data.original) == 6


def test_merging_leaving_out_and_the_positive_class(read):
    text = table("aaaaabbcccdd")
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
        read(table(labels), **options)


def test_a_class_merges_into_another_however_that_is_spelt(read):
    data = read("x,label\n1,Y\n5,yes\n2,no\n7,N\n", merge={"Y": "Yes", "N": "no"})
    assert data.counts == {"no": 2, "yes": 2}
    assert data.one_against_rest("YES").positive == "yes"


def test_a_label_column_may_be_named_by_a_number(read):
    assert read("x,2024\n1.5,a\n2.5,b\n", label=2024, header=1).label == "2024"
