"""The Hyperplanes page's main picture: a frame for every imbalance ratio."""

from dataclasses import dataclass
from functools import cached_property

from overlapcore.analysis.boundaries import Boundaries, trace_boundaries
from overlapcore.analysis.flat import Flat
from overlapcore.analysis.plane_drift import PlaneSettings, Stage, drift
from overlapcore.analysis.plane_geometry import bayes_boundaries
from overlapcore.analysis.plane_trial import Trial, flat_trial, full_trial
from overlapcore.analysis.surface import Floats
from overlapcore.data.dataset import Dataset
from overlapcore.figures.hyperplanes import BALANCE, FIND_OVERLAP, Backdrop, planes_figure
from overlapcore.figures.theme import Palette
from overlapcore.ui import current
from overlapcore.ui.cache import cached
from overlapcore.ui.hyperplanes import wording
from overlapcore.ui.hyperplanes.controls import RATIOS, THINNING, Study
from overlapcore.ui.live import Film, Scene

_TRAIL_RATIOS = (1.5, 2, 3, 4, 6, 8, 11, 15)


@dataclass(frozen=True, eq=False)
class Footage:
    """A stage for each of `RATIOS`: in the two features drawn and, if there are more, in all."""

    trial: Trial
    flat: Flat
    stages: list[Stage]
    full_stages: list[Stage] | None

    @cached_property
    def boundaries(self) -> dict[Stage, Boundaries]:
        points, values = self.flat.points, self.trial.values
        return {
            stage: trace_boundaries(stage.planes.detector, points, values)
            for stage in dict.fromkeys(self.stages)
        }


def position(step: int) -> int:
    """Which of `RATIOS` is on show."""
    return 0 if step == BALANCE else round((THINNING.value - THINNING.low) / THINNING.step)


@cached
def footage(data: Dataset, study: Study) -> Footage:
    trial, flat = flat_trial(data, current.encoded(data), study.pair, study.seed)
    full = (
        _full_stages(data, study.seed, study.settings) if current.has_more_features(data) else None
    )
    return Footage(trial, flat, drift(trial, RATIOS, study.settings), full)


def film(
    data: Dataset, study: Study, palette: Palette, step: int, inspected: str, bayes: bool
) -> Film | Scene:
    """The first step has nothing to play, so it is one scene."""
    shot = footage(data, study)
    on = Backdrop(shot.flat, shot.trial.positive, shot.trial.negative, palette, step, inspected)
    stages = shot.stages[:1] if step == BALANCE else shot.stages
    best = _bayes(data, study) if bayes else None
    scenes = []
    for index, stage in enumerate(stages):
        passed = [ratio for ratio in _TRAIL_RATIOS if ratio < RATIOS[index]]
        figure = planes_figure(
            on,
            stage.planes,
            shot.boundaries[stage] if step >= FIND_OVERLAP else None,
            [stages[RATIOS.index(ratio)].planes.h2 for ratio in passed],
            best[index] if best else None,
        )
        readouts = wording.readouts(on, stage)
        if shot.full_stages and step != BALANCE:
            readouts.append(wording.full_space(on, shot.full_stages[index], data.X.shape[1]))
        scenes.append(Scene(figure, wording.caption(on, stage, RATIOS[index]), readouts))
    if step == BALANCE:
        return scenes[0]
    return Film(THINNING, scenes, [f"{ratio:g}:1" for ratio in RATIOS])


@cached
def _bayes(data: Dataset, study: Study) -> list[Floats]:
    shot = footage(data, study)
    return bayes_boundaries(data, shot.flat, [stage.ratio for stage in shot.stages])


@cached
def _full_stages(data: Dataset, seed: int, settings: PlaneSettings) -> list[Stage]:
    return drift(full_trial(data, seed), RATIOS, settings)
