"""The dashboard's own scripts and styles."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

ROUTE = "live-plot"
STATIC = Path(__file__).with_name("static")


def component(module: str) -> Any:
    """A component whose code is the static module of that name.

    Streamlit resends inline code with every redraw, so only the import is inline.
    """
    return st.components.v2.component(
        f"overlapcore_{module}",
        js=f'const url = new URL("{ROUTE}/{module}.js", document.baseURI);\n'
        "export default (await import(url.href)).default;",
        # Plotly puts its styles in the document's head, out of a shadow root's reach.
        isolate_styles=False,
    )


@cache
def stylesheet() -> str:
    return f"<style>{(STATIC / 'style.css').read_text(encoding='utf-8')}</style>"
