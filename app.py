"""The dashboard's navigation. Start it with ``streamlit run app.py``."""

from functools import partial

import streamlit as st
from starlette.middleware import Middleware

from overlapcore.dashboard.compare.controls import prepare_opening
from overlapcore.dashboard.core.server import lifespan, routes, with_visitor_cookie
from overlapcore.dashboard.core.shell import show

PAGES = {
    "home": "Home",
    "data": "Data",
    "overlap": "Overlap",
    "schemes": "Schemes",
    "hyperplanes": "Hyperplanes",
    "ensemble": "Ensemble",
    "tune": "Tune",
    "compare": "Compare",
    "papers": "Papers",
}


def main() -> None:
    st.set_page_config("overlapcore", layout="wide", initial_sidebar_state=250)
    pages = [
        st.Page(f"pages/{name}.py", title=title, default=name == "home")
        for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    show(page.url_path, page.run, [each.url_path for each in pages])


app = st.App(
    main,
    routes=routes(),
    middleware=[Middleware(with_visitor_cookie)],
    lifespan=partial(lifespan, prepare=prepare_opening),
)
