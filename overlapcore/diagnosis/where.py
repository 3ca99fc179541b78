"""Where the classes mix, in the table's own terms: rules, columns and suspect rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from overlapcore.arrays import Floats, Mask
from overlapcore.data.dataset import Dataset
from overlapcore.data.preprocess import array_preprocessor
from overlapcore.data.splitting import cut_folds
from overlapcore.diagnosis.error_split import OVERLAPPING_FROM, least_error_among
from overlapcore.diagnosis.held_out import HeldOut, class_means, sample_keeping_small_classes
from overlapcore.models.relevance import column_relevance
from overlapcore.text import percent

MISLABELLED, MIXED = "looks mislabelled", "mixed"
SUSPECT_COLUMNS = ["row", "label", "likelier label", "probability of label", "finding"]

_MOST_RULES = 6
_LEVELS_TRIED = 20
_LEEWAY = 0.005
# One class dominates at these odds, if they hold at equal class sizes too.
_CLEAR_ODDS = 4
# The share of tables in which one test may name a column, or a label, by chance.
_BY_CHANCE = 0.01


@dataclass(frozen=True)
class Rule:
    """A part of the table, and the held-out rows in it.

    Attributes
    ----------
    text : str
        The conditions, in the table's own columns and units.
    counts : dict of class to int
        Its held-out rows, the commonest class first.
    mostly : str or None
        The class that has it nearly to itself. None where classes mix.
    overlap : bool
        Whether they mix, and the reference model clearly cannot tell them apart there either.
    held_out : int
        The rows on which all the rules were counted.
    fewest_rows : int
        Its own rows or, if they are fewer, the table's rows of a category that it excludes.
    """

    text: str
    counts: dict[str, int]
    mostly: str | None
    overlap: bool
    held_out: int
    fewest_rows: int = 0

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def finding(self) -> str:
        if self.mostly is not None:
            return f"mostly “{self.mostly}”"
        if not self.overlap:
            return "mixed, with no clear remaining error"
        most = max(self.counts.values())
        lopsided = most >= _CLEAR_ODDS * (self.rows - most)
        return "mixed at equal class sizes" if lopsided else "mixed"

    @property
    def mix(self) -> str:
        """The three commonest classes' shares."""
        present = [(name, count) for name, count in self.counts.items() if count]
        shown = [f"{percent(count / self.rows)} “{name}”" for name, count in present[:3]]
        return ", ".join([*shown, "…"] if len(present) > 3 else shown)


@dataclass(frozen=True)
class _Condition:
    """What a rule asks of one column: a range of numbers, or one level, or none of some levels."""

    low: float = -np.inf
    high: float = np.inf
    level: str | None = None
    other_than: tuple[str, ...] = ()
    missing: bool = True

    def holds(self, cells: pd.Series) -> pd.Series:
        if self.level is not None:
            return cells == self.level
        if self.low == np.inf:
            return cells.isna()
        if pd.api.types.is_numeric_dtype(cells):
            met = cells.between(self.low, self.high, inclusive="right")
        else:
            met = ~cells.isin(self.other_than)
        return met.where(cells.notna(), self.missing)

    def text(self, cells: pd.Series) -> str:
        name = f"column {cells.name}" if str(cells.name).isdecimal() else cells.name
        met = cells[self.holds(cells)]
        low, high, values = _written(self.low), _written(self.high), met.dropna().unique()
        if len(values) <= 1:
            text = f"{name} is {_written(values[0]) if len(values) else 'missing'}"
        elif self.other_than:
            text = f"{name} is {'neither' if self.other_than[1:] else 'not'} "
            text += " nor ".join(self.other_than)
        elif self.low > -np.inf:
            text = f"{name} > {low}" if self.high == np.inf else f"{low} < {name} ≤ {high}"
        else:
            text = f"{name} is not missing" if self.high == np.inf else f"{name} ≤ {high}"
        return f"{text} (or missing)" if len(values) and met.hasnans else text


def find_rules(held: HeldOut, seed: int) -> tuple[Rule, ...]:
    """The leaves of a small tree grown on some rows and counted on the others, most mixed first."""
    data = held.table
    splits = cut_folds(data.labels, data.split_keys, 2, seed)
    if not splits:
        return ()
    grown, counted = map(data.take, splits[-1])
    sizes, ranked = counted.y.value_counts(), []
    for conditions in _leaves(sample_keeping_small_classes(grown, seed), seed):
        inside = _meeting(conditions, counted)
        if not conditions or not inside.any():
            continue
        counts = counted.y[inside].value_counts().reindex(sizes.index, fill_value=0)
        shares, top = counts / sizes, counts.idxmax()
        clear = all(each[top] >= _CLEAR_ODDS * each.drop(top).sum() for each in (counts, shares))
        # A small tree leaves classes together that a better model can part.
        error = least_error_among(held, _meeting(conditions, held.tested))
        excluded = [
            (data.X[name] == level).sum()
            for name, each in conditions.items()
            for level in each.other_than
        ]
        rule = Rule(
            " and ".join(each.text(data.X[name]) for name, each in conditions.items()),
            counts.sort_values(ascending=False, kind="stable").to_dict(),
            top if clear else None,
            not clear and error >= OVERLAPPING_FROM,
            len(counted.y),
            int(min([inside.sum(), *excluded])),
        )
        ranked.append((not rule.overlap, clear, shares.max() - shares.sum(), rule))
    return tuple(rule for *_, rule in sorted(ranked, key=lambda each: each[:-1]))


def _meeting(conditions: dict[str, _Condition], data: Dataset) -> Mask:
    return np.all([each.holds(data.X[name]) for name, each in conditions.items()], axis=0)


