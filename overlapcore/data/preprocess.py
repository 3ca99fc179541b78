"""Imputes, encodes and standardises a table into the numbers that models need."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from overlapcore.arrays import Floats, Mask
from overlapcore.data.columns import (
    BLANK,
    FEWEST_BLANKS,
    MOST_LEVELS,
    Limits,
    as_frame,
    category_text,
    numeric_columns,
    numeric_values,
    outlier_notes,
)
from overlapcore.data.dataset import Dataset
from overlapcore.data.splitting import cut_folds, untested_rows, without_times
from overlapcore.errors import InputError
from overlapcore.text import quoted

_TARGET_FOLDS = 5
# A level's class shares count as if this many rows of the whole table had been added to it.
_TARGET_PRIOR_ROWS = 10


class Preprocessor(TransformerMixin, BaseEstimator):
    """Impute, one-hot encode and standardise a table, using statistics of the training rows only.

    A numeric column gets its median where missing, has its outliers pulled in, and is standardised.
    A value is an outlier if a gap of more than three times the column's 5–95% range parts it from
    the rest. Dates count as numbers, and so does text that is numbers with gaps like "?".

    A categorical column becomes 0/1 columns; an unseen value is all zeros. With more than 100
    levels it becomes each level's share of the classes instead (target encoding) or, if `fit` gets
    no classes, the rarer levels share a column.

    Five or more blanks in a column may carry information. In a category they are a level of their
    own, where fewer get the most frequent one. Among numbers they add a 0/1 column. So does a
    sentinel, a value such as -9999 that is repeated far from all others, and is filled as they are.

    Column i of the output comes from column i of the input. A category's further levels follow
    those, and the numbers' blanks come last. There are no parameters.

    Attributes
    ----------
    columns_ : Index
        The input columns.
    numeric_, target_encoded_, categories_ : list
        The names of the numeric columns, the target-encoded ones and the one-hot encoded ones.
    medians_, limits_
        The numeric columns' medians, and the limits beyond which their values are pulled in.
    blanks_ : list of int
        The positions in `numeric_` of the columns whose blanks get a column.
    target_encoder_ : TargetEncoder or None
    scaler_
        The ``StandardScaler`` of the numeric and target-encoded columns, if there are any.
    fills_, encoder_
        The one-hot columns' levels for a blank, and their ``OneHotEncoder``, if there are any.
    order_ : ndarray of int
        Each output column's position among the numbers, class shares, levels and blanks, in turn.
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

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's convention)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn each column's type, fill value, scale and categories.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,), optional
            The classes. They are used only for categories of more than 100 levels.
        groups : array-like of shape (n_samples,), optional
            As for `fit_transform`.

        Returns
        -------
        self
        """
        self._fit(X, y, groups)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> Floats:
        """Fit, and transform the same rows.

        A target-encoded cell is computed from other rows than its own, so that a model cannot read
        a training row's class from it. Only there does this differ from `fit` then `transform`.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,), optional
        groups : array-like of shape (n_samples,), optional
            A target-encoded cell is never computed from rows of its own group either.

        Returns
        -------
        X_out : ndarray of shape (n_samples, n_features_out)
        """
        return self._encoded(*self._fit(X, y, groups))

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
        numbers = numeric_values(table, self.numeric_)
        blocks = [self._imputed(numbers)]
        if self.target_encoder_:
            blocks.append(self.target_encoder_.transform(_as_text(table, self.target_encoded_)))
        return self._encoded(table, np.hstack(blocks), self._blanks(numbers))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Get the names of the output columns.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        names : ndarray of str, of shape (n_features_out,)
            A one-hot column is named "<column> = <value>", and the value may be "(blank)".
        """
        return np.array([name for _, name in self._outputs()], dtype=object)[self.order_]

    def source_columns(self) -> list[Any]:
        """Get the input column that each output column comes from.

        Returns
        -------
        columns : list of length n_features_out
        """
        outputs = self._outputs()
        return [outputs[position][0] for position in self.order_]

    def _fit(self, X: Any, y: Any, groups: Any) -> tuple[pd.DataFrame, Floats, Mask]:
        """Returns the table, its numeric and target-encoded columns unscaled, and `_blanks`."""
        validate_data(self, X, skip_check_array=True)
        table = as_frame(X)
        self.columns_ = table.columns
        self.numeric_ = numeric_columns(table)
        numbers = numeric_values(table, self.numeric_)
        self.limits_ = Limits.of(numbers)
        ordinary = pd.DataFrame(self.limits_.without_sentinels(numbers))
        self.medians_ = ordinary.median().fillna(0.0).to_numpy()
        gaps = np.isnan(numbers).sum(axis=0)
        self.blanks_ = np.flatnonzero((gaps >= FEWEST_BLANKS) & (gaps < len(table))).tolist()
        blanks = self._blanks(numbers)

        text = {name: category_text(table[name]) for name in table.columns.drop(self.numeric_)}
        many = [name for name, levels in text.items() if levels.nunique() > MOST_LEVELS]
        has_classes = many and y is not None and type_of_target(y) in ("binary", "multiclass")
        self.target_encoded_, self.target_encoder_ = many if has_classes else [], None
        numbers = self._imputed(numbers)
        if has_classes:
            self.target_encoder_, shares = _target_encode(_as_text(table, many), y, groups)
            numbers = np.hstack([numbers, shares])
            text = {name: levels for name, levels in text.items() if name not in many}
        if numbers.shape[1]:
            self.scaler_ = StandardScaler().fit(numbers)

        self.categories_ = list(text)
        if text:
            self.fills_ = {name: _level_for_blanks(levels) for name, levels in text.items()}
            # scikit-learn pools a level as soon as there are `max_categories` of them.
            most = MOST_LEVELS if many and not has_classes else None
            self.encoder_ = OneHotEncoder(
                handle_unknown="ignore", sparse_output=False, max_categories=most
            )
            self.encoder_.fit(self._levels(table))

        sources = [column for column, _ in self._outputs()]
        firsts = {column: position for position, column in reversed(list(enumerate(sources)))}
        in_place = [firsts[column] for column in table]
        self.order_ = np.r_[in_place, np.delete(np.arange(len(sources)), in_place)]
        return table, numbers, blanks

    def _encoded(self, table: pd.DataFrame, numbers: Floats, blanks: Mask) -> Floats:
        blocks = [self.scaler_.transform(numbers)] if numbers.shape[1] else []
        if self.categories_:
            blocks.append(self.encoder_.transform(self._levels(table)))
        return np.hstack([*blocks, blanks]).take(self.order_, axis=1)

    def _like_fitted(self, X: Any) -> pd.DataFrame:
        """Named columns may come in any order; unnamed ones go by position."""
        table = as_frame(X)
        absent = [str(name) for name in self.columns_ if name not in table]
        if isinstance(X, pd.DataFrame):
            if not absent:
                return table
            if not isinstance(self.columns_, pd.RangeIndex):
                raise InputError(f"X lacks columns that it had when fitted: {quoted(absent)}.")
        if table.shape[1] != len(self.columns_):
            raise InputError(
                f"X has {table.shape[1]} features, but Preprocessor is expecting "
                f"{len(self.columns_)} features as input."
            )
        return table.set_axis(self.columns_, axis="columns")

    def _outputs(self) -> list[tuple[Any, str]]:
        """Each output column's input column, and its name, before `order_` is applied."""
        check_is_fitted(self)
        outputs = [(name, str(name)) for name in self.numeric_]
        if encoder := self.target_encoder_:
            labels = encoder.classes_[-1:] if encoder.target_type_ == "binary" else encoder.classes_
            for name in self.target_encoded_:
                outputs += [(name, f"{name}: share of {label}") for label in labels]
        for position, name in enumerate(self.categories_):
            pooled = getattr(self.encoder_, "infrequent_categories_", {position: None})[position]
            levels = self.encoder_.categories_[position]
            if pooled is not None:
                levels = [*levels[~pd.Index(levels).isin(pooled)], "(other)"]
            outputs += [(name, f"{name} = {level}") for level in levels]
        marked = [(position, BLANK) for position in self.blanks_]
        marked += [(position, f"{value:.10g}") for position, value in self.limits_.sentinels]
        return outputs + [(self.numeric_[at], f"{self.numeric_[at]} = {x}") for at, x in marked]

    def _imputed(self, numbers: Floats) -> Floats:
        ordinary = self.limits_.without_sentinels(numbers)
        return self.limits_.pull_in(np.where(np.isnan(ordinary), self.medians_, ordinary))

    def _blanks(self, numbers: Floats) -> Mask:
        """Where the blanks are, and then each sentinel."""
        sentinels = (numbers[:, column] == value for column, value in self.limits_.sentinels)
        return np.column_stack([np.isnan(numbers[:, self.blanks_]), *sentinels])

    def _levels(self, table: pd.DataFrame) -> NDArray[np.object_]:
        filled = [category_text(table[name]).fillna(self.fills_[name]) for name in self.categories_]
        return np.column_stack([levels.to_numpy(dtype=object) for levels in filled])


