import numpy as np

from overlapcore.plotting.projection import most_separating_pair


def test_the_default_pair_passes_over_copies_stripes_and_constants():
    rng = np.random.default_rng(0)
    side = np.repeat([0.0, 1.0], 100)
    strong, weak, noise = (gap * side + rng.normal(size=200) for gap in (3, 1, 0))
    values = np.column_stack([np.ones(200), side, noise, strong, strong + noise / 2, weak])
    assert most_separating_pair(values, side.astype(str)) == (3, 5)


def test_the_second_feature_adds_to_the_first():
    rng = np.random.default_rng(0)
    side = np.repeat([0.0, 1.0], 500)
    strong, weak, noise = (gap * side + rng.normal(size=1000) for gap in (3, 1, 0))
    # Alone, the echo parts the classes better than `weak` does, but it tells nothing new.
    echo = strong + 1.5 * noise
    assert most_separating_pair(np.column_stack([weak, echo, strong]), side.astype(str)) == (2, 0)


def test_constant_features_still_give_two_different_ones():
    assert len(set(most_separating_pair(np.ones((6, 3)), np.array(list("aaabbb"))))) == 2
