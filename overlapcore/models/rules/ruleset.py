"""RIPPER's search for the rules that tell one class from the rest (Cohen 1995)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log2
from typing import Literal, NamedTuple

import numpy as np

from overlapcore.arrays import Floats, Mask
from overlapcore.models.rules.cuts import TOLERANCE, SortedRows, first_largest

_PRUNING_SHARE = 1 / 3
_SURPLUS_BITS = 64
"""Rules are added until the description is this much longer than the shortest so far."""
_LEAST_COVERED = 2
"""A rule must still cover this many rows of the class after a condition is added."""

_REDUNDANCY = 0.5
"""Features tend to be redundant, so a rule is charged half its nominal length."""


class Condition(NamedTuple):
    """A test of one feature against a threshold half-way between two training values."""

    feature: int
    sign: Literal["<=", ">"]
    threshold: float

    def holds(self, X: Floats) -> Mask:
        values = X[:, self.feature]
        return values <= self.threshold if self.sign == "<=" else values > self.threshold


Conditions = tuple[Condition, ...]


def all_hold(conditions: Conditions, X: Floats) -> Mask:
    covered = np.ones(len(X), dtype=bool)
    for condition in conditions:
        covered &= condition.holds(X)
    return covered


@dataclass(frozen=True)
class _Candidate:
    """A rule with the rows it covers and the bits it costs, each worked out once."""

    conditions: Conditions
    covers: Mask
    bits: float


class RuleSetSearch:
    """Finds rules that cover the `positive` rows and leave the others."""

    def __init__(
        self, X: Floats, positive: Mask, weights: Floats, random: np.random.RandomState
    ) -> None:
        self._X = np.asfortranarray(X)
        self._positive = positive
        self._codes = positive.astype(np.intp)
        self._weights = weights
        self._by_class = np.array([weights * ~positive, weights * positive])
        self._negatives, self._positives = self._by_class.sum(axis=1).tolist()
        self._random = random
        self._sorted = SortedRows.of(X)
        distinct_values = np.count_nonzero(np.diff(self._sorted.values)) + X.shape[1]
        self._possible_conditions = 2 * int(distinct_values)

    def run(self, optimisations: int) -> list[Conditions]:
        rules = self._simplify(self._cover([]))
        for _ in range(optimisations):
            rules = self._simplify(self._cover(self._optimise(rules)))
        return [rule.conditions for rule in rules]

    def _cover(self, rules: list[_Candidate]) -> list[_Candidate]:
        """Add rules for the positive rows still uncovered, until a stopping criterion is met."""
        rules = list(rules)
        shortest = self._length(rules)
        left = ~self._covered(rules)
        while (left & self._positive).any():
            growing, pruning = self._split(left)
            conditions = self._prune_alone(self._grow((), growing), pruning)
            if not conditions:
                break
            rule = self._candidate(conditions)
            wrong, right = self._tally(rule.covers & left)
            length = self._length([*rules, rule])
            if length > shortest + _SURPLUS_BITS or wrong >= right:
                break
            rules.append(rule)
            shortest = min(shortest, length)
            left &= ~rule.covers
        return rules

    def _optimise(self, rules: list[_Candidate]) -> list[_Candidate]:
        """Let each rule compete with a replacement grown afresh and a revision grown from it."""
        rules = list(rules)
        for index, rule in enumerate(rules):
            before, after = rules[:index], rules[index + 1 :]
            growing, pruning = self._split(~self._covered(before))
            pruning &= ~self._covered(after)  # no variant changes the answer for those rows
            variants = [rule]
            for start in ((), rule.conditions):
                conditions = self._prune_in_set(self._grow(start, growing), pruning)
                if conditions and all(conditions != known.conditions for known in variants):
                    variants.append(self._candidate(conditions))
            lengths = [self._length(self._simplify([*before, one, *after])) for one in variants]
            rules[index] = variants[first_largest(-np.array(lengths))]
        return rules

    def _simplify(self, rules: list[_Candidate]) -> list[_Candidate]:
        """From the last rule to the first, delete each that lengthens the description."""
        times_covered = np.zeros(len(self._X), dtype=np.int32)
        for rule in rules:
            times_covered += rule.covers
        exceptions = self._exception_bits(times_covered > 0)
        kept = []
        for rule in reversed(rules):
            without = self._exception_bits(times_covered > rule.covers)
            if without < exceptions + rule.bits:
                times_covered -= rule.covers
                exceptions = without
            else:
                kept.append(rule)
        return kept[::-1]

    def _split(self, rows: Mask) -> tuple[Mask, Mask]:
        """A random two thirds of each class to grow a rule on, and the rest to prune it on."""
        pruning = np.zeros_like(rows)
        for side in (self._positive, ~self._positive):
            members = self._random.permutation(np.flatnonzero(rows & side))
            pruning[members[: int(len(members) * _PRUNING_SHARE)]] = True
        return rows & ~pruning, pruning

    def _grow(self, conditions: Conditions, growing: Mask) -> Conditions:
        """Add the condition of highest FOIL gain until no negative row is covered."""
        covered = growing & all_hold(conditions, self._X)
        here = self._sorted
        while min(self._tally(covered)) > 0:
            here = here.where(covered)
            condition = self._best_condition(here)
            if condition is None:
                break
            conditions += (condition,)
            covered &= condition.holds(self._X)
        return conditions

    def _best_condition(self, here: SortedRows) -> Condition | None:
        cuts = here.cuts(self._codes, self._weights, 2)
        wrong, right = np.concatenate([cuts.below, cuts.total[:, None] - cuts.below], axis=1)
        allowed = np.flatnonzero(right >= _LEAST_COVERED - TOLERANCE)
        if not len(allowed):
            return None
        wrong, right = wrong.take(allowed), right.take(allowed)
        gain = right * (
            np.log2(right / (right + wrong)) - np.log2(cuts.total[1] / cuts.total.sum())
        )
        best = first_largest(gain)
        if gain[best] <= TOLERANCE:
            return None
        above, cut = divmod(int(allowed[best]), len(cuts.feature))
        feature = int(cuts.feature[cut])
        return Condition(feature, ">" if above else "<=", here.middle(feature, cuts.position[cut]))

    def _prune_alone(self, conditions: Conditions, pruning: Mask) -> Conditions:
        """The prefix of the conditions with the best (p − n)/(p + n) on the pruning rows."""
        if not conditions or not (pruning & self._positive).any():
            return conditions
        wrong, right = self._tally_prefixes(conditions, pruning)
        worth = (right - wrong) / np.maximum(right + wrong, TOLERANCE)
        return conditions[: first_largest(worth) + 1]

    def _prune_in_set(self, conditions: Conditions, pruning: Mask) -> Conditions:
        """The prefix of the conditions that gives the rule set the fewest pruning errors."""
        if not conditions:
            return conditions
        wrong, right = self._tally_prefixes(conditions, pruning)
        return conditions[: first_largest(right - wrong) + 1]

    def _tally_prefixes(self, conditions: Conditions, rows: Mask) -> Floats:
        """The negative and the positive weight covered by the first 1, 2, … conditions."""
        covered = np.logical_and.accumulate([one.holds(self._X) & rows for one in conditions])
        return self._by_class @ covered.T

    def _tally(self, rows: Mask) -> list[float]:
        """The negative and the positive weight among these rows."""
        return (self._by_class @ rows).tolist()

    def _candidate(self, conditions: Conditions) -> _Candidate:
        bits = rule_bits(len(conditions), self._possible_conditions)
        return _Candidate(conditions, all_hold(conditions, self._X), bits)

    def _covered(self, rules: Sequence[_Candidate]) -> Mask:
        covered = np.zeros(len(self._X), dtype=bool)
        for rule in rules:
            covered |= rule.covers
        return covered

    def _length(self, rules: Sequence[_Candidate]) -> float:
        return sum(rule.bits for rule in rules) + self._exception_bits(self._covered(rules))

    def _exception_bits(self, covered: Mask) -> float:
        wrong, right = self._tally(covered)
        missed = self._positives - right
        return exception_bits(wrong + right, self._negatives - wrong + missed, wrong, missed)


def subset_bits(size: float, chosen: float, expected_share: float) -> float:
    """The description length of a subset of `chosen` out of `size`, given its expected share."""
    share = min(max(expected_share, 1e-12), 1 - 1e-12)
    return -chosen * log2(share) - (size - chosen) * log2(1 - share)


def rule_bits(conditions: int, possible_conditions: int) -> float:
    """The description length of a rule: how many conditions it has, and which."""
    which = subset_bits(possible_conditions, conditions, conditions / possible_conditions)
    return _REDUNDANCY * (log2(conditions) + which)


def exception_bits(
    covered: float, uncovered: float, false_positives: float, false_negatives: float
) -> float:
    """The description length of the errors, expecting half of them on the larger side."""
    larger, smaller = (covered, false_positives), (uncovered, false_negatives)
    if covered < uncovered:
        larger, smaller = smaller, larger
    errors = false_positives + false_negatives
    bits = log2(covered + uncovered + 1) + subset_bits(*larger, errors / (2 * larger[0]))
    return bits + (subset_bits(*smaller, smaller[1] / smaller[0]) if smaller[0] > 0 else 0)
