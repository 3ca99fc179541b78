"""What `compare` and `diagnose` say about a bare X and y."""

import numpy as np
import pandas as pd
import pytest

from overlapcore import InputError, compare, diagnose, load_dataset

X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
Y = X["a"] + X["b"] > 0


def compare_one(*given):
    return compare("nb", *given, cv=2, keep_giveaways=True)


@pytest.mark.parametrize("run", [compare_one, diagnose])
def test_one_index_in_two_orders_is_pointed_out(run):
    moved = X.sort_values("c")
    assert "different orders" in str(run(moved, Y))
    for y in (Y.loc[moved.index], Y.to_numpy(), Y.set_axis(range(100, 180))):
        assert "different orders" not in str(run(moved, y))


@pytest.mark.parametrize("run", [compare_one, diagnose])
@pytest.mark.parametrize("names", [["a", "a", "b"], [1, "1", "b"]])
def test_columns_of_one_name_are_refused(run, names):
    with pytest.raises(InputError, match=f"several columns named '{names[0]}'"):
        run(X.set_axis(names, axis="columns"), Y)


@pytest.mark.parametrize("run", [compare_one, diagnose])
def test_only_a_table_that_was_read_is_told_to_ignore_a_column(run):
    table = X.assign(leak=Y * 1)
    assert "leave it out of X." in " ".join(str(run(table.to_numpy(), Y)).split())
    assert "ignore=" in str(run(load_dataset(table.assign(label=Y))))
