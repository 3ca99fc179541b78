"""Methods ranked across data sets at one level of imbalance, as Demšar (2006) advises."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, count

import numpy as np
import pandas as pd

from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.statistics import (
    ALPHA,
    Friedman,
    friedman,
    holm_adjusted,
    ranks_in_rows,
    signed_ranks,
)
from overlapcore.text import counted, named_methods, quoted, who_has

_BETTER, _WORSE, _UNCLEAR = "better", "worse", "no clear difference"


@dataclass(frozen=True, eq=False)
class MeanRanks:
    """The methods' ranks on each data set, and the tests of their differences.

    A method without a score on a set comes last there. Dropping that set, or only that score,
    would reward it for failing on the hard ones.

    Attributes
    ----------
    means : DataFrame
        A row for each data set and a column for each method. NaN where it failed or is undefined.
    metric : str
        A key of `METRICS`.
    level : str
        Such as "5:1". Empty for the data as it is.
    complete : bool
        Whether the study ran to its end. If not, nothing is tested.
    deviations : DataFrame or None
        Beside each mean, the standard deviation of its folds' scores.
    against : str or None
        A method that is tested against each rival. Without one, every pair is tested.
    """

    means: pd.DataFrame
    metric: str
    level: str = ""
    complete: bool = True
    deviations: pd.DataFrame | None = None
    against: str | None = None

    @property
    def subject(self) -> str:
        """The metric and the level, as in "recall at 5:1"."""
        label = METRICS[self.metric].label
        return f"{label} at {self.level}" if self.level else label

    @cached_property
    def _signed(self) -> pd.DataFrame:
        """Higher is better. A set or a method with no score at all says nothing about the rest."""
        return self.means.dropna(how="all").dropna(how="all", axis=1) * METRICS[self.metric].sign

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Each method's rank on each set, with the best mean rank in the first column."""
        ranks = ranks_in_rows(self._signed)
        return ranks[ranks.mean().sort_values(kind="stable").index]

    @cached_property
    def friedman(self) -> Friedman:
        return friedman(self.ranks) if self.complete else Friedman(np.nan, np.nan)

    def summary(self) -> pd.DataFrame:
        """One row a method, best first. One that lacks a score on some set has no mean score."""
        ranks = self.ranks
        means = self.means.loc[ranks.index]
        table = pd.DataFrame(
            {
                "Mean rank": ranks.mean(),
                "Mean score": means.mean(skipna=False),
                "Best on": ranks.eq(ranks.min(axis=1), axis=0).sum(),
                "No score on": means.isna().sum(),
            },
            index=[*ranks, *means.columns.drop(ranks.columns)],
        )
        return table.fillna({"Best on": 0}).astype({"Best on": int}).reset_index(names="Method")

    def scores_in_words(self, mean: str = "{:.3f}", deviation: str = " ± {:.3f}") -> pd.DataFrame:
        """Each mean with its standard deviation, in these formats. Empty where there is none."""
        cells = _formatted(self.means, mean)
        return cells if self.deviations is None else cells + _formatted(self.deviations, deviation)

    def pairs(self) -> pd.DataFrame:
        """Wilcoxon's tests: of `against` and each rival, or else of every pair."""
        return self._pairs.copy()

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        pairs = self._tested_pairs if self.complete else []
        tests = [signed_ranks(self._signed[ours], self._signed[theirs]) for ours, theirs in pairs]
        adjusted = holm_adjusted([test.p_value for test in tests])
        # Of two methods, Friedman's test would only count the wins. A named method's tests were
        # planned, and must not depend on how its rivals rank among themselves.
        any_differ = len(pairs) == 1 or self.against is not None or self.friedman.p_value < ALPHA
        unclear = "too few sets" if len(self.ranks) < self.fewest_sets else _UNCLEAR
        rows = []
        for pair, test, p_value in zip(pairs, tests, adjusted, strict=True):
            direction = _BETTER if test.p_greater < test.p_less else _WORSE
            finding = direction if any_differ and p_value < ALPHA else unclear
            rows.append((*pair, test.wins, test.ties, test.losses, test.p_value, p_value, finding))
        columns = ["Method", "Against", "Wins", "Ties", "Losses", "p", "Holm p", "Finding"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def _tested_pairs(self) -> list[tuple[str, str]]:
        if self.against is None:
            return list(combinations(self.ranks.columns, 2))
        rivals = self.ranks.columns.drop(self.against) if self.against in self.ranks else []
        return [(self.against, rival) for rival in rivals]

    @property
    def how_tested(self) -> str:
        """A sentence on what `pairs` holds."""
        tests = counted(len(self._tested_pairs), "pair" if self.against is None else "rival")
        return f"Wilcoxon signed-rank tests of {self.subject}, Holm-adjusted for {tests}."

    @property
    def fewest_sets(self) -> int:
        """With fewer, even winning on every set does not give an adjusted p-value under 0.05."""
        tests = len(self._tested_pairs)
        return next(sets for sets in count(1) if 2 * tests / 2**sets < ALPHA)

    @cached_property
    def clear_pairs(self) -> list[tuple[str, str]]:
        """The pairs that differ clearly, each with the better method first."""
        return [
            (row.Method, row.Against) if row.Finding == _BETTER else (row.Against, row.Method)
            for row in self._pairs.itertuples()
            if row.Finding in (_BETTER, _WORSE)
        ]

    @cached_property
    def bars(self) -> list[list[str]]:
        """The longest runs of methods, in order of mean rank, of which no two differ clearly."""
        if self.against is not None:
            return replace(self, against=None).bars
        order = list(self.ranks) if self.complete else []
        runs: list[list[str]] = []
        for start in range(len(order)):
            run = order[start:]
            while any(set(pair) <= set(run) for pair in self.clear_pairs):
                run.pop()
            if len(run) > 1 and not (runs and run[-1] in runs[-1]):
                runs.append(run)
        return runs

    @property
    def caption(self) -> str:
        """What the critical-difference diagram shows."""
        sets = counted(len(self.ranks), "data set")
        text = f"Mean rank by {METRICS[self.metric].label} on {sets}; 1 is best."
        if self._pairs.empty:
            return text
        text += (
            " A bar joins methods of which no two differ clearly by Wilcoxon's signed-rank test, "
            "Holm-adjusted for every pair, at 5%. It uses the scores and not the ranks, so bars "
            "vary in length. A bar does not prove that its methods are equal."
        )
        joined = {pair for bar in self.bars for pair in combinations(bar, 2)}
        if len(joined) + len(self.clear_pairs) < len(self._pairs):
            text += " Some methods that no bar joins do not differ either: see the pairs."
        return text

    @property
    def answer(self) -> str:
        """The verdict in one sentence, unless it needs one of its warnings."""
        mean, rivals = self.ranks.mean(), self.ranks.shape[1] - 1
        is_tested = self.complete and rivals > 1 and len(self.ranks) >= self.fewest_sets
        if not is_tested or self._signed.isna().any(axis=None):
            return self.verdict
        at = f" at {self.level}" if self.level else ""
        sets = f"On {counted(len(self.ranks), 'data set')}{at}"
        if self.against is not None:
            return f"{sets}, {self._against_rivals()}"
        has = "shares" if np.isclose(mean.iloc[0], mean.iloc[1]) else "has"
        beaten = sum(better == mean.index[0] for better, _ in self.clear_pairs)
        beats = f"and clearly beats {beaten}" if beaten else "but clearly beats none"
        return (
            f"{sets}, {mean.index[0]} {has} the best mean rank by {METRICS[self.metric].label}, "
            f"{mean.iloc[0]:.2f}, {beats} of its {rivals} rivals."
        )

    @property
    def verdict(self) -> str:
        """The finding in plain words. It names a winner only if the tests do."""
        (sets, methods), label = self.ranks.shape, METRICS[self.metric].label
        at = f" at {self.level}" if self.level else ""
        if not self.complete:
            return f"Ranks after {counted(sets, 'data set')}. An unfinished study has no verdict."
        if methods < 2:
            return f"A ranking needs two methods with a score for {self.subject}."
        mean = self.ranks.mean()
        best = list(mean.index[np.isclose(mean, mean.iloc[0])])
        text = (
            f"On {counted(sets, 'data set')}{at}, {who_has(best)} the best mean rank by {label} "
            f"({mean.iloc[0]:.2f} among {methods} methods). "
        )
        text += self._tested(best[0]) if self.against is None else self._against_rivals()
        if lacking := self._signed.columns[self._signed.isna().any()].tolist():
            text += f" A missing score counts as last, which lowers {named_methods(lacking)}."
        return text

    def _against_rivals(self) -> str:
        pairs, method = self._pairs, self.against
        if pairs.empty:
            return f"{method} has no score to test."
        if len(self.ranks) < self.fewest_sets:
            return (
                f"That is too few sets for a verdict: whatever the scores, {method} cannot differ "
                f"clearly from its {counted(len(pairs), 'rival')} on fewer than "
                f"{self.fewest_sets}."
            )
        verbs = {
            _BETTER: "clearly beats",
            _WORSE: "clearly loses to",
            _UNCLEAR: "does not differ clearly from",
        }
        rivals = {key: pairs["Against"][pairs["Finding"] == key].tolist() for key in verbs}
        clauses = [
            f"{verbs[key]} {named_methods(own, 'or' if key == _UNCLEAR else 'and')}"
            for key, own in rivals.items()
            if own
        ]
        return f"{method} {'; it '.join(clauses)}."

    def _tested(self, leader: str) -> str:
        sets, methods = self.ranks.shape
        if sets < self.fewest_sets:
            text = (
                "That is too few sets for a verdict: whatever the scores, no pair of "
                f"{methods} methods can differ clearly on fewer than {self.fewest_sets}."
            )
            if methods > 2 and sets > 1:
                text += f" Friedman's test gives {p_text(self.friedman.p_value)}."
            return text
        test = f"Friedman {p_text(self.friedman.p_value)}"
        if methods == 2:
            test = f"Wilcoxon {p_text(self._pairs['p'].iloc[0])}"
        if not self.clear_pairs:
            if methods > 2 and self.friedman.p_value < ALPHA:
                return f"The ranks differ ({test}), but no single pair differs clearly."
            return f"There is no clear difference between the methods ({test})."
        beaten = [worse for better, worse in self.clear_pairs if better == leader]
        if methods == 2:
            return "{} is clearly better than {} ({}).".format(*self.clear_pairs[0], test)
        if len(beaten) == methods - 1:
            return f"The ranks differ ({test}), and {leader} clearly beats every other method."
        if beaten:
            rest = [each for each in self.ranks if each not in (leader, *beaten)]
            return (
                f"The ranks differ ({test}). {leader} clearly beats {named_methods(beaten)}, "
                f"but not {named_methods(rest, 'or')}."
            )
        return (
            f"The ranks differ ({test}), and so do {len(self.clear_pairs)} of {len(self._pairs)} "
            f"pairs, but {leader} does not clearly beat any method."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """Which scores are missing, and what became of them."""
        label, unscored = self.subject, self.means.index.drop(self.ranks.index)
        notes = [f"No method has {label} on {name!r}, so it is left out." for name in unscored]
        for method, missing in self.means.loc[self.ranks.index].isna().items():
            if missing.any():
                fate = "it is not ranked" if missing.all() else "it comes last there"
                where = "any set" if missing.all() else quoted(missing.index[missing])
                notes.append(f"{method} has no {label} on {where}, so {fate}.")
        return tuple(notes)


def _formatted(table: pd.DataFrame, style: str) -> pd.DataFrame:
    return table.map(lambda value: "" if np.isnan(value) else style.format(value))


def p_text(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
