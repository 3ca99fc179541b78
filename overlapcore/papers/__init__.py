"""The experiments of Xiong et al. (2013) and of Du and Zhang (2017), run again."""

from overlapcore.papers.claims import CLAIMS, verdicts
from overlapcore.papers.protocol import EXPERIMENTS
from overlapcore.papers.rerun import Rerun
from overlapcore.papers.store import Run

__all__ = ["CLAIMS", "EXPERIMENTS", "Rerun", "Run", "verdicts"]
