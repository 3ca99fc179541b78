"""The hold-out on a teaching page: the settings that choose it, and its captions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from overlapcore.arrays import Labels
from overlapcore.dashboard.core.fits.fitted_overlap import project
from overlapcore.dashboard.core.fits.holdout import (
    SAMPLE_ROWS,
    Holdout,
    ProjectedHoldout,
    Split,
    best_feature_pair,
    on_all_features,
    on_two_features,
    split_dataset,
)
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.model_settings import METRIC
from overlapcore.dashboard.core.state.settings import Choice, LenientChoice, pick_features
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.plotting.readout import Readout
from overlapcore.plotting.theme import plain
from overlapcore.text import counted

_split = cached(split_dataset)
_best_feature_pair = cached(best_feature_pair)
_on_all_features = cached(on_all_features)


@dataclass(frozen=True)
class HoldoutView:
    """One split of the visitor's data, and the two features that it is drawn on."""

    data: Dataset
    split: Split
    projected: ProjectedHoldout

    @property
    def whole(self) -> Holdout | None:
        """The same split on all features, unless the picture already shows all there is."""
        refitted = selected_data.has_more_features(self.data) or self.projected.unplaced
        return _on_all_features(self.data, self.split) if refitted else None

    @property
    def all_features(self) -> str:
        count = self.data.X.shape[1]
        return f"all {count:,} features" if count > 2 else "the whole table"

    def row_notes(self, model: str, answers: Labels, deciders: Labels | None = None) -> Labels:
        """Hover text for the test rows: their numbers in the table, and what a model answered."""
        tested = self.projected.tested
        numbers = self.data.X.index.to_numpy()[tested.rows] + 1
        by = [model] * len(numbers) if deciders is None else deciders.tolist()
        names = {name: plain(name) for name in self.data.classes}
        rows = zip(numbers.tolist(), tested.labels.tolist(), by, answers.tolist(), strict=True)
        return np.array(
            [
                f"Row {n} is {names[truth]}<br>{who} says {names[said]}"
                for n, truth, who, said in rows
            ]
        )

    def labelled(self, scene: Scene) -> Scene:
        """The scene, with notes on any features or rows of the table that it leaves out."""
        sentences, readouts = [scene.caption], list(scene.readouts)
        if selected_data.has_more_features(self.data):
            sentences.insert(0, "Refitted on these two features alone.")
        if self.projected.unplaced:
            sentences.append(
                f"A missing value leaves out {counted(self.projected.unplaced, 'row')}."
            )
        if self.split.protocol:
            readouts.append(Readout("How the rows were split", "", f"{self.split.protocol}."))
        if self.split.note:
            readouts.append(Readout("Fitted and tested on a sample", "", self.split.note))
        return Scene(scene.figure, " ".join(sentences), readouts)


def holdout_in(
    state: Snapshot, data: Dataset, seed: int, most_rows: int = SAMPLE_ROWS
) -> HoldoutView:
    split = _split(data, seed, most_rows)
    if not selected_data.has_more_features(data):
        return HoldoutView(data, split, _on_two_features(data, split, (0, 1)))
    across, up = holdout_axes(state, data, seed, most_rows)
    return HoldoutView(
        data, split, _on_two_features(data, split, (int(state[across]), int(state[up])))
    )


def holdout_axes(
    state: Snapshot, data: Dataset, seed: int, most_rows: int = SAMPLE_ROWS
) -> tuple[Choice, ...]:
    """The settings that choose the picture's two features, if the data has more."""
    if not selected_data.has_more_features(data):
        return ()
    split, names = _split(data, seed, most_rows), selected_data.encoded(data).names
    return pick_features(state.link, names, _best_feature_pair(data, split, names))


def score_choice(metrics: Iterable[str], default: str) -> LenientChoice:
    """The score control. Compare shares its key, so a score that a page lacks is no error."""
    options = {key: METRICS[key].label for key in metrics}
    return LenientChoice(METRIC.key, "Score", "The test score in the titles.", default, options)


def tested_on(holdout: Holdout) -> str:
    positives = np.sum(holdout.test_labels == holdout.positive)
    return f"{counted(len(holdout.test), 'test row')} ({positives:,} of class “{holdout.positive}”)"


def noise_warning(holdout: Holdout) -> str:
    return f"With only {tested_on(holdout)}, a gap may be noise: check in Compare."


def whole_table_readout(view: HoldoutView, outcomes: Mapping[str, Outcome], metric: str) -> Readout:
    """Each model's score on all features. The keys of `outcomes` are the names to show."""
    compute = METRICS[metric].compute
    scores = " · ".join(f"{name}\u00a0{compute(each):.2f}" for name, each in outcomes.items())
    return Readout(f"{METRICS[metric].label} on {view.all_features}", "", scores)


@cached
def _on_two_features(data: Dataset, split: Split, pair: tuple[int, int]) -> ProjectedHoldout:
    return on_two_features(data, split, project(data, pair))
