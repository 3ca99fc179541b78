"""The secret by which a browser tab finds its jobs again after a reload."""

import secrets

import streamlit as st

from overlapcore.ui.assets import component


def visitor_secret() -> str | None:
    """None until the tab has answered, which takes one rerun. Call it once a run."""
    state = st.session_state

    def remember() -> None:
        if secret := state["visitor"]["secret"]:
            state["visitor-secret"] = str(secret)

    known = state.get("visitor-secret")
    offered = known or state.setdefault("offered-secret", secrets.token_urlsafe(24))
    component("visitor")(
        key="visitor", data={"offered": offered, "known": bool(known)}, on_secret_change=remember
    )
    return known
