from collections import Counter

import numpy as np
import pytest

from overlapcore.data.sampling import stratified_sample, thin
from overlapcore.errors import InputError

Y = np.array(["a"] * 950 + ["b"] * 50)


@pytest.mark.parametrize("seed", range(3))
def test_thinning_is_nested_and_spares_the_other_class(seed):
    fifth, two_fifths = thin(Y, "b", 0.2, seed), thin(Y, "b", 0.4, seed)
    assert Counter(Y[fifth]) == {"a": 950, "b": 10}
    assert set(fifth) < set(two_fifths)


def test_thinning_refuses_a_share_above_one():
    with pytest.raises(InputError, match="share kept"):
        thin(Y, "b", 20)


def test_a_sample_keeps_the_proportions_unless_a_floor_is_asked_for():
    assert Counter(Y[stratified_sample(Y, 100)]) == {"a": 95, "b": 5}
    assert Counter(Y[stratified_sample(Y, 100, at_least=60)]) == {"a": 95, "b": 50}
