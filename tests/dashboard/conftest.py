import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from html import unescape
from urllib.parse import parse_qsl
from uuid import uuid4

import pytest
from streamlit.testing.v1 import AppTest

from overlapcore.dashboard.core.state.jobs import JOBS
from overlapcore.dashboard.core.state.own_data import OwnTable, Visitor
from overlapcore.dashboard.core.state.session import Session
from overlapcore.dashboard.core.state.store import DOWNLOADS, STORE
from overlapcore.paths import APP_ROOT


@dataclass
class Run:
    app: AppTest

    @property
    def plots(self):
        """What each live plot was sent, by its key."""
        payloads = (element.proto.bytes for element in self.app.get("bidi_component"))
        messages = [json.loads(payload.partition(b"\n")[2]) for payload in payloads if payload]
        return {message["key"]: message for message in messages}

    @property
    def links(self):
        """The text and query of each table cell that opens Compare."""
        html = "".join(element.proto.body for element in self.app.get("html"))
        found = re.findall(r'<a href="compare\?([^"]*)"[^>]*>(.*?)</a>', html)
        return [(re.sub("<.*?>", "", text), dict(parse_qsl(unescape(to)))) for to, text in found]

    def sliders(self, key):
        """What each slider of a plot shows, by its label."""
        return {each["label"]: each["shown"] for each in self.plots[key]["sliders"]}

    def control(self, setting):
        """The widget of a setting."""
        start = f"setting-{setting}--"
        [widget] = (each for each in self.app if str(getattr(each, "key", "")).startswith(start))
        return widget

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click().run()

    def go_to(self, step):
        """Open one of the Data page's steps."""
        [steps] = (each for each in self.app.segmented_control if each.label == "Step")
        assert not steps.set_value(step).run().exception
        return self

    def upload(self, name, content, step="1 Upload"):
        assert not self.go_to(step).app.file_uploader[0].upload(name, content).run().exception
        return self

    @property
    def session(self):
        return self.app.session_state["session"]

    @property
    def channel(self):
        return self.app.session_state["channel"]

    def download(self, label):
        """The name and contents of the file that a button gives."""
        self.press(label)
        id = self.session.requests[-1]["download"].rpartition("/")[2]
        return DOWNLOADS.get(self.session.visitor.id, id)

    def searched(self):
        """Once the Tune page has its whole surface."""
        while not any(each.label in ("Save its spec", "Run") for each in self.app.button):
            assert not (self.app.exception or self.app.error)
            time.sleep(0.1)
            self.app.run()
        return self

    def scene(self, key):
        return self.plots[key]["scene"]


class Threads(ThreadPoolExecutor):
    """In place of worker processes, which cost seconds to start. The browser tests use those."""

    def kill(self):
        self.shutdown()


@pytest.fixture(scope="module", autouse=True)
def fresh_jobs():
    """A job that ran on into other tests would catch their warnings."""
    JOBS.__init__(lambda: Threads(1))
    yield
    JOBS.close()


def _script(path):
    import runpy

    from overlapcore.dashboard.core.shell import show

    show("" if path.stem == "home" else path.stem, lambda: runpy.run_path(str(path)))


@pytest.fixture
def page(monkeypatch):
    """Runs a page without a browser. `own` is an uploaded Dataset; the rest is the URL's query."""
    # Links need the navigation, which the browser tests cover.
    monkeypatch.setattr("streamlit.page_link", lambda *args, **kwargs: None)

    def run(name, own=None, **query):
        path = APP_ROOT / "pages" / f"{name}.py"
        app = AppTest.from_function(_script, args=(path,), default_timeout=120)
        if own is not None:
            visitor = uuid4().hex
            app.session_state["session"] = Session(Visitor(visitor))
            STORE.put(visitor, "uploaded-own", OwnTable("uploaded", "own", own.name, own), 0)
            query = {"data": "uploaded", "table": "own"} | query
        app.query_params.update({key: str(value) for key, value in query.items()})
        app.run()
        assert not app.exception
        return Run(app)

    return run


@pytest.fixture
def tuned(page):
    """Opens the Tune page, and waits for its search."""
    return lambda own=None, **query: page("tune", own, **query).searched()
