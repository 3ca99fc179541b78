"""Every use of what Streamlit does not document. ``live/static/streamlit.js`` has the browser's.

tests/browser/test_internals.py has a test for each, which fails if Streamlit changes it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from streamlit import net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SafeSessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile


def came_by_history() -> bool:
    """Whether Back or Forward began this run. On one page, nothing public tells it from a rerun."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def connection_check() -> Callable[[], bool]:
    """Tells any thread whether this run's tab is connected. No public event says that it left."""
    context = get_script_run_ctx()
    id = context.session_id if context else ""
    return lambda: runtime.exists() and runtime.get_instance().is_active_session(id)


def take_upload(file: object) -> tuple[str, bytes] | None:
    """An upload's name and bytes. Streamlit's own copy goes, or it would outlast Forget my data.

    On a busy server an uploader's callback may come again, with a stand-in for the removed file.
    """
    context = get_script_run_ctx()
    if not (isinstance(file, UploadedFile) and context):
        return None
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.name.replace("%22", '"'), file.getvalue()  # As browsers send it.


def keep_address_private() -> None:
    """Streamlit asks an outside service for this machine's public address when a WebSocket comes
    from an unknown origin. No setting stops that without allowing every origin.
    """
    net_util.get_external_ip = cache(lambda: None)


@cache
def let_callbacks_finish() -> None:
    """Streamlit stops a callback at its next use of the session state or of the page, if another
    rerun is asked for, and never calls it again. An upload, a choice or a press would be lost.
    """
    run_callbacks = SafeSessionState.on_script_will_rerun

    def uninterrupted(state: SafeSessionState, *args: Any, **kwargs: Any) -> None:
        runner = vars(state)["_yield_callback"].__self__
        runner._execing = False  # It stops a script only while this is set.
        try:
            run_callbacks(state, *args, **kwargs)
        finally:
            runner._execing = True

    SafeSessionState.on_script_will_rerun = uninterrupted  # type: ignore[assignment,method-assign]
