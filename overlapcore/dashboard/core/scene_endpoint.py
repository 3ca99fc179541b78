"""Answers a slider over plain HTTP, without running the script.

A rerun makes the browser rebuild the whole page, which takes longer than fitting and drawing.
So the picture follows the hand by this route, and Streamlit hears of the value at the first pause.
"""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response

from overlapcore.dashboard.core.link import Link, visitor_link
from overlapcore.dashboard.core.settings import Number

# On a reused connection, TCP holds the body back for 40 ms, until the headers are acknowledged.
_HEADERS = {"Cache-Control": "no-store", "Connection": "close"}


@dataclass
class _Endpoint:
    sliders: Sequence[Number]
    answer: Callable[..., bytes]
    link: Link


# Only its session keeps an endpoint alive, so the visitor's data goes when the visitor does.
_by_token: WeakValueDictionary[str, _Endpoint] = WeakValueDictionary()


def register(key: str, sliders: Sequence[Number], answer: Callable[..., bytes]) -> str:
    """Returns the secret under which `answer` can be called with the sliders' values."""
    token = st.session_state.setdefault(f"token-{key}", secrets.token_urlsafe(24))
    endpoint = _Endpoint(sliders, answer, visitor_link())
    _by_token[token] = st.session_state[f"endpoint-{key}"] = endpoint
    return token


def respond(request: Request) -> Response:
    """A refusal needs no words: the rerun that follows shows the reason on the page."""
    endpoint = _by_token.get(request.headers.get("scene-token", ""))
    if endpoint is None:
        return Response(status_code=404)
    try:
        values = [each.parse(request.query_params.get(each.key, "")) for each in endpoint.sliders]
        # Kept at once, because leaving the page cancels the rerun that would have kept them.
        for slider, value in zip(endpoint.sliders, values, strict=True):
            endpoint.link.chosen[slider.key] = slider.format(value)
        body = endpoint.answer(*values)
    except ValueError:
        return Response(status_code=422)
    return Response(body, media_type="application/json", headers=_HEADERS)
