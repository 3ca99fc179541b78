import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from overlapcore.data.preprocess import Preprocessor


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
