"""`fit_model`: one method, fitted on all rows with its preprocessing, as one classifier."""

import warnings
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from overlapcore.arrays import Floats, Labels
from overlapcore.data.columns import as_frame
from overlapcore.data.dataset import Dataset
from overlapcore.data.source import ReadOptions
from overlapcore.diagnosis.giveaways import without_columns
from overlapcore.errors import InputError
from overlapcore.experiments.comparison import (
    checked_arguments,
    one_method,
    warn_of_columns_left_out,
)
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.fit_notes import describe_choice
from overlapcore.experiments.fitting import (
    Split,
    fit_and_score,
    labels_for,
    locate,
    ranker,
)
from overlapcore.experiments.methods import Family
from overlapcore.experiments.plan import prepare, without_leaks
from overlapcore.experiments.prediction_notes import (
    describe_expected,
    describe_flagged,
    describe_rule,
)
from overlapcore.experiments.settings import Settings
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.io.matching import NewRows, for_matching, read_new_rows
from overlapcore.io.readers.files import read_path
from overlapcore.io.table import append_columns, table_from_frame
from overlapcore.models.decision import class_scores, has_scores
from overlapcore.models.detector import REGION_NAMES, regions_of
from overlapcore.models.rows import Rows, as_input
from overlapcore.notices import Detail, Notice
from overlapcore.text import quoted


@dataclass(frozen=True, eq=False)
class Predictions:
    """`rows` is the new file as read, then `added` columns. `notes` say what those mean.

    The first two notes say how many rows were flagged, and what to expect of them.
    `chosen` says what the method chose on inner folds, if anything.
    """

    rows: pd.DataFrame
    added: int
    notes: tuple[str, ...]
    chosen: str

    @property
    def predicted(self) -> pd.Series:
        return self.rows.iloc[:, -self.added]


