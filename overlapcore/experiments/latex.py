"""Tables as LaTeX that needs no package, in which users' text stays text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_COMMANDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    "`": "textasciigrave",
    "'": "textquotesingle",
    "·": "textperiodcentered",
}
_ESCAPES = str.maketrans(
    {character: f"\\{name}{{}}" for character, name in _COMMANDS.items()}
    | {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {"[": "{[}", "*": "{*}", '"': r'\texttt{"}'}
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def escape(text: object) -> str:
    """Text that LaTeX prints as it is, on one line."""
    line = _CONTROLS.sub(" ", unicodedata.normalize("NFC", str(text)))
    return _LIGATURE.sub("{}", line.translate(_ESCAPES))


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> str:
    """A floating table. The caption and header are text, and the rows are LaTeX already."""
    lines = [" & ".join(cells) + r" \\" for cells in (map(escape, header), *rows)]
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{escape(caption)}}}",
            rf"\begin{{tabular}}{{{align}}}",
            *(r"\hline", lines[0], r"\hline", *lines[1:], r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )
