"""The bits needed to send a rule set and its mistakes (Cohen 1995, after Quinlan 1995)."""

from math import log2

_REDUNDANCY = 0.5
"""Features tend to repeat one another, so a rule is charged half its nominal length."""


def subset_bits(size: float, chosen: float, expected_share: float) -> float:
    """Bits to pick `chosen` of `size` things, for a receiver who expects that share."""
    share = min(max(expected_share, 1e-12), 1 - 1e-12)
    return -chosen * log2(share) - (size - chosen) * log2(1 - share)


def rule_bits(conditions: int, possible_conditions: int) -> float:
    """Bits to send how many conditions a rule has, and which they are."""
    which = subset_bits(possible_conditions, conditions, conditions / possible_conditions)
    return _REDUNDANCY * (log2(conditions) + which)


def exception_bits(
    covered: float, uncovered: float, false_positives: float, false_negatives: float
) -> float:
    """Bits to send the misclassified rows, expecting half of them on the larger side."""
    larger, smaller = (covered, false_positives), (uncovered, false_negatives)
    if covered < uncovered:
        larger, smaller = smaller, larger
    errors = false_positives + false_negatives
    bits = log2(covered + uncovered + 1) + subset_bits(*larger, errors / (2 * larger[0]))
    return bits + (subset_bits(*smaller, smaller[1] / smaller[0]) if smaller[0] > 0 else 0)
