"""Comparing names that people spell in several ways, and quoting them in messages."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count as numbers_from

_WHOLE_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,14})(?:,00?|(?:\.\d*)?(?:[eE][-+]?\d\d?)?)")


def spell(text: str) -> str:
    """One spelling for what is plainly the same: 1, +1 and 1.0, or both Unicode forms of é."""
    if _WHOLE_NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """A key shared by names that differ only in case, spacing, letter width or a final stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return spell(plain.removesuffix(".") or plain)


def same_spellings(counts: Mapping[str, int]) -> list[list[str]]:
    """Gather the texts that `fold` cannot tell apart, each list with its commonest first."""
    spellings: dict[str, list[str]] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        spellings.setdefault(fold(text), []).append(text)
    return list(spellings.values())


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name itself, or else the only one that is another spelling of it."""
    names = list(names)
    if wanted in names:
        return wanted
    alike = [name for name in names if fold(name) == fold(wanted)]
    return alike[0] if len(alike) == 1 else None


def listed(items: Iterable[str], most: int = 8) -> str:
    """The first few items, for a message: "a, b and 3 more"."""
    items = list(items)
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def quoted(names: Iterable[str], most: int = 8) -> str:
    """`listed`, with each name in quotation marks, and cut if it is long."""
    return listed((repr(name if len(name) <= 40 else f"{name[:39]}…") for name in names), most)


def plural(count: int, noun: str) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(count, noun)}"


def percent(share: float) -> str:
    """A whole percentage, with decimals where it would round to none or all."""
    return f"{share:.2%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def first_sentence(text: str) -> str:
    """Of our own words. A user's name may hold a full stop."""
    return text.partition(". ")[0].removesuffix(".") + "."


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself or, if that is taken, the first free one of "name (2)", "name (3)"…"""
    tries = (name if number == 1 else f"{name} ({number})" for number in numbers_from(1))
    return next(each for each in tries if each not in taken)


def distinct_names(wanted: Iterable[str]) -> list[str]:
    """The names in order, with each repeat numbered as `unused_name` does."""
    names: dict[str, None] = {}
    for name in wanted:
        names[unused_name(name, names)] = None
    return list(names)


def who_has(leaders: Sequence[str]) -> str:
    """The start of a sentence on the best score: "A has", or "A and B tie for"."""
    return f"{named_methods(leaders)} {'has' if len(leaders) == 1 else 'tie for'}"


def named_methods(names: Sequence[str], joiner: str = "and") -> str:
    """Up to three names, or else their number."""
    if len(names) > 3:
        return f"{len(names)} methods" if joiner == "and" else f"the other {len(names)}"
    return f" {joiner} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
