"""ARFF's values and rows, as in Weka's manual: https://waikato.github.io/weka-wiki/arff_stable/"""

import re
from collections.abc import Iterable, Iterator, Sequence

from overlapcore.errors import InputError
from overlapcore.text import counted

QUOTED = r"""'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.|"")*+\""""

# A quoted value, a comment, a word or a mark. A quotation mark that is never closed is a mark.
_TOKEN = re.compile(rf"""{QUOTED}|%.*|[^\s,{{}}%'"][^\s,{{}}%]*|\S""", re.ASCII)
_NEEDS_TOKENS = re.compile(r"""[\s{}%'"]""")
_ESCAPE = r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[0-3]?[0-7]{1,2}|.)"
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_MARKS = frozenset("{}'\"")


def unquoted(token: str) -> str:
    """A name or value without its quotation marks and backslashes."""
    quote = token[:1]
    if quote not in ("'", '"') or token[1:][-1:] != quote:
        return token
    text = token[1:-1]
    return re.sub(f"{_ESCAPE}|{quote * 2}", _unescaped, text) if {"\\", quote} & {*text} else text


def nominal_values(declaration: str) -> list[str]:
    """The values in a declaration such as ``{low, 'very high'}``."""
    tokens = [token for token in _tokens(declaration) if token not in _MARKS]
    return [unquoted(value) for value in (_between_commas(tokens) if "," in tokens else tokens)]


def read_rows(
    lines: Iterable[str], first_line: int, omitted: Sequence[str], notices: list[str]
) -> Iterator[list[str]]:
    """Each row's cells, blank where missing. `omitted` has what a sparse row leaves out."""
    weighted = 0
    for number, line in enumerate(lines, start=first_line):
        if not (line := line.strip()):
            continue
        if not _NEEDS_TOKENS.search(line) and line.count(",") == len(omitted) - 1:
            yield ["" if value == "?" else value for value in line.split(",")]
            continue
        tokens = _tokens(line)
        if all(token == "," for token in tokens):
            continue
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            weighted += 1
            tokens = tokens[: -4 if tokens[-4] == "," else -3]
        sparse = tokens[:1] == ["{"]
        cells = _sparse_row(tokens, omitted) if sparse else _dense_row(tokens, len(omitted))
        if cells is None:
            raise InputError(
                f"Line {number} is not an ARFF row of {len(omitted)} values. Mend that line."
            )
        yield cells
    if weighted:
        notices.append(
            f"The file gives weights to {counted(weighted, 'row')}. Weights are not used: every "
            "row counts once."
        )


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _dense_row(tokens: list[str], width: int) -> list[str] | None:
    values = [token for token in tokens if token != ","]
    if len(values) != width:
        # Weka would stop here. Other programs leave gaps blank, and spaces without quotes.
        values = _between_commas(tokens)
    if len(values) != width or not _MARKS.isdisjoint(tokens):
        return None
    return list(map(_cell, values))


def _sparse_row(tokens: list[str], omitted: Sequence[str]) -> list[str] | None:
    entries = [token for token in tokens[1:-1] if token != ","]
    if tokens[-1] != "}" or len(entries) % 2 or not _MARKS.isdisjoint(entries):
        return None
    cells = list(omitted)
    for index, value in zip(entries[::2], entries[1::2], strict=True):
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(cells)):
            return None
        cells[int(index)] = _cell(value)
    return cells


def _between_commas(tokens: list[str]) -> list[str]:
    values: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            values.append([])
        else:
            values[-1].append(token)
    return [" ".join(words) for words in values]


def _cell(token: str) -> str:
    return "" if token == "?" else unquoted(token)


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if code is None:  # a doubled quotation mark, as KEEL writes one
        return found[0][0]
    if len(code) == 5:
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)
