"""Each row's class probabilities from models that saw neither it nor a related row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from overlapcore.arrays import Floats, Indices, Mask
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import array_preprocessor, preprocess_split
from overlapcore.data.splitting import RowSplit, capped_sample, cut_folds, groups_by_class
from overlapcore.models.reference import ReferenceClassifier
from overlapcore.text import quoted

FEWEST_ROWS = 10
"""A smaller class is left out: its error rate would say next to nothing."""
MOST_ROWS = 6_000
_FOLDS = 5
# Not 0, so that every class stays among the training rows.
_DOUBTED_WEIGHT = 0.01


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The tested rows, and two models' probabilities for them as if all classes were equally large.

    `table` is all the rows of the classes that are large enough. `splits` divide its `sample`, and
    `rows` are the positions there of the rows that they test. `plain_answers` are the classes that
    logistic regression predicts as it is.
    """

    table: Dataset
    sample: Dataset
    splits: list[RowSplit]
    rows: Indices
    plain_answers: Indices
    plain: Floats
    reference: Floats

    @cached_property
    def tested(self) -> Dataset:
        return self.sample.take(self.rows)

    @property
    def codes(self) -> Indices:
        return class_codes(self.tested)

    def second_opinion(self, doubted: Mask) -> Floats:
        """The reference model averaged with a logistic regression that ignores these labels."""
        trust = np.ones(len(self.sample.y))
        trust[self.rows[doubted]] = _DOUBTED_WEIGHT
        plain = _plain(self.table, self.sample, self.splits, trust)[1][self.rows]
        return _normalised(np.sqrt(plain * self.reference))

    def at_true_shares(self, balanced: Floats) -> Floats:
        """The probabilities for the class sizes of the whole table."""
        return _normalised(balanced * list(self.table.counts.values()))

    def independent_rows(self) -> Floats:
        """How many independent rows each class is worth, given that a group's rows fare alike."""
        codes, groups = self.codes, self.tested.groups
        worth = np.bincount(codes).astype(float)
        for code in range(len(worth)) if groups is not None else ():
            own = self.reference[codes == code, code]
            deviations = pd.Series(own - own.mean())
            sums = deviations.groupby(np.asarray(groups)[codes == code]).sum()
            if len(sums) == 1:
                worth[code] = 1
            elif between := (sums @ sums) * len(sums) / (len(sums) - 1):
                worth[code] *= min(1, deviations @ deviations / between)
        return worth


def cross_validate(data: Dataset, seed: int) -> tuple[HeldOut | None, list[str]]:
    """Cross-validate logistic regression and the reference model. Also returns notes.

    The result is None if fewer than two classes can be trained on and tested.
    """
    sizes, codes = np.array(list(data.counts.values())), class_codes(data)
    judged = (sizes >= FEWEST_ROWS) & (groups_by_class(codes, data.groups) >= 2)
    if judged.sum() < 2:
        return None, []
    table, notes = data, []
    if not judged.all():
        table = data.take(np.flatnonzero(judged[codes]))
        small = np.array(data.classes)[~judged].tolist()
        notes.append(
            f"The errors, rules and suspects leave out {quoted(small)}: "
            f"a class needs {FEWEST_ROWS} rows, in more than one group."
        )
    sample = sample_keeping_small_classes(table, seed)
    codes = class_codes(sample)
    splits = cut_folds(codes, sample.split_keys, _FOLDS, seed, every_class=True)
    tested = np.sort(np.concatenate([codes[:0], *(test for _, test in splits)]))
    if len(np.unique(codes[tested])) < judged.sum():
        return None, ["The groups or times allow no folds that train on and test every class."]
    if len(codes) < len(table.y):
        notes.append(
            f"The errors and suspects come from a sample of {len(codes):,} rows, with "
            f"{np.bincount(codes).min():,} of the smallest class's {sizes[judged].min():,}. Rates "
            "are corrected to the whole table's class sizes. More rows may lower the errors."
        )
    if untested := len(codes) - len(tested):
        why = "" if sample.times is None else ": a model needs earlier rows to train on"
        notes.append(
            f"{untested:,} of {len(codes):,} rows were not tested{why}. The errors and the "
            f"suspects cover only the other {len(tested):,}."
        )
    (answers, plain), reference = _plain(table, sample, splits), _reference(sample, splits, seed)
    held = HeldOut(table, sample, splits, tested, answers[tested], plain[tested], reference[tested])
    return held, notes


def class_codes(data: Dataset) -> Indices:
    return np.searchsorted(data.classes, data.labels)


def class_means(values: np.ndarray, codes: Indices) -> Floats:
    return np.bincount(codes, values) / np.bincount(codes)


def sample_keeping_small_classes(data: Dataset, seed: int) -> Dataset:
    """At most about `MOST_ROWS` rows. Only the largest classes are undersampled, to one size."""
    return data.take(capped_sample(data.labels, MOST_ROWS, seed, at_least=FEWEST_ROWS))


def _plain(
    table: Dataset, sample: Dataset, splits: list[RowSplit], trust: Floats | float = 1.0
) -> tuple[Indices, Floats]:
    codes, sizes = class_codes(sample), np.array(list(table.counts.values()))
    # The weights undo the sampling, so that the learner meets the table's own imbalance.
    weights = trust * (sizes / np.bincount(codes))[codes]
    answers, balanced = np.full(len(codes), -1), np.full((len(codes), len(sizes)), np.nan)
    for train, test in splits:
        known, unseen = preprocess_split(sample.take(train), sample.X.iloc[test])
        model = LogisticRegression(max_iter=1000).fit(known, codes[train], weights[train])
        balanced[test] = model.predict_proba(unseen) / np.bincount(codes[train], weights[train])
        answers[test] = model.predict(unseen)
    return answers, _normalised(balanced)


def _reference(data: Dataset, splits: list[RowSplit], seed: int) -> Floats:
    codes, preprocessor = class_codes(data), array_preprocessor()
    X = preprocessor.fit_transform(data.X, codes)
    if not preprocessor.target_encoded_:
        model = ReferenceClassifier(cv=splits, random_state=seed).fit(X, codes)
        tested = np.concatenate([test for _, test in splits])
        return _normalised(model.oof_probabilities_ / np.bincount(codes[tested]))
    # A target-encoded column was made from the labels, so each fold needs its own, and a whole fit.
    balanced = np.full((len(codes), len(data.classes)), np.nan)
    for train, test in splits:
        training, model = data.take(train), ReferenceClassifier(cv=3, random_state=seed)
        known, unseen = preprocess_split(training, data.X.iloc[test])
        model.fit(known, codes[train], training.split_keys)
        balanced[test] = model.predict_proba(unseen) / np.bincount(codes[train])
    return _normalised(balanced)


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)
