import numpy as np
import pandas as pd
import pytest

from overlapcore.io.shift import describe_shift


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "fee": rng.uniform(18, 120, rows),
            "spent": rng.lognormal(5, 1.5, rows),
            "refund": rng.exponential(30, rows) * (rng.random(rows) < 0.1),
            "age": np.where(rng.random(rows) < 0.3, np.nan, rng.normal(45, 12, rows).round()),
            "plan": rng.choice(["a", "b", "c"], rows, p=[0.7, 0.27, 0.03]),
            "town": rng.zipf(1.3, rows).astype(str),
        }
    )


TRAINING = customers(500, 0)


@pytest.mark.parametrize(("rows", "files"), [(1, 150), (5, 100), (50, 20), (20_000, 1)])
def test_ordinary_rows_are_seldom_called_unlike(rows, files):
    new = customers(rows * files, 1)
    alarms = [describe_shift(TRAINING, new[at : at + rows]) for at in range(0, len(new), rows)]
    assert sum(map(bool, alarms)) <= 0.02 * files


def named(new):
    warning = describe_shift(TRAINING, new)
    return [name for name in TRAINING if repr(name) in warning]


@pytest.mark.parametrize("rows", [1, 5, 300])
@pytest.mark.parametrize("factor", [100, 0.01])
def test_a_column_in_another_unit_is_named(rows, factor):
    new = customers(rows, 2)
    assert named(new.assign(fee=new["fee"] * factor)) == ["fee"]


@pytest.mark.parametrize("rows", [5, 300])
@pytest.mark.parametrize(("column", "value"), [("fee", np.nan), ("plan", "d"), ("plan", None)])
def test_a_column_that_is_empty_or_all_unseen_is_named(rows, column, value):
    assert named(customers(rows, 2).assign(**{column: value})) == [column]


def test_changes_within_the_range_or_in_some_rows_are_named():
    new = customers(300, 2)
    new.loc[:29, "fee"] *= 100
    warning = describe_shift(TRAINING, new.assign(spent=new["spent"] / 12, plan="b"))
    assert "'fee' is outside its training range, 18 to 120, in 3" in warning
    assert "'spent' has a median of" in warning
    assert "'plan' is 'b' in 100% of them" in warning


@pytest.mark.parametrize("factor", [100, 0.01])
def test_a_few_rows_in_another_unit_are_named(factor):
    new = customers(500, 2)
    new.loc[:14, "fee"] *= factor
    assert named(new) == ["fee"]


def test_blank_rows_are_no_shift():
    assert not describe_shift(TRAINING, customers(5, 2).reindex(range(40)))