def _leaves(data: Dataset, seed: int) -> Iterator[dict[str, _Condition]]:
    # Ranks, because the tree's 32-bit floats would merge close values.
    inputs: list[tuple[str, str | None, Any]] = []
    for name in data.X:
        cells = data.X[name]
        if pd.api.types.is_numeric_dtype(cells):
            inputs.append((name, None, cells.rank()))
        else:
            levels = cells.value_counts().index[:_LEVELS_TRIED]
            inputs += [(name, level, cells == level) for level in levels]
            inputs.append((name, None, np.where(cells.isna(), np.nan, 0)))
    X = np.column_stack([values for *_, values in inputs]).astype(float)
    model = DecisionTreeClassifier(
        max_depth=3,
        max_leaf_nodes=_MOST_RULES,
        min_samples_leaf=3,
        min_weight_fraction_leaf=0.1 / len(data.classes),
        min_impurity_decrease=max(0.005, 2 / len(X)),
        class_weight="balanced",
        random_state=seed,
    )
    tree, reached = model.fit(X, data.labels).tree_, model.decision_path(X).toarray() > 0

    def descend(node: int, conditions: dict[str, _Condition]) -> Iterator[dict[str, _Condition]]:
        left, right = tree.children_left[node], tree.children_right[node]
        if left < 0:
            yield conditions
            return
        name, level, _ = inputs[tree.feature[node]]
        so_far = conditions.get(name, _Condition())
        if level is not None:
            sides = replace(so_far, other_than=(*so_far.other_than, level)), _Condition(level=level)
        else:
            below, above = (data.X[name][reached[:, each]].dropna() for each in (left, right))
            limit = _round_threshold(below, above) if len(above) else np.inf
            gaps_left = bool(tree.missing_go_to_left[node])
            sides = (
                replace(so_far, high=min(limit, so_far.high), missing=so_far.missing and gaps_left),
                replace(so_far, low=limit, missing=so_far.missing and not gaps_left),
            )
        for child, side in zip((left, right), sides, strict=True):
            yield from descend(child, conditions | {name: side})

    return descend(0, {})


def _round_threshold(below: pd.Series, above: pd.Series) -> float:
    """A number of few digits that parts the two, but for a few rows if they are many."""
    low, high = below.quantile(1 - _LEEWAY, "higher"), above.quantile(_LEEWAY, "lower")
    near = (float(f"{x:.{digits}g}") for digits in range(1, 18) for x in ((low + high) / 2, low))
    threshold = next(x for x in near if low <= x < high)
    return threshold // 1 if (pd.concat([below, above]) % 1 == 0).all() else threshold


def _written(value: float | str) -> str:
    return value if isinstance(value, str) else np.format_float_positional(value, trim="-")


def separating_columns(held: HeldOut) -> tuple[str, ...]:
    """The columns with significant evidence about the class, alone or with others; best first."""
    data, codes = held.tested, held.codes
    preprocessor = array_preprocessor()
    X = preprocessor.fit_transform(data.X, codes, data.split_keys)
    sources = preprocessor.source_columns()
    # The test takes rows as independent. So it gets only as many as they are worth, across groups.
    groups = np.arange(len(X)) if data.groups is None else data.groups
    order = np.argsort(pd.Series(codes).groupby([codes, groups]).cumcount(), kind="stable")
    places = pd.Series(codes[order]).groupby(codes[order]).cumcount().to_numpy()
    rows = np.asarray(order)[places < held.independent_rows()[codes[order]]]
    evidence = pd.Series(column_relevance(X[rows], codes[rows], _BY_CHANCE), sources)
    evidence = evidence.groupby(level=0, sort=False).max().sort_values(ascending=False)
    return tuple(evidence.index[evidence > 0])


def rank_suspects(held: HeldOut, plain_will_do: bool) -> pd.DataFrame:
    """The rows for which another class is likelier than their label, the most suspect first.

    A row is deep if it lies where the other class's rows typically do, and that class is clearly
    likelier. That must hold at equal class sizes too, or every rare row would be suspect. Overlap
    has deep rows as well, and so has a rare outcome, but both have more shallow ones. So a deep row
    looks mislabelled only if the classes otherwise lie apart, or if its label is too unlikely to
    turn up anywhere in a table of this size.
    """
    codes, classes = held.codes, np.array(held.table.classes, dtype=object)
    rows, balanced = np.arange(len(codes)), held.reference

    def outweighed(balanced: Floats) -> Mask:
        true = held.at_true_shares(balanced)
        both = np.array([true, balanced])
        return (both[:, rows, true.argmax(axis=1)] >= _CLEAR_ODDS * both[:, rows, codes]).min(0)

    if plain_will_do:
        balanced = held.second_opinion(outweighed(balanced))
    probabilities = held.at_true_shares(balanced)
    own, likeliest = probabilities[rows, codes], probabilities.argmax(axis=1)
    typical = probabilities.max(axis=1) >= class_means(own, codes)[likeliest]
    deep, suspect = typical & outweighed(balanced), likeliest != codes
    shallow = suspect & ~deep
    apart = shallow.sum() < min(deep.sum(), OVERLAPPING_FROM * len(rows))
    rising = np.sort(probabilities, axis=None)
    expected = rising.cumsum()[np.searchsorted(rising, own, side="right") - 1]
    mislabelled = deep & (apart | (expected < _BY_CHANCE))
    findings = np.where(mislabelled, MISLABELLED, MIXED)
    columns = held.tested.y.index + 1, classes[codes], classes[likeliest], own, findings
    table = pd.DataFrame(dict(zip(SUSPECT_COLUMNS, columns, strict=True)))
    order = np.lexsort((own, ~deep))
    return table.iloc[order[suspect[order]]].reset_index(drop=True)
