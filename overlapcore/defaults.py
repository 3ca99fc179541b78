"""The defaults that ``--help`` shows, where it can read them without loading any library."""

from typing import Final

METHODS: Final = ("plain", "class-weights", "separating")
LEARNER: Final = "svm"
PREDICTING_METHOD: Final = "reference"
METRIC: Final = "macro_f1"
FOLDS: Final = 10
TUNING_FOLDS: Final = 5
REPEATS: Final = 1
SEED: Final = 0
NU: Final = 0.1
WIDTH: Final = 0.5
C: Final = 1.0
GAMMA: Final = "scale"
VOTING: Final = "soft"
