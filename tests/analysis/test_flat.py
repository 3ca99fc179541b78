import numpy as np

from overlapcore.analysis.flat import telling_pair


def test_the_default_pair_passes_over_copies_stripes_and_constants():
    rng = np.random.default_rng(0)
    side = np.repeat([0.0, 1.0], 100)
    strong, weak, noise = (gap * side + rng.normal(size=200) for gap in (3, 1, 0))
    values = np.column_stack([np.ones(200), side, noise, strong, strong + noise / 2, weak])
    assert telling_pair(values, side.astype(str)) == (3, 5)
