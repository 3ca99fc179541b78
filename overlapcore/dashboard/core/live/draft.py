"""A picture that is fitted on a sample, and what it may say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from overlapcore.arrays import Floats, Labels
from overlapcore.plotting.theme import Trace

_ROWS_A_FEATURE = 25
"""With fewer in some class, a sample's scores and overlap fall well short of the full fit's."""
_NUMBER = re.compile(r"\d+([,.]\d+)*")
_BOLD_NUMBER = re.compile(f"(?<=<b>){_NUMBER.pattern}(?=</b>)")
"""In a title, what comes from a fit is bold. Any other number may be part of a name."""


@dataclass(frozen=True)
class Draft:
    rows: int
    has_numbers: bool

    @classmethod
    def fitted_on(cls, values: Floats, labels: Labels) -> Self:
        fewest = np.unique(labels, return_counts=True)[1].min()
        return cls(len(labels), bool(fewest >= _ROWS_A_FEATURE * values.shape[1]))

    def marked(self, scene: Mapping[str, Any]) -> dict[str, Any]:
        """A scene's message, which says that it is a draft and has no number that would mislead."""
        opening = f"A quick draft, fitted on {self.rows:,} rows."
        if self.has_numbers:
            return {**scene, "caption": f"{opening} {scene['caption']}"}
        titles = [
            each | {"text": _BOLD_NUMBER.sub("…", each["text"])}
            for each in scene["layout"].get("annotations", ())
        ]
        return {
            "data": [_without_counts(trace) for trace in scene["data"]],
            "layout": scene["layout"] | {"annotations": titles},
            "caption": f"{opening} The numbers come with the full fit.",
            "note": "",
            "readouts": [
                each | {"value": "…", "detail": ""} for each in scene["readouts"] if each["value"]
            ],
        }


def _without_counts(trace: Trace) -> Trace:
    if trace.get("mode") != "text":
        return trace
    return trace | {"text": [_NUMBER.sub("…", text) for text in trace["text"]]}
