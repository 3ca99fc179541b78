import pickle
from dataclasses import replace

import pandas as pd

from overlapcore.data.dataset import Dataset


def test_a_property_may_be_cached_while_the_dataset_is_pickled():
    class Meddling:
        def __reduce__(self):
            return int, (len(data.fingerprint),)

    data = replace(Dataset.from_arrays(pd.DataFrame({"x": [0, 1]}), [0, 1]), notices=Meddling())
    assert pickle.loads(pickle.dumps(data)).notices == 64
