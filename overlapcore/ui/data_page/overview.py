"""The diagnosis, as the page's main picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from overlapcore.analysis.diagnosis import ALL_ROWS_UP_TO, Diagnosis, diagnose
from overlapcore.analysis.overlap import DetectorSettings
from overlapcore.data.cells import quoted
from overlapcore.data.dataset import Dataset
from overlapcore.figures.diagnosis import counts_and_row_types
from overlapcore.ui import current
from overlapcore.ui.cache import cached
from overlapcore.ui.detector import DetectorControls
from overlapcore.ui.live import Readout, Scene
from overlapcore.ui.settings import Switch

EVERY_ROW = Switch(
    "every-row",
    "Find every row's neighbours",
    "A large table's row types come from a sample. Finding them all can take many minutes.",
    False,
)
_CELLS_WORTH_A_BAR = 100_000


@dataclass(frozen=True)
class _Progress:
    """Equal to every other, so that it plays no part in the cache's key."""

    report: Callable[[float, str], object] = field(compare=False)


def diagnosis_with_progress(data: Dataset) -> Diagnosis:
    slot = st.empty()

    def report(done: float, stage: str) -> None:
        if data.X.size > _CELLS_WORTH_A_BAR or len(data.y) > ALL_ROWS_UP_TO:
            slot.progress(done, f"{stage}…", width=300)

    settings = DetectorControls(data.classes).settings()
    found = _diagnose(data, settings, EVERY_ROW.value, int(current.SEED.value), _Progress(report))
    slot.empty()
    return found


def scene(data: Dataset, found: Diagnosis) -> Scene:
    sampled = found.neighbour_rows < len(data.y)
    figure = counts_and_row_types(found.classes, current.palette(), sampled)
    caption = found.verdict
    if found.giveaways:
        caption += f" Beware: the label can be read off {quoted(found.giveaways, 3)} alone."
    return Scene(figure, caption, _readouts(data, found))


@cached
def _diagnose(
    data: Dataset, settings: DetectorSettings, every_row: bool, seed: int, progress: _Progress
) -> Diagnosis:
    return diagnose(
        data, settings.build(), every_row=every_row, seed=seed, progress=progress.report
    )


def _readouts(data: Dataset, found: Diagnosis) -> list[Readout]:
    sizes = found.classes["rows"]
    settings = DetectorControls(data.classes).settings()
    alike = not isinstance(settings.nu, tuple)
    at = f"ν {settings.nu:g}, width {settings.width:g}" if alike else "ν and width by class"
    approximate = ", approximate" if found.approximate else ""
    sampled = ", from a sample" if found.coverage.sampled else ""
    return [
        Readout("The trouble", found.trouble.capitalize()),
        Readout(
            "Imbalance",
            f"{found.imbalance_ratio:,.1f}:1",
            f"{sizes.max():,} rows against {sizes.min():,}",
            "The largest class's rows for each row of the smallest.",
        ),
        Readout(
            "Mixed neighbours",
            _percent(found.classes["balanced_kdn"].max()),
            "At equal class sizes: 0% is apart, 50% is alike",
            "The share of a row's 5 nearest neighbours from the other side, for the most mixed "
            "class. Equal samples keep imbalance out of it.",
        ),
        Readout(
            "In the SVDD overlap",
            _percent(found.overlap_share),
            f"At {at}{approximate}. Held-out coverage {_percent(found.coverage.overall)}{sampled}",
            "Rows inside two or more classes' boundaries. Coverage is the share of unseen rows "
            "inside their own class's boundary. Tune both on the Overlap page.",
        ),
        Readout(
            "Duplicate rows",
            f"{found.duplicate_rows:,}",
            f"{found.conflicting_rows:,} rows have a twin of another class",
            "Rows whose features repeat an earlier row's. No model can tell twins apart.",
        ),
    ]


def _percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{share:.0%}"
