"""A comparison's figures, numbers and sentences, for its layout and the Compare page."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from overlapcore.errors import look_up
from overlapcore.experiments.contenders import Contender
from overlapcore.experiments.evidence import describe_folds, level_name, never_positive
from overlapcore.experiments.levels import Level
from overlapcore.experiments.methods import Family
from overlapcore.experiments.metrics import METRICS
from overlapcore.experiments.ranking import rank, ranking_table, verdict
from overlapcore.experiments.results import Results
from overlapcore.experiments.spec import ExperimentSpec
from overlapcore.experiments.standings import Standing, baseline_name, find_baseline, leaders
from overlapcore.notices import Notice, Option
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import Figure
from overlapcore.reports.breakdown import contenders_with_predictions, overlap_shares
from overlapcore.reports.comparison_figures import gain_figure, scores_figure
from overlapcore.reports.spec_commands import RUN_SPEC


@dataclass(frozen=True)
class ResultsView:
    """Results, with a chosen metric, level of imbalance and baseline."""

    results: Results
    metric: str
    level: Level
    against: Contender | None

    @classmethod
    def of(
        cls,
        results: Results,
        metric: str | None = None,
        level: Level | str | None = None,
        against: Contender | str | None = None,
    ) -> Self:
        """From names. By default the run's main metric, at its highest level."""
        if isinstance(level, str):
            level = look_up({each.label: each for each in results.levels}, level, "level")
        metric, level = results.settings.metric_named(metric), level or results.levels[-1]
        return cls(results, metric, level, find_baseline(results.contenders, against))

    @cached_property
    def standings(self) -> list[Standing]:
        return rank(self.results, self.metric, self.level, self.against)

    @property
    def basis(self) -> str:
        """Such as "at 5:1, on 10 folds"."""
        results, level = self.results, self.level
        return f"at {level_name(results, level)}, on {describe_folds(results, level)}"

    @property
    def verdict(self) -> str:
        return verdict(self.results, self.metric, self.level, self.against)

    @property
    def answer(self) -> str:
        """The verdict in brief: whether the leader clearly beats its rival."""
        if (duel := self._duel) is None or duel.against is None:
            return self.verdict
        metric, rival = METRICS[self.metric], duel.against.label
        if self.against is None and _is_simple(duel.against) and not _is_simple(duel.contender):
            rival = f"the best simple method, {rival}"
        has = "has" if len(leaders(self._fair)) == 1 else "shares"
        beats = "and clearly beats" if duel.finding == "better" else "but does not clearly beat"
        return (
            f"At {level_name(self.results, self.level)}, {duel.contender.label} {has} the "
            f"{self._best_name} {metric.label}, {duel.mean:.3f}, {beats} {rival}."
        )

    @property
    def _fair(self) -> list[Standing]:
        return [each for each in self.standings if each.scored and not each.contender.tuned_on]

    @property
    def _best_name(self) -> str:
        is_tuned = any(each.tuned_on for each in self.results.contenders)
        return "best untuned" if is_tuned else "best"

    @cached_property
    def _duel(self) -> Standing | None:
        """The leader, tested against the chosen baseline, or else the best of the other kind:
        simple or not. The test allows for every method that might have led.
        """
        if len(self._fair) < 2:
            return None
        leader, *others = (each.contender for each in self._fair)
        unlike = [each for each in others if _is_simple(each) != _is_simple(leader)]
        rival = self.against if self.against in others else (unlike or others)[0]
        retested = replace(self, against=rival).standings
        return next(each for each in retested if each.contender == leader)

    @property
    def best_with_predictions(self) -> Contender | None:
        usable = contenders_with_predictions(self.results, self.level)
        return next((each.contender for each in self.standings if each.contender in usable), None)

    @cached_property
    def at_every_level(self) -> dict[Level, list[Standing]]:
        return {each: replace(self, level=each).standings for each in self.results.levels}

    def scores_figure(self) -> Figure:
        return scores_figure(self.at_every_level, self.metric, self.level)

    def differences_figure(self) -> Figure | None:
        """None if no difference has been tested."""
        tested = any(each.difference for own in self.at_every_level.values() for each in own)
        return gain_figure(self.at_every_level, self.metric, self.level) if tested else None

    def ranking(self) -> pd.DataFrame:
        """The ranking without its empty columns, and without errors, which may quote cells."""
        table = ranking_table(self.standings)
        table.loc[[each.error is not None for each in self.standings], "Finding"] = "failed"
        return table.loc[:, (table.notna() & table.ne("")).any()]

    def readouts(self) -> list[Readout]:
        readouts, standings, metric = [], self.standings, METRICS[self.metric]
        if self.results.complete and (best := leaders(self._fair)):
            who = best[0].contender.label if len(best) == 1 else f"A tie of {len(best)} methods"
            name = f"{self._best_name.capitalize()} {metric.label}"
            readouts.append(Readout(name, f"{best[0].mean:.3f}", who, metric.help))
        if (duel := self._duel) and duel.against and (gap := duel.difference):
            low, high = sorted(duel.sign * end for end in (gap.low, gap.high))
            interval = f"from {duel.against.label} ({low:+z.3f} to {high:+z.3f})"
            readouts.append(Readout("Its difference", f"{duel.sign * gap.mean:+z.3f}", interval))
        if tested := [each.finding for each in standings if each.difference is not None]:
            name = f"Clearly beat {baseline_name(self.results, self.against)}"
            help = "By a corrected paired t-test at 5%, with Bonferroni's adjustment."
            readouts.append(Readout(name, f"{tested.count('better')} of {len(tested)}", help=help))
        if blind := never_positive(self.results, self.level):
            name = f"Methods that never predict “{self.results.positive}”"
            help = f"{', '.join(blind)}."
            readouts.append(Readout(name, f"{len(blind)} of {len(standings)}", help=help))
        return readouts

    def overlap_readouts(self) -> list[Readout]:
        names = "Test rows in the overlap region", "Inside their own class's boundary"
        shares = zip(names, overlap_shares(self.results, self.level) or (), strict=False)
        help = "By the SVDDs of each fold's training rows."
        return [Readout(name, f"{share:.0%}", help=help) for name, share in shares]

    def added_baselines(self) -> str:
        spec = self.results.settings
        if not isinstance(spec, ExperimentSpec):
            return ""
        asked = spec.replace(add_baselines=False).contenders
        added = ", ".join(each.label for each in spec.contenders if each not in asked)
        return f"Added as baselines: {added}." if added else ""

    def cautions(self) -> list[str]:
        """Changes that the data required, failed methods, and the metric's limits."""
        results, metric = self.results, METRICS[self.metric]
        notes, fits = list(results.notes), results.fits
        if failed := len(fits[fits["error"].notna()].groupby(["method", "learner"])):
            notes.append(
                f"{failed} of {len(results.contenders)} methods failed. The ranking says why."
            )
        if metric.ranks and len(results.classes) > 2:
            notes.append(f"{metric.label} is for “{results.positive}” against the rest.")
        has_scheme = any(each.definition.family == Family.SCHEME for each in results.contenders)
        calibrated = results.settings.calibrates or metric.needs_probabilities
        if metric.ranks and has_scheme and not calibrated:
            problem = f"A scheme's sub-models have different scales, which distorts {metric.label}"
            notes.append(Notice(f"{problem}. Calibration gives them one", Option("calibrate"), "."))
        return notes

    def command(self) -> str:
        """The command that prints the view, given its spec. It holds none of the user's text."""
        words, level = [f"{RUN_SPEC} --metric {self.metric}"], self.level
        if len(self.results.levels) > 1:
            words.append(
                f"--kept {level.kept:.12g}" if level.kept else f"--ratios {level.ratio:.12g}"
            )
        if self.against:
            words.append(f'--against "{self.against.label}"')
        return " ".join(words)


def _is_simple(contender: Contender) -> bool:
    return contender.definition.family == Family.SIMPLE
