from overlapcore.dashboard.core.state.cache import cached
from overlapcore.data.generators import generate


def counting():
    calls = []

    @cached
    def compute(*args, **kwargs):
        calls.append(args)
        return len(calls)

    return compute


def test_every_argument_and_every_change_to_the_rows_is_in_the_key():
    compute, data = counting(), generate("moons")
    assert [compute(data, 1), compute(data, 1), compute(data, 2)] == [1, 1, 2]
    assert [compute(data.take([0, 1]), 1), compute(data.take([0, 1]), 1)] == [3, 3]
    assert [compute(data, 1, seed=0), compute(data, 1, seed=1)] == [4, 5]


def test_equal_tables_that_were_read_separately_share_nothing():
    compute = counting()
    assert compute(generate("moons")) != compute(generate("moons"))


def test_old_results_are_dropped():
    compute = counting()
    for number in range(100):
        compute(number)
    assert compute(99) == 100
    assert compute(0) == 101
