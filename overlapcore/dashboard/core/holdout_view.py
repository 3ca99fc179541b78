"""The hold-out on a teaching page: the controls that choose it, and its captions and tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import streamlit as st

from overlapcore.dashboard.core import holdout, selected_data
from overlapcore.dashboard.core.cache import cached
from overlapcore.dashboard.core.controls import METRIC
from overlapcore.dashboard.core.holdout import SAMPLE_ROWS, FlatHoldout, Holdout
from overlapcore.dashboard.core.link import visitor_link
from overlapcore.dashboard.core.live import Readout, Scene
from overlapcore.dashboard.core.markdown import md
from overlapcore.dashboard.core.settings import LenientChoice, pick_features
from overlapcore.data.dataset import Dataset
from overlapcore.experiments.metrics import METRICS, Outcome
from overlapcore.plotting.projection import on_features
from overlapcore.text import counted

_split = cached(holdout.split_rows)
_telling_features = cached(holdout.telling_features)
_hold_out = cached(holdout.hold_out)


@dataclass(frozen=True)
class HoldoutView:
    """One split of the visitor's data, and the two features that it is drawn on."""

    data: Dataset
    split: holdout.Split
    projection: FlatHoldout

    @property
    def whole(self) -> Holdout | None:
        """The same split on all features, unless the picture already shows all there is."""
        refitted = selected_data.has_more_features(self.data) or self.projection.unplaced
        return _hold_out(self.data, self.split) if refitted else None

    @property
    def all_features(self) -> str:
        count = self.data.X.shape[1]
        return f"all {count:,} features" if count > 2 else "the whole table"

    def labelled(self, scene: Scene) -> Scene:
        """The scene, saying how it falls short of the whole table."""
        sentences, readouts = [scene.caption], list(scene.readouts)
        if selected_data.has_more_features(self.data):
            sentences.insert(0, "Refitted on these two features alone.")
        if self.projection.unplaced:
            sentences.append(
                f"A missing value leaves out {counted(self.projection.unplaced, 'row')}."
            )
        if self.split.note:
            readouts.append(Readout("Fitted and tested on a sample", "", self.split.note))
        return Scene(scene.figure, " ".join(sentences), readouts)


def choose_rows(data: Dataset, most_rows: int = SAMPLE_ROWS) -> HoldoutView:
    """Split the data. If it has more than two features, draw the controls that choose two."""
    split = _split(data, int(selected_data.SEED.value), most_rows)
    names, pair = selected_data.encoded(data).names, (0, 1)
    if selected_data.has_more_features(data):
        pair = pick_features(names, _telling_features(data, split, names))
    return HoldoutView(data, split, _hold_out_flat(data, split, pair))


def score_choice(metrics: Iterable[str], default: str) -> LenientChoice:
    """Compare shares this setting, and may have left it on a score that a page lacks."""
    options = {key: METRICS[key].label for key in metrics}
    return LenientChoice(METRIC.key, "Score", "The test score in the titles.", default, options)


def tested_on(rows: Holdout) -> str:
    positives = np.sum(rows.test_labels == rows.positive)
    return f"{len(rows.test):,} test rows ({positives:,} of class “{rows.positive}”)"


def noise_warning(rows: Holdout) -> str:
    return f"With only {tested_on(rows)}, a gap may be noise: check in Compare."


def whole_table_readout(rows: HoldoutView, outcomes: Mapping[str, Outcome], metric: str) -> Readout:
    """`outcomes` are by the names to show."""
    compute = METRICS[metric].compute
    scores = " · ".join(f"{name}\u00a0{compute(each):.2f}" for name, each in outcomes.items())
    return Readout(f"{METRICS[metric].label} on {rows.all_features}", "", scores)


def score_table(
    title: str, rows: Holdout, outcomes: Mapping[str, Outcome], metrics: Iterable[str]
) -> None:
    scores = {
        METRICS[key].label: [f"{METRICS[key].compute(each):.3f}" for each in outcomes.values()]
        for key in metrics
    }
    st.markdown(f"**{md(title)}**: {md(tested_on(rows))}.")
    st.table(pd.DataFrame(scores, index=list(outcomes)))


def compare_link(settings: Mapping[str, str]) -> None:
    """A link to Compare with these settings on top of the visitor's own."""
    st.page_link(
        "pages/compare.py",
        label="One split can mislead. **Cross-validate these methods in Compare**",
        icon=":material/arrow_forward:",
        query_params=dict(parse_qsl(visitor_link().query)) | dict(settings),
    )


@cached
def _hold_out_flat(data: Dataset, split: holdout.Split, pair: tuple[int, int]) -> FlatHoldout:
    return holdout.hold_out_flat(data, split, on_features(data, selected_data.encoded(data), pair))
