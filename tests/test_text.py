import pytest

from overlapcore.text import percent


@pytest.mark.parametrize(
    ("rows", "text"), [(0, "0%"), (1, "0.50%"), (84, "42%"), (199, "99.50%"), (200, "100%")]
)
def test_a_share_of_200_rows_is_none_or_all_only_if_it_is(rows, text):
    assert percent(rows / 200) == text
