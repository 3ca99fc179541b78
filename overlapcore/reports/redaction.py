"""Keeps the table's cells, and the author's folders, out of a report."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from overlapcore.data.source import Source, without_folders
from overlapcore.text import quoted

_QUOTED = re.compile(r"""(?<!\w)(sheet )?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_WILD_VALUE = re.compile(r"(\([\d,]+ cells?), (?:up to )?[-+.\de]+\)")
# An error that we did not word starts with its type's name, and may go on to print any values.
_OTHERS_ERROR = re.compile(r"(?:^|(?<=\. ))(\w+): .*")
_OTHERS_ERROR_IN_A_NOTICE = re.compile(r"(\w+Error): .*")


class Redactor:
    """Unless `rows` are allowed, blanks all that a notice quotes but for one of the `names`.

    So a new notice is safe without being listed here. `errors` are those of the failed fits.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        names: Iterable[object],
        errors: Iterable[str] = (),
        *,
        rows: bool,
    ) -> None:
        self._rows = rows
        self._paths = {
            spelling: short.name
            for full, short in zip(sources, without_folders(*sources), strict=True)
            for spelling in (full.name, str(PurePath(full.name)))
        }
        self._errors = {error: _OTHERS_ERROR.sub(r"\1: […]", error) for error in errors}
        classes = (name for each in sources for name in each.options.leave_out)
        texts = {*map(str, names), *classes, *self._paths.values()}
        self._names = {form for name in texts for form in (repr(name), quoted([name]))}

    def __call__(self, text: str) -> str:
        if self._rows:
            return _replaced(text, self._paths)
        text = _replaced(_replaced(text, self._errors), self._paths)
        text = _OTHERS_ERROR_IN_A_NOTICE.sub(r"\1: […]", _WILD_VALUE.sub(r"\1)", text))
        return _QUOTED.sub(lambda m: m[0] if m[1] or m[2] in self._names else "[…]", text)


def _replaced(text: str, changes: dict[str, str]) -> str:
    for old in sorted(changes, key=len, reverse=True):
        text = text.replace(old, changes[old])
    return text
