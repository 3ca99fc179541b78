"""Users' text, escaped for the places where Streamlit reads Markdown."""

import re

from overlapcore.dashboard.core.state.option_controls import control_of
from overlapcore.errors import InputError
from overlapcore.notices import worded

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji, icons and arrows after Markdown has removed the backslashes.
_LATE_MARKUP = re.compile(r"(?<=:)(?=\S)|(?<=@)(?=\w)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])")
_ESCAPED_BOLD = re.compile(r"\\\*\\\*(?=\S)(.+?)(?<=\S)\\\*\\\*")
_WORD_JOINER = "\u2060"


def md(text: object) -> str:
    """Text that Markdown shows as it is, on one line."""
    line = _LATE_MARKUP.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def with_bold(text: str) -> str:
    """As `md`, but lines stay apart, and ``**two stars**`` make bold."""
    return "  \n".join(_ESCAPED_BOLD.sub(r"**\1**", md(line)) for line in text.splitlines())


def for_page(message: str | InputError) -> str:
    """A notice or an error as Markdown, with each of its options named by its control."""
    return md(worded(message.notice if isinstance(message, InputError) else message, control_of))
