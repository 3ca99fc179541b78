"""Growing and pruning a C4.5 tree (Quinlan 1993; the correction for thresholds, Quinlan 1996).

Nodes refer to their children by index in one list, and nothing recurses, so depth is unlimited.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from overlapcore.arrays import Floats, Indices
from overlapcore.models.rules.cuts import TOLERANCE, SortedRows, first_largest

_LARGEST_MINIMUM_SIDE = 25
_PRUNING_SLACK = 0.1
"""A simpler tree is preferred unless it is expected to make this many more errors."""


@dataclass
class Node:
    """A leaf, or a test that sends ``x[feature] <= threshold`` to the first child."""

    counts: Floats
    feature: int = -1
    threshold: float = np.nan
    children: tuple[int, ...] = ()


Tree = list[Node]


def route(tree: Tree, X: Floats, rows: Indices, start: int = 0) -> Iterator[tuple[Node, Indices]]:
    """Each leaf that some of the rows reach, with those rows."""
    pending = [(start, rows)]
    while pending:
        index, rows = pending.pop()
        node = tree[index]
        if not node.children:
            yield node, rows
            continue
        parts = zip(node.children, _divide(node, X, rows), strict=True)
        pending.extend(part for part in parts if len(part[1]))


def _divide(node: Node, X: Floats, rows: Indices) -> tuple[Indices, Indices]:
    low = X[rows, node.feature] <= node.threshold
    return rows[low], rows[~low]


def pessimistic_errors(counts: Floats, confidence: float) -> float:
    """A leaf's rows times the upper binomial confidence limit of its error rate."""
    weights = counts.tolist()
    rows, right = sum(weights), max(weights)
    return rows * float(betaincinv(rows - right + 1, right, 1 - confidence))


def _x_log_x(x: Floats) -> Floats:
    return x * np.log2(np.maximum(x, 1e-300))


def _bits(counts: Floats) -> Floats:
    """Entropy times the number of rows, for counts with the classes on the first axis."""
    return _x_log_x(counts.sum(axis=0)) - _x_log_x(counts).sum(axis=0)


@dataclass(frozen=True)
class TreeBuilder:
    """Grows and prunes one tree, from the training rows and the settings."""

    X: Floats
    codes: Indices
    weights: Floats
    n_classes: int
    min_samples_leaf: float
    confidence: float

    def build(self) -> Tree:
        tree = self._grow()
        _collapse(tree)
        self._prune(tree)
        return _reachable(tree)

    def _count(self, rows: Indices) -> Floats:
        counts = np.bincount(self.codes[rows], self.weights[rows], self.n_classes)
        return np.asarray(counts, dtype=float)

    def _grow(self) -> Tree:
        everything = SortedRows.of(self.X)
        tree = [Node(self._count(everything.rows[0]))]
        pending = [(tree[0], everything)]
        in_child = np.zeros(len(self.X), dtype=bool)
        while pending:
            node, here = pending.pop()
            test = self._choose_test(here)
            if test is None:
                continue
            node.feature, position = test
            # C4.5's thresholds are training values: the largest that is not above the middle.
            values = everything.values[node.feature]
            node.threshold = float(values[values.searchsorted(here.middle(*test), "right") - 1])
            node.children = (len(tree), len(tree) + 1)
            ordered = here.rows[node.feature]
            for rows in (ordered[: position + 1], ordered[position + 1 :]):
                child = Node(self._count(rows))
                tree.append(child)
                if np.count_nonzero(child.counts) > 1:
                    in_child[rows] = True
                    pending.append((child, here.where(in_child)))
                    in_child[rows] = False
        return tree

    def _choose_test(self, here: SortedRows) -> tuple[int, int] | None:
        """The best cut's feature and position, or None if no gain exceeds its penalty.

        Each feature's candidate is its cut of highest gain. Of the candidates with at least
        average gain, the one with the highest gain ratio wins.
        """
        cuts = here.cuts(self.codes, self.weights, self.n_classes)
        size, size_below = cuts.total.sum(), cuts.below.sum(axis=0)
        least = max(self.min_samples_leaf, min(0.1 * size / self.n_classes, _LARGEST_MINIMUM_SIDE))
        allowed = np.flatnonzero(np.minimum(size_below, size - size_below) >= least - TOLERANCE)
        if not len(allowed):
            return None
        feature, below = cuts.feature.take(allowed), cuts.below.take(allowed, axis=1)
        gain = _bits(cuts.total) - _bits(below) - _bits(cuts.total[:, None] - below)

        choices = np.bincount(feature)
        choices = choices[choices > 0]
        starts = choices.cumsum() - choices
        best_gain = np.maximum.reduceat(gain, starts)
        corrected = best_gain - np.log2(choices)
        useful = corrected > TOLERANCE
        if not useful.any():
            return None

        ties = np.flatnonzero(gain >= best_gain.repeat(choices) - TOLERANCE)
        candidates = allowed[ties[ties.searchsorted(starts)]]
        split_bits = _bits(np.array([size_below[candidates], size - size_below[candidates]]))
        eligible = useful & (corrected >= corrected[useful].mean() - TOLERANCE)
        winner = candidates[first_largest(np.where(eligible, corrected / split_bits, -1))]
        return int(cuts.feature[winner]), int(cuts.position[winner])

    def _prune(self, tree: Tree) -> None:
        """From the leaves up, keep a subtree, or replace it by a leaf or by its larger branch."""
        expected: dict[int, float] = {}
        pending: list[tuple[int, Indices, tuple[Indices, ...]]] = [(0, np.arange(len(self.X)), ())]
        while pending:
            index, rows, parts = pending.pop()
            node = tree[index]
            if not parts:
                node.counts = self._count(rows)
                expected[index] = pessimistic_errors(node.counts, self.confidence)
                if node.children:
                    parts = _divide(node, self.X, rows)
                    pending.append((index, rows, parts))
                    pending += zip(node.children, parts, [(), ()], strict=True)
                continue

            low, high = node.children
            side = int(tree[high].counts.sum() > tree[low].counts.sum())
            branch = node.children[side]
            as_branch = expected[branch] + self._added_errors(tree, branch, parts[1 - side])
            as_subtree = expected[low] + expected[high]
            if expected[index] <= min(as_subtree, as_branch) + _PRUNING_SLACK:
                tree[index] = Node(node.counts)
            elif as_branch <= as_subtree + _PRUNING_SLACK:
                tree[index] = tree[branch]
                pending.append((index, rows, ()))  # it has new rows, so it is pruned again
            else:
                expected[index] = as_subtree

    def _added_errors(self, tree: Tree, branch: int, rows: Indices) -> float:
        """How many more errors a branch is expected to make if it takes these rows too."""
        return sum(
            pessimistic_errors(leaf.counts + self._count(leaf_rows), self.confidence)
            - pessimistic_errors(leaf.counts, self.confidence)
            for leaf, leaf_rows in route(tree, self.X, rows, branch)
        )


def _collapse(tree: Tree) -> None:
    """Undo every subtree that gets no more training rows right than a leaf would."""
    right = [node.counts.max() for node in tree]
    for index in reversed(range(len(tree))):  # children come after their parent
        as_subtree = sum(right[child] for child in tree[index].children)
        if as_subtree > right[index] + TOLERANCE:
            right[index] = as_subtree
        else:
            tree[index] = Node(tree[index].counts)


def _reachable(tree: Tree) -> Tree:
    """The nodes that pruning left, numbered afresh."""
    kept = [tree[0]]
    for node in kept:
        children = [tree[child] for child in node.children]
        node.children = tuple(range(len(kept), len(kept) + len(children)))
        kept.extend(children)
    return kept
