import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from overlapcore import load_dataset
from overlapcore.data.one_hot import one_hot_blocks
from overlapcore.data.preprocess import Preprocessor, encode, preprocessing_notes
from overlapcore.errors import InputError


def test_new_rows_are_treated_with_the_training_rows_statistics():
    training = pd.DataFrame({"plan": ["a", "b", "b", None], "age": [1.0, 1.0, 5.0, 5.0]})
    new = pd.DataFrame({"age": [np.nan, 7.0], "plan": [None, "never seen"]})
    preprocessor = Preprocessor().fit(training)
    # Median and mean 3, standard deviation 2; the commonest plan is b.
    assert_allclose(preprocessor.transform(new), [[0, 0, 1], [0, 2, 0]])
    assert list(preprocessor.get_feature_names_out()) == ["plan = a", "age", "plan = b"]


def test_constant_and_empty_columns_become_zeros():
    table = pd.DataFrame({"same": [4.0, 4.0], "empty": [np.nan, np.nan]})
    assert_allclose(Preprocessor().fit_transform(table), 0)


def test_a_category_column_may_be_blank_throughout_the_new_rows():
    preprocessor = Preprocessor().fit(pd.DataFrame({"plan": pd.Categorical(["a", "a", "b"])}))
    assert_allclose(preprocessor.transform(pd.DataFrame({"plan": [np.nan]})), [[1, 0]])


def test_numbers_in_an_array_of_objects_stay_numbers():
    rows = np.array([[1, "a"], [None, "b"], [5.0, "a"], [3, "b"]], dtype=object)
    assert_allclose(Preprocessor().fit_transform(rows)[:, 0], [-(2**0.5), 0, 2**0.5, 0])


def test_a_code_is_the_same_category_as_an_integer_and_as_a_float():
    preprocessor = Preprocessor().fit(pd.DataFrame({"ward": pd.Categorical([1, 2, 2])}))
    assert_allclose(preprocessor.transform(pd.DataFrame({"ward": [1, None]})), [[1, 0], [0, 1]])


def test_unnamed_columns_go_by_position_and_other_columns_are_refused():
    preprocessor = Preprocessor().fit(pd.DataFrame({"a": [0, 2], "b": [0, 4]}))
    assert_allclose(preprocessor.transform([[2, 0]]), [[1, -1]])
    with pytest.raises(InputError, match="X has 3 features"):
        preprocessor.transform([[2, 0, 1]])
    with pytest.raises(InputError, match=r"lacks columns.*'b'"):
        preprocessor.transform(pd.DataFrame({"a": [1]}))


def test_clean_columns_are_only_standardised():
    rng = np.random.default_rng(0)
    nearly_constant = np.where(rng.random(500) < 0.02, rng.normal(50, 20, 500), 0)
    X = np.c_[
        rng.normal(size=500), rng.exponential(size=500), rng.random(500) < 0.01, nearly_constant
    ]
    assert Preprocessor().fit_transform(X) == pytest.approx(StandardScaler().fit_transform(X))
    assert preprocessing_notes(X) == []


@pytest.mark.parametrize("cells", [1, 30, 150])
@pytest.mark.parametrize("levels", [2, 5, 1000])
def test_a_sentinel_no_longer_flattens_its_column(cells, levels):
    x = np.random.default_rng(0).integers(0, levels, 500).astype(float)
    x[:cells] = -9999
    table = pd.DataFrame({"dose": x})
    scaled, *marks = Preprocessor().fit_transform(table).T
    assert scaled[cells:].std() > 0.35
    if cells == 1:
        assert scaled[0] < scaled[cells:].min() and not marks
    else:
        filled = np.where(x == -9999, np.median(x[cells:]), x)
        assert_allclose(scaled, (filled - filled.mean()) / filled.std())
        assert_allclose(marks, [x == -9999])
    assert f"'dose' ({cells} cell{'s' * (cells > 1)}, -9999)" in preprocessing_notes(table)[0]


def test_outliers_keep_their_order():
    x = np.r_[np.arange(100), 1e3, 1e4, 1e12]
    assert (np.diff(Preprocessor().fit_transform(x[:, None])[:, 0]) > 0).all()


def test_dates_gaps_and_sparse_rows_are_read_as_numbers():
    table = pd.DataFrame(
        {
            "date": pd.to_datetime(["2020-01-01", "2020-01-03", None], utc=True),
            "text": ["1", "3", "?"],
            "mixed": [1.0, 3, "?"],
            "nullable": pd.array([1, 3, pd.NA], dtype="Int64"),
            "objects": np.array([1, 3, pd.NA], dtype=object),
            "span": pd.to_timedelta([1, 3, None], unit="D"),
        }
    )
    expected = np.array([[-(1.5**0.5)], [1.5**0.5], [0]])
    assert Preprocessor().fit_transform(table) == pytest.approx(expected.repeat(6, axis=1))
    assert Preprocessor().fit_transform(sparse.csr_array([[1.0], [3], [2]])) == pytest.approx(
        expected
    )
    with pytest.raises(InputError, match=r"'text' held numbers.*'many'"):
        Preprocessor().fit(table).transform(table.assign(text="many"))


def test_a_category_may_hold_pandas_missing_value():
    table = pd.DataFrame(
        {
            "plan": pd.array(["a", pd.NA, "b", "a"], dtype="string"),
            "flag": [True, pd.NA, "no", "no"],
        }
    )
    assert Preprocessor().fit_transform(table)[1].tolist() == [1, 0, 0, 1]


def test_integer_named_columns_are_matched_by_name():
    table = pd.DataFrame([[1.0, 10], [3, 50]])
    assert Preprocessor().fit(table).transform(table[[1, 0]]).tolist() == [[-1, -1], [1, 1]]


