from overlapcore.dashboard.data.draft import Draft, Upload
from overlapcore.errors import InputError

TEXT = "id,size,floor,kind\n" + "".join(
    f"r{n},{n * 1.5},{n % 4},{'abc'[n % 3]}\n" for n in range(18)
)


def draft(text=TEXT):
    return Draft(Upload("flats.csv", text.encode()))


def test_a_changed_role_replaces_the_earlier_one():
    changed = draft().with_roles({"floor": "ignore"}).with_roles({"floor": "category"})
    assert changed.columns(changed.upload.table).to_numpy().tolist() == [
        ["id", "ignore", "ID"],
        ["size", "numeric", ""],
        ["floor", "category", "4 categories"],
    ]


def test_edited_classes_are_merged_and_left_out():
    first = draft().with_options(positive="b")
    merged = first.with_classes(first.classes.assign(**{"call it": ["a", "a", None]}))
    assert (merged.dataset.counts, merged.dataset.positive) == ({"a": 12, "c": 6}, "a")
    fewer = first.with_classes(first.classes.assign(use=[False, True, True]))
    assert (fewer.dataset.counts, fewer.dataset.positive) == ({"b": 6, "c": 6}, "b")


def test_choices_that_fail_can_be_undone():
    emptied = draft().with_options(leave_out=["a", "b"])
    assert isinstance(emptied.dataset, InputError)
    assert emptied.classes["use"].tolist() == [False, False, True]
    assert emptied.with_label("floor").dataset.classes == ("0", "1", "2", "3")


def test_the_positive_class_keeps_its_role_when_it_is_renamed_or_merged():
    first = draft()
    assert first.dataset.positive == "c"
    for names, positive in [(["a", "b", "Ant"], "Ant"), (["c", "b", "c"], "c"), (list("aba"), "a")]:
        changed = first.with_classes(first.classes.assign(**{"call it": names}))
        assert changed.dataset.positive == positive


def test_another_header_line_keeps_the_choices_about_columns():
    changed = draft().with_label("floor").with_roles({"size": "ignore"}).with_layout(header=0)
    assert (changed.label, changed.options.ignore) == ("column 3", ("column 2",))


def test_another_encoding_keeps_the_choices_under_their_new_spellings():
    text = TEXT.replace("size", "größe").replace(",a\n", ",é\n").replace(",b\n", ",ü\n")
    garbled = Draft(Upload("flats.csv", text.encode())).with_layout(encoding="cp1252")
    garbled = garbled.with_roles({"grÃ¶ÃŸe": "ignore"})
    garbled = garbled.with_options(merge={"Ã¼": "Ã©"}, positive="Ã©")
    data = garbled.with_layout(encoding="utf-8").dataset
    assert (data.counts, data.positive) == ({"c": 6, "é": 12}, "é")
    assert data.ignored["größe"] == "by choice"


def test_choices_return_after_a_layout_that_cannot_be_read():
    chosen = draft().with_label("floor").with_options(leave_out=["3"], ignore=["size"])
    broken = chosen.with_layout(delimiter=";").with_layout(decimal=".")
    assert isinstance(broken.dataset, InputError)
    mended = broken.with_layout(delimiter=None).dataset
    assert (mended.classes, list(mended.X)) == (("0", "1", "2"), ["kind"])


def roles(draft):
    return dict(draft.columns(draft.upload.table)[["column", "role"]].to_numpy())


def test_giving_the_group_or_time_to_another_column_moves_it():
    rows = (f"p{n // 3},{n % 4},{n * 1.5},{n * 7 % 5},{'ab'[n // 3 % 2]}\n" for n in range(60))
    first = draft("patient,ward,day,dose,label\n" + "".join(rows))
    assert first.columns(first.upload.table).iloc[0].tolist() == ["patient", "group", "20 groups"]
    moved = first.with_roles({"ward": "group", "dose": "time"}).with_roles({"day": "time"})
    assert roles(moved) == {"patient": "ignore", "ward": "group", "day": "time", "dose": "numeric"}
    assert roles(moved.with_roles({"ward": "category"}))["patient"] == "group"
    assert roles(moved.with_roles({"day": "auto"}))["day"] == "numeric"
    assert moved.with_roles({"day": "group"}).dataset.times is None
    assert moved.with_label("ward").dataset.label == "ward"


def test_of_two_labels_neither_is_chosen_until_the_user_says():
    both = draft(TEXT.replace("floor,kind", "target,churn"))
    assert both.label is None
    assert both.with_label("churn").dataset.label == "churn"
    assert both.with_roles({"churn": "ignore"}).label == "target"


def test_a_label_that_comes_back_brings_its_classes_and_the_roles_that_it_freed():
    chosen = draft().with_options(label="kind", merge={"a": "c"}, positive="c", group="floor")
    other = chosen.with_label("floor")
    assert (other.options.merge, other.options.positive, other.options.group) == ((), None, None)
    other = other.with_options(leave_out=["0"])
    back = other.with_label("kind")
    assert back.options == chosen.options
    assert back.with_label("floor").options == other.options
