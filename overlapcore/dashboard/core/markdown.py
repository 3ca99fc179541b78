"""Users' text, escaped for the places where Streamlit reads Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji, icons and arrows after Markdown has removed the backslashes.
_LATE_MARKUP = re.compile(r"(?<=:)(?=\S)|(?<=@)(?=\w)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])")
_ESCAPED_BOLD = re.compile(r"\\\*\\\*(?=\S)(.+?)(?<=\S)\\\*\\\*")
_ADDRESS = re.compile(r"(\b(?:https?://|www\.)[^\s`*<>\[\]|“”]*[\w/=#])")
_WORD_JOINER = "\u2060"


def md(text: object) -> str:
    """Text that Markdown shows as it is, on one line.

    A web address is set as code, where it needs no escape to stay text, and so copies whole.
    """
    parts = _ADDRESS.split(" ".join(str(text).split()))
    return "".join(f"`{part}`" if at % 2 else _escaped(part) for at, part in enumerate(parts))


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _LATE_MARKUP.sub(_WORD_JOINER, text))


def with_bold(text: str) -> str:
    """As `md`, but lines stay apart, and ``**two stars**`` make bold."""
    return "  \n".join(_ESCAPED_BOLD.sub(r"**\1**", md(line)) for line in text.splitlines())
