"""The experiments of the rerun. ``--help`` lists them, so `protocol` has their work."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from overlapcore.lazy import deferred

WIDE_NU, WIDE_WIDTH = 0.01, 3.0
"""Each SVDD is then nearly a ball round its whole class."""


@dataclass(frozen=True)
class PaperExperiment:
    description: str
    workload: Callable[..., Any]


def _jobs(name: str) -> Callable[..., Any]:
    return deferred(f"overlapcore.papers.protocol:{name}_jobs")


EXPERIMENTS = {
    "overlap": PaperExperiment("Paper 1, Table 1: the overlap shares.", _jobs("overlap")),
    "schemes": PaperExperiment(
        "Paper 1, Tables 2 to 4 and figure 7, at the defaults.",
        partial(_jobs("schemes"), "schemes"),
    ),
    "schemes-matched": PaperExperiment(
        "The same, at the printed overlap shares.", partial(_jobs("schemes"), "schemes-matched")
    ),
    "schemes-tuned": PaperExperiment(
        "Separating, tuned on inner folds.", partial(_jobs("schemes"), "schemes-tuned")
    ),
    "imbalance": PaperExperiment("Paper 1, figure 8: undersampling.", _jobs("imbalance")),
    "hyperplanes": PaperExperiment("Paper 1, figures 9 and 10: h1 to h4.", _jobs("planes")),
    "hyperplanes-wide": PaperExperiment(
        "The same, with a wide kernel.", partial(_jobs("planes"), nu=WIDE_NU, width=WIDE_WIDTH)
    ),
    "sce-svm": PaperExperiment("Paper 2, Tables 2 to 4, at the defaults.", _jobs("rivals")),
    "sce-svm-tuned": PaperExperiment(
        "The same, with C and γ tuned on inner folds.", partial(_jobs("rivals"), tuned=True)
    ),
    "sce-svm-seeds": PaperExperiment(
        "SCE-SVM with other seeds, on the same folds.", _jobs("seeds")
    ),
}
