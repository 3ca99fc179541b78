import numpy as np
import pandas as pd
import pytest

from overlapcore.papers import tables
from overlapcore.papers.claims import verdicts
from overlapcore.papers.jobs import ScoreRow


@pytest.fixture
def scores():
    """Naive Bayes on sonar, in three folds. Separating gains 0.02, 0.04 and 0.06."""
    values = {
        ("plain", "macro_f1"): [0.70, 0.60, 0.50],
        ("separating", "macro_f1"): [0.72, 0.64, 0.56],
        ("separating", "f1"): [0.7, 0.6, 0.5],
    }
    rows = [
        ScoreRow(method, metric, value, "nb", fold=fold)
        for (method, metric), folds in values.items()
        for fold, value in enumerate(folds)
    ]
    return pd.DataFrame(rows).assign(experiment="schemes", dataset="sonar")


def test_a_gain_has_the_papers_t_and_the_corrected_interval(scores):
    (gain,) = tables.gains(scores, "defaults").itertuples()
    assert gain.gain == pytest.approx(0.04)
    assert gain.t == pytest.approx(0.04 / (0.02 / np.sqrt(3)))
    assert gain.high == pytest.approx(0.04 + 4.3027 * 0.02 * np.sqrt(1 / 3 + 1 / 2), abs=1e-5)
    assert not gain.clear


def test_our_figures_land_beside_the_printed_ones_and_nowhere_else(scores):
    cells = tables.cells(scores)
    assert len(cells) == 490
    assert cells[["matched", "tuned"]].isna().all(axis=None)
    filled = cells.dropna(subset="defaults").set_index("metric")
    assert filled["printed"].to_dict() == {
        "f1_class_1": 0.715,
        "f1_class_2": 0.663,
        "abs_t_vs_plain": 14.74,
    }
    assert filled["defaults"].tolist() == pytest.approx([0.6, 0.68, 3.4641], abs=1e-4)


def test_too_little_work_gives_no_verdict(scores):
    assert verdicts(scores).empty
    assert verdicts(scores[:0]).empty
