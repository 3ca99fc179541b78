import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from overlapcore import diagnose, load_dataset
from overlapcore.reports.blocks import Form, shown
from overlapcore.reports.diagnosis_figures import error_parts
from overlapcore.reports.diagnosis_layout import diagnosis_layout
from overlapcore.reports.render_text import as_text


@pytest.fixture(scope="module")
def found():
    """Three classes in time order. `strong` parts them by more than `weak` does."""
    rng, y = np.random.default_rng(0), np.arange(360) % 3
    table = pd.DataFrame({"weak": rng.normal(0.6 * y), "strong": rng.normal(1.5 * y), "kind": y})
    return diagnose(load_dataset(table.assign(day=range(360)), label="kind", time="day"), width=1)


def test_untested_rows_are_said_on_the_first_screen_and_beside_the_suspects(found):
    # Each fold in time order trains on all that came before it, so the first tests none.
    tested = np.concatenate(
        [
            test
            for _, test in found.dataset.splitter(5).split(
                found.dataset.X, found.dataset.y, found.dataset.split_keys
            )
        ]
    )
    untested = 360 - len(tested)
    assert 0 < untested < found.suspects.row.min()
    assert f"{untested} of 360 rows were not tested" in as_text(diagnosis_layout(found), Form.BRIEF)
    [[said, *_]] = shown(diagnosis_layout(found), Form.PAGE, "suspects")
    assert said.paragraphs[0].startswith(f"{untested} rows went untested")


def test_each_rule_says_how_many_rows_were_held_out(found):
    counts = re.findall(r"(\d+) of (\d+) held out", found.report())
    assert len(counts) == len(found.rules) > 1
    assert {int(whole) for _, whole in counts} == {sum(int(part) for part, _ in counts)}


def test_columns_have_one_ranking_whatever_the_order_of_their_evidence(found):
    report = replace(found, separating_columns=("weak", "strong")).report()
    ranked = re.findall(r"\b(weak|strong)”? +(\d+)%", report)
    assert [name for name, _ in ranked] == ["strong", "weak"] * 2
    assert ranked[:2] == ranked[2:] and int(ranked[0][1]) > int(ranked[1][1])


def test_the_error_of_guessing_stands_beside_the_error(found):
    assert "against 67% for guessing" in found.verdict


@pytest.mark.parametrize(("bar", "best"), list(enumerate(["plain", "thresholded", "reference"])))
def test_the_whisker_is_on_the_bar_of_the_best_model(found, bar, best):
    errors = {"plain": 0.4, "thresholded": 0.4, "reference": 0.4, best: 0.3, "best": 0.3}
    traces = error_parts(replace(found.errors, **errors))["data"]
    [whisker] = (each for each in traces if each["name"] == "95% interval")
    assert np.mean(whisker["y"]) == pytest.approx(bar)
