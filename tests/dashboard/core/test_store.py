import pytest

from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.store import Store, configured_cap
from overlapcore.data.generators import generate
from overlapcore.errors import InputError

MB = 1_000_000


def test_the_least_recently_used_table_of_any_visitor_makes_room():
    store = Store(10 * MB)
    store.put("ann", "table", "a", 4 * MB)
    store.put("bob", "table", "b", 4 * MB)
    assert store.get("ann", "table") == "a"
    store.put("cy", "table", "c", 4 * MB)
    assert [store.get(each, "table") for each in ("ann", "bob", "cy")] == ["a", None, "c"]


def test_a_table_over_the_cap_is_refused_and_displaces_nothing():
    store = Store(10 * MB)
    store.put("ann", "table", "a", MB)
    with pytest.raises(InputError, match=r"11 MB.*at most 10 MB"):
        store.put("ann", "table", "b", 11 * MB)
    assert store.of("ann") == {"table": "a"}


def test_a_table_is_kept_for_twelve_hours_after_its_last_use():
    hours = [0.0]
    store = Store(MB, clock=lambda: hours[0] * 3600)
    store.put("ann", "table", "a", 1)
    for hours[0], expected in [(11.9, "a"), (23.8, "a"), (35.9, None)]:
        store.expire()
        assert store.get("ann", "table") == expected


def test_a_tables_cached_results_go_with_it_and_no_others():
    result = cached(lambda data: object())
    own, other = generate("moons"), generate("moons")
    store = Store(MB)
    store.put("ann", "table", own, 1, own.reading)
    before = result(own.take([0, 1])), result(other)
    store.remove("ann", "table")
    assert result(own.take([0, 1])) is not before[0]
    assert result(other) is before[1]


def test_the_environment_sets_the_cap(monkeypatch):
    monkeypatch.setenv("OVERLAPCORE_MEMORY_MB", "500")
    assert configured_cap() == 500 * MB
    monkeypatch.setenv("OVERLAPCORE_MEMORY_MB", "2GB")
    with pytest.raises(InputError, match="OVERLAPCORE_MEMORY_MB"):
        configured_cap()