def _level_for_blanks(levels: pd.Series) -> str:
    return BLANK if levels.isna().sum() >= FEWEST_BLANKS else next(iter(levels.mode()), BLANK)


def preprocessing_notes(X: Any) -> list[str]:
    """What a user should know of how `Preprocessor` will treat this table."""
    table = as_frame(X)
    numeric = numeric_columns(table)
    notes = outlier_notes(numeric_values(table, numeric), list(map(str, numeric)))
    return notes + [
        f"Column {name!r} has {levels:,} categories, so models see each one's share of the classes "
        "in the training rows, and not a column for each."
        for name in table.columns.drop(numeric)
        if (levels := category_text(table[name]).nunique()) > MOST_LEVELS
    ]


def _as_text(table: pd.DataFrame, names: list[Any]) -> NDArray[np.object_]:
    return np.column_stack([category_text(table[name]).to_numpy(dtype=object) for name in names])


def _target_encode(levels: NDArray, y: Any, groups: Any) -> tuple[TargetEncoder, Floats]:
    """The encoder for new rows, and these rows' class shares, each from unrelated rows."""
    labels = np.ravel(y)
    folds, untested = [], np.arange(len(labels))
    # The earliest rows have no past, so they are encoded from each other.
    for keys in (groups, without_times(groups)):
        folds += cut_folds(labels, keys, _TARGET_FOLDS, seed=0, rows=untested)
        untested = untested_rows(folds, len(labels))
    if not folds:  # The rows are all one group.
        folds = cut_folds(labels, None, _TARGET_FOLDS, seed=0)
        untested = untested_rows(folds, len(labels))
    # The encoder wants each row in a fold. One in none, such as a class's only row, gets the prior.
    encoder = TargetEncoder(smooth=_TARGET_PRIOR_ROWS, cv=[*folds, (np.arange(1), untested)])
    with config_context(enable_metadata_routing=False):
        shares = encoder.set_output(transform="default").fit_transform(levels, labels)
    shares[untested] = np.resize(encoder.target_mean_, shares.shape[1])
    return encoder.set_params(cv=_TARGET_FOLDS), shares


