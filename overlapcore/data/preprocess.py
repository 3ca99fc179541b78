"""Imputes, encodes and standardises a table into the numbers that models need."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.text import quoted


class Preprocessor(TransformerMixin, BaseEstimator):
    """Impute, one-hot encode and standardise a table, using statistics of the training rows only.

    A numeric column gets its median where missing, and is standardised. A categorical column gets
    its most frequent value where missing, and becomes 0/1 columns; an unseen value is all zeros.
    Numeric columns come first in the output. There are no parameters.

    Attributes
    ----------
    columns_ : Index
        The input columns.
    numeric_, categories_ : list
        The names of the numeric columns, and of the categorical ones.
    medians_, scaler_
        The numeric columns' medians and their ``StandardScaler``, if there are any such columns.
    commonest_, encoder_
        The categorical columns' most frequent values and their ``OneHotEncoder``, likewise.
    n_features_in_, feature_names_in_
        The number of features seen in `fit`, and their names if X had any.

    See Also
    --------
    load_dataset : Reads a file, and leaves out columns such as IDs and dates.
    sklearn.compose.ColumnTransformer : For other preprocessing, column by column.

    Examples
    --------
    >>> import pandas as pd
    >>> from overlapcore import Preprocessor
    >>> table = pd.DataFrame({"age": [20.0, None, 40.0], "plan": ["a", "b", "a"]})
    >>> Preprocessor().fit_transform(table).round(2).tolist()
    [[-1.22, 1.0, 0.0], [0.0, 0.0, 1.0], [1.22, 1.0, 0.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's type, fill value, scale and categories.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        validate_data(self, X, skip_check_array=True)
        table = pd.DataFrame(X)
        self.columns_ = table.columns
        self.numeric_ = [name for name in table if _holds_numbers(table[name])]
        self.categories_ = [name for name in table if name not in self.numeric_]
        if self.numeric_:
            numbers = self._numbers(table)
            self.medians_ = pd.DataFrame(numbers).median().fillna(0.0).to_numpy()
            self.scaler_ = StandardScaler().fit(self._filled(numbers))
        if self.categories_:
            self.commonest_ = {
                name: next(iter(table[name].mode()), "") for name in self.categories_
            }
            self.encoder_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
            self.encoder_.fit(self._levels(table))
        return self

    def transform(self, X: Any) -> Floats:
        """Impute, encode and standardise X.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Named columns may come in any order; unnamed ones are matched by position.

        Returns
        -------
        X_out : ndarray of shape (n_samples, n_features_out)
        """
        check_is_fitted(self)
        table = self._like_fitted(X)
        blocks = []
        if self.numeric_:
            blocks.append(self.scaler_.transform(self._filled(self._numbers(table))))
        if self.categories_:
            blocks.append(self.encoder_.transform(self._levels(table)))
        return np.ascontiguousarray(np.hstack(blocks))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Get the names of the output columns.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        names : ndarray of str, of shape (n_features_out,)
            A one-hot column is named "<column> = <value>".
        """
        levels = [f"{name} = {level}" for name, level in self._dummies()]
        return np.array([*map(str, self.numeric_), *levels], dtype=object)

    def source_columns(self) -> list[Any]:
        """Get the input column that each output column comes from.

        Returns
        -------
        columns : list of length n_features_out
        """
        return [*self.numeric_, *(name for name, _ in self._dummies())]

    def _like_fitted(self, X: Any) -> pd.DataFrame:
        """Named columns may come in any order; unnamed ones go by position."""
        table = pd.DataFrame(X)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            if absent := [name for name in self.columns_ if name not in table]:
                raise InputError(f"X lacks columns that it had when fitted: {quoted(absent)}.")
            return table
        if table.shape[1] != len(self.columns_):
            raise InputError(
                f"X has {table.shape[1]} features, but Preprocessor is expecting "
                f"{len(self.columns_)} features as input."
            )
        return table.set_axis(self.columns_, axis="columns")

    def _dummies(self) -> list[tuple[Any, str]]:
        check_is_fitted(self)
        return [
            (name, level)
            for position, name in enumerate(self.categories_)
            for level in self.encoder_.categories_[position]
        ]

    def _numbers(self, table: pd.DataFrame) -> Floats:
        return table[self.numeric_].to_numpy(dtype=float, na_value=np.nan)

    def _filled(self, numbers: Floats) -> Floats:
        return np.where(np.isnan(numbers), self.medians_, numbers)

    def _levels(self, table: pd.DataFrame) -> NDArray[np.object_]:
        filled = table[self.categories_].astype(object).fillna(self.commonest_)
        for name in self.categories_:
            if not pd.api.types.is_string_dtype(table[name]):
                filled[name] = filled[name].map(_level)
        return filled.astype(str).to_numpy(dtype=object)


def _holds_numbers(column: pd.Series) -> bool:
    """Judged by the values, since an array with one text column stores its numbers as objects."""
    kinds = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
    return pd.api.types.infer_dtype(column) in kinds


def _level(value: Any) -> str:
    """A category as text. A missing value turns a column's 1 into 1.0, which must still match 1."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True, eq=False)
class Encoded:
    """A whole data set as standardised numbers. For describing it, never for scoring a model."""

    values: Floats
    names: tuple[str, ...]
    sources: tuple[str, ...]
    """The column of the table behind each encoded column."""


def encode(dataset: Dataset) -> Encoded:
    preprocessor = Preprocessor().fit(dataset.X)
    return Encoded(
        preprocessor.transform(dataset.X),
        tuple(preprocessor.get_feature_names_out()),
        tuple(preprocessor.source_columns()),
    )
