"""A bare Streamlit app that shows what each function of internals.py does."""

import time
from unittest.mock import Mock

import streamlit as st
from streamlit import net_util
from streamlit.runtime.scriptrunner import get_script_run_ctx

from overlapcore.dashboard.core import internals


@st.cache_resource
def patch_server():
    """Streamlit's request for the public address goes to the mock that this returns."""
    assert callable(net_util._make_blocking_http_get)
    net_util._make_blocking_http_get = Mock(return_value=None)
    net_util.get_internal_ip = Mock(return_value="127.0.0.1")
    internals.keep_address_private()
    internals.let_callbacks_finish()
    return net_util._make_blocking_http_get


def take():
    file, context = st.session_state["file"], get_script_run_ctx()

    def copies():
        return len(context.uploaded_file_mgr.get_files(context.session_id, [file.file_id]))

    before = copies()
    name, content = internals.take_upload(file)
    note = f"took {name} of {len(content)} bytes; copies: {before} before, {copies()} after"
    st.session_state["note"] = note


def slow():
    with st.spinner():
        time.sleep(3)
    st.session_state["note"] = "the slow callback finished"


@st.cache_resource
def tabs():
    return []


if "known" not in st.session_state:
    st.session_state["known"] = True
    tabs().append(internals.connection_check())
st.text(f"open tabs: {sum(is_open() for is_open in tabs())}.")
requests = patch_server().call_count
asked = net_util.get_external_ip.cache_info().misses > 0
st.text(f"by history: {internals.came_by_history()}")
st.text(f"asked for the public address: {asked}; requests: {requests}")
st.text(st.session_state.get("note", ""))
st.file_uploader("File", key="file", on_change=take)
st.button("Slow", on_click=slow)
st.button("Again")
