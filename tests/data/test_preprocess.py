import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from overlapcore.data.preprocess import Preprocessor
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
