"""The hold-out on a teaching page: the settings that choose it, and its captions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from overlapcore.arrays import Floats
from overlapcore.dashboard.core.fits.fitted_overlap import project
from overlapcore.dashboard.core.fits.holdout import (
    SAMPLE_ROWS,
    Holdout,
    Partition,
    ProjectedHoldout,
    best_feature_pair,
    on_all_features,
    on_two_features,
    split_dataset,
)
from overlapcore.dashboard.core.fits.pointing import ids_of, with_cells
from overlapcore.dashboard.core.live.draft import Draft
from overlapcore.dashboard.core.live.scene import Scene
from overlapcore.dashboard.core.state import link, selected_data
from overlapcore.dashboard.core.state.cache import cached
from overlapcore.dashboard.core.state.model_settings import METRIC
from overlapcore.dashboard.core.state.settings import Choice, LenientChoice, pick_features
from overlapcore.dashboard.core.state.snapshot import Snapshot
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.metrics import METRICS
from overlapcore.plotting.panels import drawn_rows
from overlapcore.plotting.projection import Projection, has_own_units
from overlapcore.text import counted

_ABOUT_THE_SAME = 0.02
_DRAFT_ROWS = 400
_DRAFT_ROWS_A_CLASS = 25
_RARE_ROWS = 100
"""Divided by the classes, the fewest that a draft leaves to the rarest, whose SVDD needs them."""

_split = cached(split_dataset)
_best_feature_pair = cached(best_feature_pair)
_on_all_features = cached(on_all_features)


PICTURE = Choice(
    link.PICTURE,
    "Picture",
    "The model on all columns, with its own scores as the axes. Or another model, fitted on two "
    "columns alone, whose boundary can be drawn.",
    "model",
    {"model": "The real model", link.TWO_COLUMNS: "A refit on two columns"},
)


@dataclass(frozen=True)
class HoldoutView:
    """One split of the visitor's data, on the columns that the picture's models are fitted on."""

    data: Dataset
    split: Partition
    holdout: Holdout
    draft: Draft | None = None
    """If `holdout` has been cut down for one."""

    @property
    def projected(self) -> ProjectedHoldout | None:
        """None if the axes are the models' scores, and not columns."""
        return self.holdout if isinstance(self.holdout, ProjectedHoldout) else None

    @property
    def whole(self) -> Holdout | None:
        """The same split on all features, if the picture is of a refit and is no draft."""
        is_refit = self.projected and not is_flat(self.data)
        return _on_all_features(self.data, self.split) if is_refit and not self.draft else None

    @property
    def all_features(self) -> str:
        count = self.data.X.shape[1]
        return f"all {count:,} features" if count > 2 else "the whole table"

    def placed(self, points: Floats, frame: Projection, *, testing: bool) -> Projection:
        """The test rows or the training rows, at these points of the frame's axes."""
        rows = self.holdout.test_rows if testing else self.holdout.train_rows
        labels, ids = self.data.labels[rows], ids_of(self.data)[rows]
        return replace(frame, points=points, labels=labels, rows=rows, ids=ids)

    def labelled(self, scene: Scene) -> Scene:
        """The scene, with notes on any features or rows of the table that it leaves out."""
        caption, notes = scene.caption, [scene.note]
        if self.projected and selected_data.has_more_features(self.data):
            caption = of_a_refit(caption)
        if self.projected and self.projected.unplaced:
            notes.append(f"A missing value leaves out {counted(self.projected.unplaced, 'row')}.")
        if self.split.note:
            notes.append(f"Fitted and tested on {self.split.note}")
        figure = scene.figure if self.draft else with_cells(scene.figure, self.data)
        return Scene(figure, caption, scene.readouts, self.draft, note=" ".join(notes).strip())


def of_a_refit(answer: str) -> str:
    return f"{answer.removesuffix('.')}, on two features alone."


def is_flat(data: Dataset) -> bool:
    """Whether two axes show all of every row, so that there is no picture to choose."""
    if has_own_units(data):
        return True
    return len(selected_data.encoded(data).names) == 2 and not data.X.isna().any(axis=None)


def offers_refit(data: Dataset) -> bool:
    return not is_flat(data) and len(selected_data.encoded(data).names) >= 2


def shows_columns(state: Snapshot, data: Dataset) -> bool:
    """Whether the picture's axes are two columns. If not, they are the models' scores."""
    return is_flat(data) or (offers_refit(data) and state[PICTURE] == link.TWO_COLUMNS)


def holdout_in(
    state: Snapshot,
    data: Dataset,
    seed: int,
    most_rows: int = SAMPLE_ROWS,
    *,
    may_refit: bool = True,
    rare_rows: int = _RARE_ROWS,
) -> HoldoutView:
    split = _split(data, seed, most_rows)
    holdout: Holdout
    if shows_columns(state, data) if may_refit else is_flat(data):
        axes = holdout_axes(state, data, seed, most_rows)
        across, up = [int(state[axis]) for axis in axes] or (0, 1)
        holdout = _on_two_features(data, split, (across, up))
    else:
        holdout = _on_all_features(data, split)
    size = _draft_size(data, rare_rows)
    if not state.hurried or len(holdout.train) <= 2 * size:
        return HoldoutView(data, split, holdout)
    sample = _for_draft(data, holdout, size)
    return HoldoutView(data, split, sample, Draft.fitted_on(sample.train, sample.train_labels))


def holdout_axes(
    state: Snapshot, data: Dataset, seed: int, most_rows: int = SAMPLE_ROWS
) -> tuple[Choice, ...]:
    """The settings that choose the picture's two features, if it is of two among more."""
    if not (selected_data.has_more_features(data) and shows_columns(state, data)):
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


def compared(own: float, other: float, words: tuple[str, str, str]) -> str:
    """The word for a score that is higher than another, about the same on one split, or lower."""
    higher, same, lower = words
    if round(abs(own - other), 2) <= _ABOUT_THE_SAME:
        return same
    return higher if own > other else lower


def noise_warning(holdout: Holdout) -> str:
    return f"With only {tested_on(holdout)}, a gap may be noise."


def _draft_size(data: Dataset, rare_rows: int) -> int:
    classes, rarest = len(data.classes), min(data.counts.values())
    for_rarest = rare_rows * len(data.y) // (classes * rarest)
    return max(_DRAFT_ROWS, _DRAFT_ROWS_A_CLASS * classes, for_rarest)


@cached
def _for_draft(data: Dataset, holdout: Holdout, size: int) -> Holdout:
    """The classes keep their shares, since the imbalance is what the pictures are about."""
    return holdout.training_on(drawn_rows(holdout.train_labels, size, at_least=1))


@cached
def _on_two_features(data: Dataset, split: Partition, pair: tuple[int, int]) -> ProjectedHoldout:
    return on_two_features(data, split, project(data, pair))
