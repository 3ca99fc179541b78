"""Files from the browser and to it. A refusal is shown at its control, and changes nothing."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

from overlapcore.dashboard.core.internals import take_upload
from overlapcore.dashboard.core.live.channel import ROUTE
from overlapcore.dashboard.core.page import for_page, session, visitor
from overlapcore.dashboard.core.state.store import DOWNLOADS
from overlapcore.errors import OUT_OF_MEMORY, InputError


def file_control(label: str, help: str, receive: Callable[[str, bytes], None]) -> None:
    """An uploader that hands over its file's name and bytes, and empties."""
    # A new key is the only way to empty the control.
    count = st.session_state.get(f"received-{label}", 0)
    key = f"{label}-{count}"

    def hand_over() -> None:
        if file := take_upload(st.session_state[key]):
            st.session_state[f"received-{label}"] = count + 1
            receive(*file)

    st.file_uploader(label, key=key, help=help, on_change=_refusable(label, hand_over), width=340)
    _show_refusal(label)


def download_button(
    label: str, make: Callable[[], bytes | str], name: str | Callable[[], str], **options: Any
) -> None:
    """The file is made when the button is pressed, and only this visitor can fetch it."""

    def offer() -> None:
        with st.spinner("Saving…", show_time=True):
            id, content = secrets.token_urlsafe(16), make()
        DOWNLOADS.put(visitor().id, id, (name() if callable(name) else name, content), len(content))
        session().ask_browser(download=f"{ROUTE}/download/{id}")

    _show_refusal(label)
    st.button(label, on_click=_refusable(label, offer), **{"key": f"file-{label}", **options})


def _refusable(label: str, callback: Callable[[], None]) -> Callable[[], None]:
    def attempt() -> None:
        try:
            callback()
        except InputError as error:
            st.session_state[f"refusal-{label}"] = for_page(error)
        except MemoryError:
            st.session_state[f"refusal-{label}"] = OUT_OF_MEMORY

    return attempt


def _show_refusal(label: str) -> None:
    if refusal := st.session_state.pop(f"refusal-{label}", None):
        st.container(key=f"refused-{label}").error(refusal)
