"""What the dashboard adds to Streamlit's server: its routes, its cookie, and its start and end."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import quote

import psutil
import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from overlapcore.dashboard.core import internals
from overlapcore.dashboard.core.live.channel import ROUTE, STATIC, audience, serve_socket
from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.own_data import COOKIE, Visitor
from overlapcore.dashboard.core.state.store import DOWNLOADS, STORE
from overlapcore.models.kernel import thread_pools
from overlapcore.reports.document import PLOTLY_JS

_COOKIE_SECONDS = 30 * 24 * 3600


def routes() -> list[BaseRoute]:
    """Scripts, scenes and downloads. Pages need nothing from outside the server."""
    prefix = "/".join(filter(None, [st.get_option("server.baseUrlPath").strip("/"), ROUTE]))
    scripts = StaticFiles(directory=STATIC)
    plotly = StaticFiles(directory=Path(str(PLOTLY_JS)).parent)
    return [
        WebSocketRoute(f"/{prefix}/socket", serve_socket),
        Route(f"/{prefix}/download/{{id}}", _download),
        Mount(f"/{prefix}/scripts", _with_headers(scripts, _revalidate)),
        Mount(f"/{prefix}/plotly", _with_headers(plotly, _revalidate)),
    ]


def _download(request: Request) -> Response:
    """Streamlit's own download addresses serve whoever has them."""
    visitor, headers = Visitor.of(request.cookies.get(COOKIE)), {"cache-control": "no-store"}
    if (file := DOWNLOADS.get(visitor.id, request.path_params["id"])) is None:
        reason = "A download lasts a few minutes, and only for the browser that asked for it."
        return PlainTextResponse(reason, 404, headers)
    name, content = file
    headers["content-disposition"] = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return Response(content, headers=headers, media_type="application/octet-stream")


def with_visitor_cookie(app: ASGIApp) -> ASGIApp:
    """Middleware that gives or renews the cookie with each page, before its WebSocket opens."""
    return _with_headers(app, _give_cookie)


def _give_cookie(request: HTTPConnection, headers: MutableHeaders) -> None:
    if headers.get("content-type", "").startswith("text/html"):
        secret = Visitor.of(request.cookies.get(COOKIE)).id
        cookie = f"{COOKIE}={secret}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        headers.append("set-cookie", f"{cookie}; Secure" if request.url.is_secure else cookie)
        # From a cache, a page would come with no cookie, or with another visitor's.
        headers["cache-control"] = "no-store"


def _revalidate(_: HTTPConnection, headers: MutableHeaders) -> None:
    """Or a browser would keep an old script for days after the server is upgraded."""
    headers["cache-control"] = "no-cache"


def _with_headers(app: ASGIApp, add: Callable[[HTTPConnection, MutableHeaders], None]) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                add(HTTPConnection(scope), MutableHeaders(scope=message))
            await send(message)

        await app(scope, receive, send_with_headers)

    return serve


def _announce() -> None:
    """Print where the dashboard is, in place of Streamlit's welcome message."""
    hosts = [st.get_option("server.address")]
    if hosts[0] in (None, "0.0.0.0", "::"):
        own = (each for card in psutil.net_if_addrs().values() for each in card)
        hosts = [each.address for each in own if each.family == socket.AF_INET]
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    port, path = st.get_option("server.port"), st.get_option("server.baseUrlPath").strip("/")
    for name in hosts:
        address = f"[{name}]" if ":" in name else name
        print(f"The dashboard is at {scheme}://{address}:{port}/{path}", flush=True)


async def _expire_unused_data() -> None:
    while True:
        await asyncio.sleep(60)
        for kept in (STORE, DOWNLOADS, JOBS):
            kept.expire()


async def _review_jobs() -> None:
    while True:
        await asyncio.sleep(0.5)
        await asyncio.to_thread(JOBS.review, *audience())


@asynccontextmanager
async def lifespan(_app: object, prepare: Callable[[], object]) -> AsyncIterator[None]:
    """`prepare` starts the background work that pages open on."""
    internals.keep_address_private()
    internals.let_callbacks_finish()
    # Starlette would move an upload of over 1 MB to a temporary file. 0 means never.
    MultiPartParser.spool_max_size = 0
    _announce()
    # Idle BLAS threads spin after every small product, on cores that other visitors need.
    # OpenMP's limit holds for one thread only, so each frame and each page's run sets its own.
    thread_pools().limit(limits=1, user_api="blas")
    # A full collection would walk through all the libraries, and stall a drag for a moment.
    gc.freeze()
    prepare()
    chores = [asyncio.create_task(each()) for each in (_expire_unused_data, _review_jobs)]
    try:
        yield
    finally:
        for chore in chores:
            chore.cancel()
        JOBS.close()
