import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from overlapcore.data.preprocess import Preprocessor, one_hot_blocks, preprocessing_notes
from overlapcore.errors import InputError


def test_new_rows_are_treated_with_the_training_rows_statistics():
    training = pd.DataFrame({"plan": ["a", "b", "b", None], "age": [1.0, 1.0, 5.0, 5.0]})
    new = pd.DataFrame({"age": [np.nan, 7.0], "plan": [None, "never seen"]})
    preprocessor = Preprocessor().fit(training)
    # Median and mean 3, standard deviation 2; the commonest plan is b.
    assert_allclose(preprocessor.transform(new), [[0, 0, 1], [2, 0, 0]])
    assert list(preprocessor.get_feature_names_out()) == ["age", "plan = a", "plan = b"]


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
    scaled = Preprocessor().fit_transform(table)[:, 0]
    assert scaled[cells:].std() > 0.35
    assert scaled[0] < scaled[cells:].min()
    assert f"'dose' ({cells} cell{'s' * (cells > 1)}, -9999)" in preprocessing_notes(table)[0]


def test_wild_values_keep_their_order():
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
    assert one_hot_blocks(X) == [slice(1, 3), slice(3, 5)]


@pytest.mark.parametrize("levels", [[0, 5, 10, 50], [1, 2, 10], [0, 1, 12], [0, 10, 11, 50]])
def test_unevenly_spaced_levels_are_only_standardised(levels):
    x = np.random.default_rng(0).choice(levels, (300, 1)).astype(float)
    assert np.allclose(Preprocessor().fit_transform(x), (x - x.mean()) / x.std())
    assert preprocessing_notes(x) == []


@pytest.mark.parametrize("levels", [2, 5, 1000])
@pytest.mark.parametrize("wild", [[999, 9999], [-999] * 40 + [-9999] * 5, [-9999, 9999]])
def test_several_sentinels_share_a_column(wild, levels):
    x = np.random.default_rng(0).integers(0, levels, 500) / levels
    x[: len(wild)] = wild
    assert Preprocessor().fit_transform(x[:, None])[len(wild) :].std() > 0.5
    assert f"({len(wild)} cells" in preprocessing_notes(x[:, None])[0]


def test_periods_are_read_as_times():
    months = pd.DataFrame({"month": pd.period_range("2023-07", periods=3, freq="M")})
    assert np.allclose(Preprocessor().fit_transform(months)[:, 0], [-(1.5**0.5), 0, 1.5**0.5])
