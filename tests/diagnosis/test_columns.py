import numpy as np
import pandas as pd
import pytest

from overlapcore.diagnosis.columns import count_duplicates, feature_overlap


def test_feature_overlap_worked_by_hand():
    X = pd.DataFrame(
        {
            "shifted": [1.0, 2, 3, 4, 3, 4, 5, 6],  # 1 to 2 holds half of one class only
            "nested": [1.0, 2, 8, 9, 4, 5, 5, 6],  # 4 to 6 holds all of one class only
            "gaps": [np.nan, np.nan, np.nan, 1, 1, 1, 1, 1],  # missing holds ¾ against none
            "category": list("xxxyxxyy"),  # shared: ½ in x and ¼ in y
            "alike": [1.0, 2, 3, 4, 4, 3, 2, 1],
        }
    )
    table = feature_overlap(X, np.repeat([0, 1], 4))
    assert table.feature.tolist() == ["alike", "category", "shifted", "gaps", "nested"]
    assert table.overlap.tolist() == [1, 0.75, 0.5, 0.25, 0]
    assert not table.gives_label_away.any()  # four rows a class could do that by chance


def test_many_values_approach_the_densities_common_area():
    codes = np.repeat([0, 1], 20_000)
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(2.0 * codes)})
    assert feature_overlap(X, codes).overlap[0] == pytest.approx(0.3173, abs=0.01)  # 2Φ(−1)


def test_leaks_are_found_and_names_are_not():
    rng = np.random.default_rng(0)
    codes = np.repeat([0, 1], [980, 20])
    X = pd.DataFrame(
        {
            "refund": codes * rng.uniform(1, 9, 1_000),
            "reason": np.where(codes, rng.choice(["price", "moved"], 1_000), None),
            "days": np.where(codes, rng.random(1_000), np.nan),
            "name": [f"n{row}" for row in range(1_000)],
            "useful": rng.normal(2.0 * codes),
            "constant": 1.0,
        }
    )
    table = feature_overlap(X, codes)
    assert set(table.feature[table.gives_label_away]) == {"refund", "reason", "days"}


def test_a_leak_must_tell_every_class():
    codes = np.repeat([0, 1, 2], 10)
    table = feature_overlap(pd.DataFrame({"one": codes.clip(max=1), "all": codes}), codes)
    assert table.feature[table.gives_label_away].tolist() == ["all"]


def test_duplicates_worked_by_hand():
    X = pd.DataFrame({"x": [1, 1, 1, np.nan, np.nan, 1, 2], "c": list("aaabbba")})
    # Rows 0–2 are twins with two labels; rows 3 and 4 are twins with one.
    assert count_duplicates(X, np.array([0, 1, 0, 1, 1, 0, 1])) == (3, 3)