def test_thousands_of_levels_give_few_columns():
    table = pd.DataFrame({"town": [f"t{n % 2000}" for n in range(6000)]})
    unsupervised = Preprocessor().fit(table)
    assert (
        unsupervised.transform(table).shape[1] == len(unsupervised.get_feature_names_out()) == 100
    )
    supervised = Preprocessor().fit(table, np.arange(6000) % 2)
    assert supervised.get_feature_names_out().tolist() == ["town: share of 1"]
    # Three rows of class 1, and ten at the table's share of a half.
    assert supervised.target_encoder_.transform([["t1"]]).item() == pytest.approx(8 / 13)


def test_one_hot_blocks_by_hand():
    X = np.array([[0.5, 1, 0, 0, 1, 1], [1, 0, 1, 0, 1, 1], [0, 0, 1, 1, 0, 0]])
    assert one_hot_blocks(X) == [[1, 2], [3, 4]]


@pytest.mark.parametrize("levels", [[0, 5, 10, 50], [1, 2, 10], [0, 1, 12], [0, 10, 11, 50]])
def test_unevenly_spaced_levels_are_only_standardised(levels):
    x = np.random.default_rng(0).choice(levels, (300, 1)).astype(float)
    assert np.allclose(Preprocessor().fit_transform(x), (x - x.mean()) / x.std())
    assert preprocessing_notes(x) == []


@pytest.mark.parametrize("levels", [2, 5, 1000])
@pytest.mark.parametrize("far", [[999, 9999], [-999] * 40 + [-9999] * 5, [-9999, 9999]])
def test_several_sentinels_share_a_column(far, levels):
    x = np.random.default_rng(0).integers(0, levels, 500) / levels
    x[: len(far)] = far
    assert Preprocessor().fit_transform(x[:, None])[len(far) :, 0].std() > 0.5
    assert f"({len(far)} cells" in preprocessing_notes(x[:, None])[0]


@pytest.mark.parametrize("share", [0.05, 0.45, 0.9])
def test_each_sentinel_and_the_blanks_get_a_column_of_their_own(share):
    rng = np.random.default_rng(0)
    kind = rng.choice(4, 600, p=[share, 0.03, 0.03, 0.94 - share])
    x = np.choose(kind, [-99, 999, np.nan, rng.normal(size=600)])
    preprocessor = Preprocessor().fit(pd.DataFrame({"x": x}))
    assert preprocessor.get_feature_names_out().tolist() == [
        "x",
        "x = (blank)",
        "x = -99",
        "x = 999",
    ]
    assert_allclose(preprocessor.transform(x[:, None])[:, 1:], kind[:, None] == [2, 0, 1])


def test_a_far_cluster_of_real_values_holds_no_sentinel():
    x = np.r_[np.arange(2000) % 400, np.arange(50) % 10 + 5000, [-5000] * 5, -5001][:, None]
    scaled = Preprocessor().fit_transform(x)
    assert scaled.shape[1] == 1 and len(np.unique(scaled)) == len(np.unique(x))
    assert preprocessing_notes(x)[0].startswith("Outliers, ")


def mixed_table(seed):
    """Numbers and categories in a random order, with no blanks, too few to keep, or many."""
    rng, columns = np.random.default_rng(seed), {}
    for name in "abcdefgh":
        levels = rng.choice([0, 0, 2, 3, 12])
        values = rng.choice(list("ABCDEFGHIJKL")[:levels], 90) if levels else rng.normal(size=90)
        columns[name] = pd.Series(values).mask(rng.permutation(90) < rng.choice([0, 4, 5, 40]))
    return pd.DataFrame(columns)


@pytest.mark.parametrize("seed", range(15))
def test_columns_keep_their_places_and_their_blanks(seed):
    table = mixed_table(seed)
    preprocessor = Preprocessor()
    values = preprocessor.fit_transform(table)
    output = pd.DataFrame(values, columns=preprocessor.get_feature_names_out())
    assert preprocessor.source_columns()[:8] == list(table)
    assert_allclose(preprocessor.transform(table[:3]), values[:3])
    for position, (name, column) in enumerate(table.items()):
        if column.dtype == float:
            filled = column.fillna(column.median())
            assert_allclose(values[:, position], (filled - filled.mean()) / filled.std(ddof=0))
        if column.isna().sum() >= 5:
            assert_allclose(output[f"{name} = (blank)"], column.isna())
        else:
            assert f"{name} = (blank)" not in output
    categories = table.select_dtypes("str")
    found = [sorted(output.columns[block]) for block in one_hot_blocks(values)]
    assert sorted(found) == [sorted(output.filter(regex=f"^{name} = ")) for name in categories]


@pytest.mark.parametrize("seed", range(5))
def test_blanks_do_not_move_the_features_that_links_name_by_position(seed):
    table = mixed_table(seed)
    roles = {"category": list(table.select_dtypes("str"))}
    encoded = encode(load_dataset(table.assign(label=[0, 1] * 45), **roles))
    released = pd.get_dummies(table, prefix_sep=" = ")  # numbers, then each category's levels
    assert list(encoded.names[: released.shape[1]]) == list(released)
    original = (encoded.centres + encoded.scales * encoded.values)[:, : released.shape[1]]
    known = table[list(encoded.sources[: released.shape[1]])].notna().to_numpy()
    assert_allclose(original[known], released.to_numpy(float)[known])


def test_periods_are_read_as_times():
    months = pd.DataFrame({"month": pd.period_range("2023-07", periods=3, freq="M")})
    assert np.allclose(Preprocessor().fit_transform(months)[:, 0], [-(1.5**0.5), 0, 1.5**0.5])
