"""Serves the live plot's scripts, so that pages need nothing from outside the server."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

_FOLDER = "live-plot"
_STATIC = Path(__file__).with_name("static")


def routes(scene: Callable[[Request], Response]) -> list[BaseRoute]:
    plotly_js = str(files("plotly") / "package_data" / "plotly.min.js")
    prefix = "/".join(filter(None, [st.get_option("server.baseUrlPath").strip("/"), _FOLDER]))
    return [
        Route(f"/{prefix}/plotly.min.js", lambda _: FileResponse(plotly_js)),
        Route(f"/{prefix}/scene", scene),
        Mount(f"/{prefix}", StaticFiles(directory=_STATIC)),
    ]


def component(module: str) -> Any:
    """A component whose code is the static module of that name.

    Streamlit resends inline code with every redraw, so only the import is inline.
    """
    return st.components.v2.component(
        f"overlapcore_{module}",
        js=f'const url = new URL("{_FOLDER}/{module}.js", document.baseURI);\n'
        "export default (await import(url.href)).default;",
        # Plotly puts its styles in the document's head, out of a shadow root's reach.
        isolate_styles=False,
    )


@cache
def stylesheet() -> str:
    return f"<style>{(_STATIC / 'style.css').read_text(encoding='utf-8')}</style>"
