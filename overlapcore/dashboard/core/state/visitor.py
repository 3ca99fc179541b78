"""Which browser is asking. A cookie says so, never the URL, which people share."""

import re
import secrets
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "overlapcore-visitor"
_COOKIE_SECONDS = 30 * 24 * 3600


_ACTING_FOR: ContextVar[dict[Any, Any] | None] = ContextVar("acting_for", default=None)


def session() -> MutableMapping[Any, Any]:
    """Where the visitor's id and link are: Streamlit's session state, unless `acting_for`."""
    return _ACTING_FOR.get() or st.session_state


@contextmanager
def acting_for(visitor: str, link: object) -> Iterator[None]:
    """Let settings and the visitor's data be used outside a script run."""
    token = _ACTING_FOR.set({"visitor": visitor, "link": link})
    try:
        yield
    finally:
        _ACTING_FOR.reset(token)


def visitor_id() -> str:
    """The secret that owns this browser's data and jobs. Without cookies, it lasts one session."""
    state = session()
    if "visitor" not in state:
        state["visitor"] = _valid_or_new(st.context.cookies.get(_COOKIE))
    return state["visitor"]


def _valid_or_new(secret: object) -> str:
    valid = isinstance(secret, str) and re.fullmatch(r"[0-9a-f]{48}", secret)
    return str(secret) if valid else secrets.token_hex(24)


def with_visitor_cookie(app: ASGIApp) -> ASGIApp:
    """Middleware that gives or renews the cookie with each page, before its WebSocket opens."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("set-cookie", _cookie(HTTPConnection(scope)))
                    # From a cache, a page would come with no cookie, or with another visitor's.
                    headers["cache-control"] = "no-store"
            await send(message)

        await app(scope, receive, send_with_cookie)

    return serve


def _cookie(request: HTTPConnection) -> str:
    secret = _valid_or_new(request.cookies.get(_COOKIE))
    secure = "; Secure" if request.url.is_secure else ""
    return f"{_COOKIE}={secret}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
