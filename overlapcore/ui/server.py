"""What the dashboard adds to Streamlit's server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

import streamlit as st
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from overlapcore.models.threads import thread_pools
from overlapcore.ui import shortcut
from overlapcore.ui.assets import ROUTE, STATIC
from overlapcore.ui.jobs import JOBS


def routes() -> list[BaseRoute]:
    """The live plot's scripts and scenes. Pages need nothing from outside the server."""
    plotly_js = str(files("plotly") / "package_data" / "plotly.min.js")
    prefix = "/".join(filter(None, [st.get_option("server.baseUrlPath").strip("/"), ROUTE]))
    return [
        Route(f"/{prefix}/plotly.min.js", lambda _: FileResponse(plotly_js)),
        Route(f"/{prefix}/scene", shortcut.respond),
        Mount(f"/{prefix}", StaticFiles(directory=STATIC)),
    ]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    # Idle BLAS threads spin after every small product, on cores that other visitors need.
    thread_pools().limit(limits=1, user_api="blas")
    try:
        yield
    finally:
        JOBS.close()
