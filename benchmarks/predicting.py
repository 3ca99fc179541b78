"""``overlapcore predict`` on 50,000 overlapped rows, beside the last release."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.harness import Measurement
from benchmarks.release import THIS, previous_release, run_python
from benchmarks.tables import mixed_table, write_shape


def run() -> Iterator[Measurement]:
    unseen = mixed_table(10_000, seed=1)
    with TemporaryDirectory() as folder, previous_release() as release:
        training, new = write_shape(Path(folder), "long"), Path(folder, "new.csv")
        unseen.drop(columns="label").to_csv(new, index=False)
        now, before = (_predict(root, training, new, unseen["label"]) for root in (THIS, release))
    yield Measurement(
        "predict on 50,000 rows, time over the release's",
        now["seconds"] / before["seconds"],
        at_most=0.4,
        detail=f"{now['seconds']:.0f} s against {before['seconds']:.0f} s",
    )
    for score in ("macro-F1", "AUC"):
        yield Measurement(
            f"its {score} on 10,000 new rows, minus the release's",
            now[score] - before[score],
            at_least=-0.005,
            detail=f"{now[score]:.4f}",
        )


def _predict(root: Path, training: Path, new: Path, truth: pd.Series) -> dict[str, float]:
    out = new.with_name("predictions.csv")
    seconds, _ = run_python(root, "-m", "overlapcore", "predict", training, new, "--out", out)
    rows = pd.read_csv(out)
    return {
        "seconds": seconds,
        "macro-F1": f1_score(truth, rows["prediction"], average="macro"),
        "AUC": roc_auc_score(truth == "yes", rows["probability"]),
    }
