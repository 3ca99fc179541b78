"""From a table with gaps and categories to the standardised numbers that models need."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.data.dataset import Dataset
from overlapcore.errors import InputError
from overlapcore.text import quoted


class Preprocessor(TransformerMixin, BaseEstimator):
    """Impute, encode and standardise a table, with what was learnt from the fitted rows alone.

    A numeric column gets its median where missing, and is standardised. A category gets its
    commonest value where missing, and becomes 0/1 columns; an unseen value is all zeros.
    Numeric columns come first in the output.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [20.0, None, 40.0], "plan": ["a", "b", "a"]})
    >>> Preprocessor().fit_transform(table).round(2).tolist()
    [[-1.22, 1.0, 0.0], [0.0, 0.0, 1.0], [1.22, 1.0, 0.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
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

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        table = self._like_fitted(X)
        blocks = []
        if self.numeric_:
            blocks.append(self.scaler_.transform(self._filled(self._numbers(table))))
        if self.categories_:
            blocks.append(self.encoder_.transform(self._levels(table)))
        return np.ascontiguousarray(np.hstack(blocks))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        levels = [f"{name} = {level}" for name, level in self._dummies()]
        return np.array([*map(str, self.numeric_), *levels], dtype=object)

    def source_columns(self) -> list[Any]:
        """The input column behind each output column."""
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

    def _numbers(self, table: pd.DataFrame) -> NDArray[np.float64]:
        return table[self.numeric_].to_numpy(dtype=float, na_value=np.nan)

    def _filled(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(np.isnan(numbers), self.medians_, numbers)

    def _levels(self, table: pd.DataFrame) -> NDArray[np.object_]:
        filled = table[self.categories_].astype(object).fillna(self.commonest_)
        for name in self.categories_:
            if not pd.api.types.is_string_dtype(table[name]):
                filled[name] = filled[name].map(_level)
        return filled.astype(str).to_numpy(dtype=object)


def _holds_numbers(column: pd.Series) -> bool:
    """By the cells, since an array with one text column stores all its numbers as objects."""
    kinds = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
    return pd.api.types.infer_dtype(column) in kinds


def _level(value: Any) -> str:
    """One gap turns a column's code 1 into 1.0, which is still the same category."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True, eq=False)
class Encoded:
    """A whole data set as standardised numbers. For describing it, never for scoring a model."""

    values: NDArray[np.float64]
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