class TableClassifier(ClassifierMixin, BaseEstimator):
    """What `fit_model` and `Tuning.fit` return: a method with its preprocessing and calibration.

    It keeps the training table's feature columns, to read and check new rows by. Share a pickle of
    it as you would the data.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    preprocessor_ : Preprocessor or None
    estimator_ : classifier
        The method itself, which takes the preprocessor's output.
    best_params_ : dict
        The setting that `tune` chose for it, and any that it chose on inner folds.
    notes_ : tuple of str
        What was adapted to the data, or approximated.
    """

    feature_names_in_: Labels

    def __init__(
        self,
        method: Contender,
        settings: Settings,
        positive: Any = None,
        budget_counts_new_rows: bool = True,
    ) -> None:
        self.method = method
        self.settings = settings
        self.positive = positive
        self.budget_counts_new_rows = budget_counts_new_rows

    def fit(self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Fit as one fold of a comparison does. X, y and groups are as for `compare`."""
        given, method = Dataset.from_arrays(X, y, groups, self.positive), self.method
        if method.definition.family == Family.ABLATION:
            raise InputError(
                f"{method.label} is an ablation: it tests an idea, and is not for use."
            )
        found, about_leaks = without_leaks(self.settings, [method], given)
        settings, data, adapted = prepare(self.settings, [method], found.checked)
        share = settings.budget_share(len(given.y))
        split = Split(data, np.arange(len(data.y)), data.take([0]).X, None, settings.seed, share)
        fit = fit_and_score(method, split, settings, {}, calibrate=True)
        self._uncalibrated = fit.error
        if fit.error and not settings.sets_threshold:
            fit = fit_and_score(method, split, settings, {}, calibrate=False)
        located = locate(split, settings) if method.preprocess and not fit.error else None
        if error := fit.error or (located and located.error):
            raise InputError(f"{method.label} cannot be used on this data. ", error)

        self._whole, self._positive = fit.model, data.positive
        self._record_columns(given, data)
        self._labels = pd.Index(labels_for(method, data.classes))
        self.classes_ = np.unique(data.labels)
        self.preprocessor_ = split.preprocessor if method.preprocess else None
        self.estimator_ = fit.model if self._uncalibrated else fit.model.estimator_
        self._detector = located and (getattr(self.estimator_, "detector_", None) or located.model)
        tuned = method.params.value if method.params else {}
        self.best_params_ = {**tuned, **getattr(self.estimator_, "best_params_", {})}
        self._chosen = describe_choice(self.estimator_)
        notes = (*fit.notes, *about_leaks, *adapted, *(located.notes if located else ()))
        self.notes_ = tuple(note for note in notes if note != self._chosen)
        return self

    def _record_columns(self, given: Dataset, fitted: Dataset) -> None:
        """New rows need not have the columns that the fit left out, or saw as constants."""
        if np.ndim(given.X) == 2:
            self.n_features_in_ = np.shape(given.X)[1]
        if hasattr(self, "feature_names_in_"):  # From an earlier fit.
            del self.feature_names_in_
        if isinstance(given.X, pd.DataFrame):
            self.feature_names_in_ = given.X.columns.to_numpy(dtype=object)
            self._first_row = fitted.X.head(1).copy()
            self._first_row.attrs = {}
            given = without_columns(given, fitted.ignored)
        self._training = for_matching(given)

    def predict(self, X: Any) -> Labels:
        """Classes, by the cost or the budget if there is one, and else by the method's own rule."""
        rows = self._rows(X)
        return self._predicted(
            self._whole if self.settings.sets_threshold else self.estimator_, rows
        )

    @available_if(lambda model: not getattr(model, "_uncalibrated", None))
    def predict_proba(self, X: Any) -> Floats:
        """Probabilities calibrated on held-out rows, with columns in the order of `classes_`."""
        rows = self._rows(X)
        return self._by_class(self._whole.predict_proba(rows))

    def predict_table(
        self, table: str | PathLike[str] | pd.DataFrame, **layout: Any
    ) -> pd.DataFrame:
        """Read unlabelled rows as the training table was read, and predict them.

        It warns if they are unlike the training rows.

        Parameters
        ----------
        table : path or DataFrame
            It has the training table's columns in any order, with or without the label.
        **layout
            A file's `sheet`, `encoding`, `delimiter`, `decimal` or `header`, as for `load_dataset`.

        Returns
        -------
        DataFrame
            What ``overlapcore predict`` writes: the rows, each with its ``prediction``, ``score``,
            ``region`` and ``probability``. ``attrs["notes"]`` has the command's notes.
        """
        check_is_fitted(self)
        training, options = self._training, ReadOptions(**layout)
        if training.X.empty:
            raise InputError(
                "This model was fitted on an array, with no column names. Use predict."
            )
        if isinstance(table, str | PathLike):
            new = read_new_rows(training, partial(read_path, Path(table)), options)
        elif not isinstance(table, pd.DataFrame):
            raise InputError(f"Give a path or a DataFrame, not {type(table).__name__}.")
        elif table.empty:
            raise InputError("The table to predict has no rows of data.")
        elif training.read_as is None:  # No reader saw the training columns either.
            new = NewRows(table, table.reset_index(drop=True), ())
        else:
            new = read_new_rows(training, lambda *_: table_from_frame(table), options)
            new = replace(new, original=table.reset_index(drop=True))
        found = self.predictions(new)
        if new.shift:
            warnings.warn(new.shift, stacklevel=2)
        rows = found.rows.set_axis(table.index) if isinstance(table, pd.DataFrame) else found.rows
        rows.attrs = {"notes": [*map(str, (*new.notices, *found.notes))]}
        return rows

    def predictions(self, new: NewRows) -> Predictions:
        """`predict_table` for rows that have been read. A budget is spent on these rows."""
        rows, classes, settings = self._rows(new.X), self.classes_.astype(object), self.settings
        of_positive = len(classes) == 2 or settings.sets_threshold
        whose = repr(self._positive) if of_positive else "the predicted class"
        if self._uncalibrated:
            predicted = self._predicted(self.estimator_, rows)
            probabilities = np.full((len(new.X), len(classes)), np.nan)
            notes = [describe_flagged(self._positive, predicted) + "."]
            notes.append(Notice("The probability is left empty. ", self._uncalibrated))
        else:
            probabilities = self._by_class(self._whole.predict_proba(rows))
            predicted, notes = self._decided(rows, probabilities)
            notes.append(
                Detail(f"The probability is that of {whose}, calibrated on held-out rows.")
            )
        notes.append(
            Detail(f"The score is a margin or log odds for {whose}: it only ranks the rows.")
        )

        shown = np.full(len(new.X), self._positive, dtype=object) if of_positive else predicted
        cells = np.arange(len(new.X)), pd.Index(classes).get_indexer(shown)
        # The score is the one that a comparison with these settings ranks by.
        scorer = self._whole if self._uncalibrated else ranker(self._whole, settings.calibrates)
        added: dict[str, Any] = {"prediction": predicted, "score": np.nan}
        if has_scores(scorer):
            added["score"] = self._by_class(class_scores(scorer, as_input(scorer, rows)))[cells]
        if hasattr(self._detector, "membership"):
            notes.append(Detail("The region is “overlap” inside two or more classes' boundaries."))
            added["region"] = REGION_NAMES[regions_of(rows.ask(self._detector, "membership"))]
        added["probability"] = probabilities[cells]
        if len(classes) > 2:
            added |= {
                f"probability of {c}": p for c, p in zip(classes, probabilities.T, strict=True)
            }
        table = append_columns(new.original, pd.DataFrame(added))
        return Predictions(
            table, len(added), tuple(dict.fromkeys([*notes, *self.notes_])), self._chosen
        )

    def _decided(self, rows: Rows, probabilities: Floats) -> tuple[Labels, list[str]]:
        """The predictions, the rule behind them, and what that rule did on held-out rows."""
        whole, positive = copy(self._whole), self._positive
        if self.settings.sets_threshold:
            out_of = len(probabilities if self.budget_counts_new_rows else self._training.y)
            whole.budget = self.settings.budget_share(out_of)
            # Held-out rows get the same share: a cut-off from a small file would be noise on them.
            held_out = whole.set_threshold().held_out_
            predicted = self._predicted(whole.set_threshold(rows), rows)
            chance = probabilities[:, self.classes_.tolist().index(positive)]
            rule = describe_rule(self.settings, positive, predicted, chance, out_of)
        else:
            held_out, predicted = whole.held_out_, self._predicted(self.estimator_, rows)
            rule = (
                f"{describe_flagged(positive, predicted)}, by the method's own rule. To decide by "
                "probability, give the cost of a miss or the rows to review."
            )
        columns = "true", "predicted" if self.settings.sets_threshold else "own"
        truth, answers = (self._named(held_out[column]) for column in columns)
        expected = describe_expected(positive, truth, answers)
        if self.method.params or self.method.tuned_on:
            expected += " That is optimistic if those rows also chose the tuned setting."
        return predicted, [rule, expected]

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        X = X.X if isinstance(X, Dataset) else X
        if hasattr(self, "feature_names_in_"):
            X = self._as_fitted(X)
        return Rows(
            X if self.preprocessor_ is None else self.preprocessor_.transform(X), shared=True
        )

    def _as_fitted(self, X: Any) -> Any:
        """The columns of the DataFrame that the method was fitted on, in their order."""
        used, first = self._training.X.columns, self._first_row
        if not isinstance(X, pd.DataFrame):
            if np.shape(X)[1:] != (self.n_features_in_,) or len(used) == self.n_features_in_:
                return X
            X = as_frame(X).set_axis(self.feature_names_in_, axis="columns")
        if absent := [name for name in used if name not in X]:
            raise InputError(f"X lacks columns that the model uses: {quoted(map(str, absent))}.")
        if len(used) == first.shape[1]:
            return X[used]
        constants = first.drop(columns=used).iloc[[0] * len(X)].set_axis(X.index)
        return pd.concat([X[used], constants], axis="columns")[first.columns]

    def _predicted(self, model: Any, rows: Rows) -> Labels:
        return self._named(model.predict(as_input(model, rows)))

    def _named(self, labels: Any) -> Labels:
        """The data's own classes, from those that a user's estimator was given in their place."""
        return self.classes_[self._labels.get_indexer(np.ravel(labels))]

    def _by_class(self, table: Floats) -> Floats:
        return table[:, pd.Index(self._whole.classes_).get_indexer(self._labels)]


def fit_model(
    method: Any,
    X: Any,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    positive: Any = None,
    preprocess: bool = True,
    random_state: Any = 0,
    **settings: Any,
) -> TableClassifier:
    """Fit a method on all rows, as ``overlapcore predict`` does.

    Parameters
    ----------
    method : str, pair or classifier
        One method, in any form that `compare` takes. The command's default is ``"reference"``.
    X, y, groups, positive, preprocess, random_state
        As for `compare`.
    **settings
        As for `compare`, such as `cost`, `budget`, `nu` or `C`.

    Returns
    -------
    TableClassifier
        A scikit-learn classifier that includes its preprocessing, and can be pickled. Its
        ``predict_table`` reads a file of new rows as the training table was read.

    See Also
    --------
    tune : Chooses the setting first. Its result's ``fit`` returns the same kind of model.

    Examples
    --------
    >>> from overlapcore import fit_model, load_dataset
    >>> data = load_dataset("haberman")
    >>> model = fit_model("logistic", data, cost=3)
    >>> list(model.predict_table(data.X.head(3)))[-4:]
    ['prediction', 'score', 'region', 'probability']
    """
    data = Dataset.from_arrays(X, y, groups, positive)
    checked, (contender, *_), _ = checked_arguments(
        one_method(method), None, None, preprocess, random_state, settings
    )
    model = TableClassifier(contender, checked, data.source.options.positive).fit(data)
    warn_of_columns_left_out(model.notes_)
    return model


def predict(
    spec: ExperimentSpec, training: Dataset, new: NewRows, *, budget_counts_new_rows: bool = False
) -> Predictions:
    """Fit the spec's first method and learner, and predict `new`.

    A budget that is a count is out of the training table's rows, as in a comparison, and `new` gets
    the same share of its own, unless `budget_counts_new_rows`.
    """
    model = TableClassifier(spec.contenders[0], spec, budget_counts_new_rows=budget_counts_new_rows)
    return model.fit(training).predictions(new)
