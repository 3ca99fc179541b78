"""A study's tables as LaTeX that needs no package, in which users' text stays text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from overlapcore.studies.mean_ranks import MeanRanks, p_text

_MOST_METHODS, _MOST_ROWS = 4, 36
"""As many as fit in one table on a page."""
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
    "±": "textpm",
}
_SYMBOL_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega leq geq "
    "neq approx surd infty"
)
# Common in the names of methods, and pdfLaTeX knows them only as mathematics.
_SYMBOLS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈√∞", _SYMBOL_NAMES.split(), strict=True))
_ESCAPES = str.maketrans(
    {character: f"\\{name}{{}}" for character, name in _COMMANDS.items()}
    | {character: f"\\ensuremath{{\\{name}}}" for character, name in _SYMBOLS.items()}
    | {character: f"\\{character}" for character in "&%$#_{}"}
    | {"−": "$-$", '"': r'\texttt{"}'}
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[_/.])(?=[^\W\d])")
_LONG_WORD = 10
_DEVIATION = r" {{\scriptsize$\pm {:.3f}$}}"


def escape(text: object) -> str:
    """Text that LaTeX prints as it is, on one line."""
    line = _CONTROLS.sub(" ", unicodedata.normalize("NFC", str(text)))
    return _LIGATURE.sub("{}", line.translate(_ESCAPES))


def _breakable(text: object) -> str:
    """As `escape`, but a long word such as a class's name may wrap where its parts meet."""
    words = (
        r"\hspace{0pt}".join(map(escape, _JOINT.split(word) if len(word) > _LONG_WORD else [word]))
        for word in str(text).split()
    )
    return " ".join(words)


def _wrapping(text: object) -> str:
    """A cell of a column of fixed width. TeX hyphenates a first word only after some space."""
    return rf"\raggedright\hspace{{0pt}}{_breakable(text)}"


def _table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> str:
    """A floating table. The caption is text, and the cells are LaTeX already."""
    # \raggedright gives \\ another meaning.
    lines = [" & ".join(cells) + r" \tabularnewline" for cells in (header, *rows)]
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{_breakable(caption)}}}",
            rf"\begin{{tabular}}{{{align}}}",
            r"\hline",
            lines[0],
            r"\hline",
            *lines[1:],
            r"\hline",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def latex_tables(ranking: MeanRanks, left_out: Mapping[str, str]) -> Iterator[str]:
    """The scores with the mean ranks, then the tests, in as many tables as it takes."""
    ranks = ranking.ranks
    summary = ranking.summary().set_index("Method")
    subject = ranking.subject
    cells, bold = (
        ranking.scores_in_words(mean, _DEVIATION).loc[ranks.index].replace("", "--")
        for mean in ("${:.3f}$", r"$\mathbf{{{:.3f}}}$")
    )
    for name, best in ranks.eq(ranks.min(axis=1), axis=0).items():
        cells.loc[best, name] = bold.loc[best, name]
    caption = [
        f"Mean {subject} ± SD over the folds, with the best of each row in bold.",
        ranking.verdict,
        *ranking.notes,
    ]
    if left_out:
        caption.append(f"Left out: {', '.join(left_out)}.")
    for methods in _in_parts(list(summary.index), _MOST_METHODS):
        rows = [[_wrapping(name), *row] for name, row in cells[methods].iterrows()]
        mean_ranks = summary.loc[methods, "Mean rank"]
        rows.append(
            [r"\hline Mean rank", *("--" if np.isnan(r) else f"{r:.2f}" for r in mean_ranks)]
        )
        for part in _in_parts(rows, _MOST_ROWS):
            align = r"p{0.21\linewidth}" + r"p{0.15\linewidth}" * len(methods)
            yield _table(" ".join(caption), ["Data set", *map(_wrapping, methods)], part, align)
            caption = [f"Mean {subject}, continued."]

    rows = [
        [*map(_wrapping, (ours, theirs)), f"{wins}/{ties}/{losses}", _p_cell(holm), finding]
        for ours, theirs, wins, ties, losses, _, holm, finding in ranking.pairs().to_numpy()
    ]
    test = ranking.friedman
    for part in _in_parts(rows, _MOST_ROWS):
        yield _table(
            f"{ranking.how_tested} W/T/L counts the sets won, tied and lost. "
            f"The Friedman statistic is {test.statistic:.2f} ({p_text(test.p_value)}).",
            ["Method", "Against", "W/T/L", "Holm p", "Finding"],
            part,
            r"p{0.21\linewidth}" * 2 + "crl",
        )


def _p_cell(value: float) -> str:
    return "$<0.001$" if value < 0.001 else f"{value:.3f}"


def _in_parts(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