def array_preprocessor() -> Preprocessor:
    """One that returns arrays, whatever scikit-learn's ``transform_output`` is set to."""
    return Preprocessor().set_output(transform="default")


def preprocess_split(training: Dataset, X_test: Any) -> tuple[Floats, Floats]:
    """Training rows and test rows as numbers, by what is learnt from the training rows alone."""
    preprocessor = array_preprocessor()
    known = preprocessor.fit_transform(training.X, training.labels, training.split_keys)
    return known, preprocessor.transform(X_test)


@dataclass(frozen=True, eq=False)
class Encoded:
    """A whole data set as standardised numbers. For describing it, never for scoring a model."""

    values: Floats
    names: tuple[str, ...]
    sources: tuple[str, ...]
    """The column of the table behind each encoded column."""
    centres: Floats
    scales: Floats
    """A column in its original units is its centre + its scale × its values."""


def encode(dataset: Dataset) -> Encoded:
    """Links name a feature by its position here: numbers first, then levels, then blanks."""
    preprocessor = array_preprocessor().fit(dataset.X)
    names, sources = preprocessor.get_feature_names_out(), preprocessor.source_columns()
    is_blank = [name.endswith(f" = {BLANK}") for name in names]
    order = np.lexsort((preprocessor.order_, is_blank))
    values = preprocessor.transform(dataset.X).take(order, axis=1)
    centres, scales = units_of(preprocessor)[:, order]
    return Encoded(values, tuple(names[order]), tuple(sources[at] for at in order), centres, scales)


def units_of(preprocessor: Preprocessor) -> Floats:
    """The output columns' centres, and their scales. See `Encoded`."""
    units = np.repeat([[0.0], [1.0]], len(preprocessor.order_), axis=1)
    if scaler := getattr(preprocessor, "scaler_", None):
        units[:, : len(scaler.mean_)] = scaler.mean_, scaler.scale_
    return units[:, preprocessor.order_]
