"""The dashboard's navigation. Start it with ``streamlit run app.py``."""

from functools import partial

import streamlit as st
from starlette.middleware import Middleware

from overlapcore.dashboard.compare.controls import prepare_opening
from overlapcore.dashboard.core.shell import lifespan, routes, show
from overlapcore.dashboard.core.state.visitor import with_visitor_cookie

PAGES = {
    "home": "Home",
    "data": "Data",
    "overlap": "Overlap",
    "schemes": "Schemes",
    "hyperplanes": "Hyperplanes",
    "ensemble": "Ensemble",
    "compare": "Compare",
    "papers": "Papers",
}


def main() -> None:
    st.set_page_config("overlapcore", layout="wide", initial_sidebar_state=250)
    pages = [
        st.Page(f"pages/{name}.py", title=title, default=name == "home")
        for name, title in PAGES.items()
    ]
    show(st.navigation(pages, position="top"), [page.url_path for page in pages])


app = st.App(
    main,
    routes=routes(),
    middleware=[Middleware(with_visitor_cookie)],
    lifespan=partial(lifespan, prepare=prepare_opening),
)
