from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import numpy as np
import pytest

from overlapcore.data.source import Source
from overlapcore.errors import InputError
from overlapcore.io import catalogue
from overlapcore.io.catalogue import CATALOGUE, External
from overlapcore.io.loading import load_dataset, load_source

FOURCLASS = "".join(f"{'+1' if row < 307 else '-1'} 1:{row} 2:{row % 9}\n" for row in range(862))


class Home(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.server.answer(self)

    def log_message(self, *_):
        pass

    def send(self, body, **headers):
        self.send_response(200)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def stall(self):
        self.server.closing.wait()

    def stall_midway(self):
        self.send(FOURCLASS[:100], Content_Length=len(FOURCLASS))
        self.stall()

    def trickle(self):
        self.send("")
        with suppress(OSError):
            while not self.server.closing.wait(0.02):
                self.wfile.write(b"1")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path / "sets"))
    return tmp_path / "sets"


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """A server on loopback that stands in for every set's home. Set its `answer`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Home) as server:
        server.requests, server.closing = 0, Event()
        for name, entry in CATALOGUE.items():
            if isinstance(entry, External):
                url = f"http://127.0.0.1:{server.server_port}/{name}"
                monkeypatch.setitem(CATALOGUE, name, replace(entry, url=url))
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


def serve_pima(home, negatives):
    lines = ["@relation pima", *(f"@attribute 'a{n}' real" for n in range(8))]
    lines += ["@attribute 'class' { tested_negative, tested_positive}", "@data"]
    for n, row in enumerate(np.arange(768 * 8).reshape(768, 8) / 8):
        label = "tested_negative" if n < negatives else "tested_positive"
        lines.append(",".join([*map(str, row), label]))
    text = "\n".join(lines)
    home.answer = lambda reply: reply.send(text, Content_Length=len(text))


@pytest.mark.parametrize("name", [n for n, e in CATALOGUE.items() if not isinstance(e, External)])
def test_each_set_keeps_all_its_columns(name):
    data = load_dataset(name)
    assert data.X.shape == CATALOGUE[name].shape
    assert set(data.X.dtypes) == {np.dtype(float)}
    assert data.notices == ()


def test_ionosphere():
    data = load_dataset("ionosphere")
    assert (data.X.shape, data.counts, data.positive) == (
        (351, 34),
        {"bad": 126, "good": 225},
        "bad",
    )
    assert data.X["V3"][0] == 0.99539


def test_nothing_is_downloaded_unasked(home, folder):
    with pytest.raises(InputError, match=r"download=.*openml\.org/d/37.*pima\.arff") as error:
        load_dataset("pima")
    assert str(folder) not in str(error.value)  # A page shows this message to any visitor.
    assert not CATALOGUE["pima"].available
    assert home.requests == 0


# The last value is 6.25. Cut to 6.2, the table still has all its rows and classes.
WHOLE = FOURCLASS[:-1] + ".25\n"
CUT = WHOLE[:-2]
FAULTS = {
    "stalls": (Home.stall, "timed out"),
    "stalls midway": (Home.stall_midway, "timed out"),
    "trickles": (Home.trickle, "took over"),
    "fails": (lambda reply: reply.send_error(503), "503"),
    "hangs up": (lambda reply: None, "closed connection"),
    "truncates": (lambda reply: reply.send(CUT, Content_Length=len(WHOLE)), "cut off"),
    "truncates, with no length": (lambda reply: reply.send(CUT), "cut off"),
    "truncates a chunk": (
        lambda reply: reply.send(f"{len(WHOLE):x}\r\n{CUT}", Transfer_Encoding="chunked"),
        "IncompleteRead",
    ),
    "sends a login page": (lambda reply: reply.send("<html>Log in</html>\n"), "web page"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_download_names_its_cause_and_the_remedy(home, folder, monkeypatch, fault):
    home.answer, cause = FAULTS[fault]
    if fault.startswith("stalls"):
        monkeypatch.setattr(catalogue, "_SILENT_SECONDS", 0.2)
    if fault == "trickles":
        monkeypatch.setattr(catalogue, "_DOWNLOAD_SECONDS", 0.2)
    with pytest.raises(InputError, match=rf"{cause}.*binary/fourclass.*OVERLAPCORE_DATA"):
        load_dataset("fourclass", download=True)
    assert not folder.exists()


def test_a_download_is_renamed_and_kept(home):
    serve_pima(home, 500)
    load_dataset("pima", download=True)
    data = load_dataset("pima", download=True)
    assert home.requests == 1
    assert (data.counts, data.X["glucose"][0]) == ({"neg": 500, "pos": 268}, 0.125)


def test_a_download_of_the_wrong_shape_is_not_kept(home):
    serve_pima(home, 400)
    with pytest.raises(InputError, match="The download is not pima"):
        load_dataset("pima", download=True)
    assert not CATALOGUE["pima"].available


def test_a_set_is_the_same_downloaded_or_saved_by_hand(monkeypatch, tmp_path, home):
    (tmp_path / "fourclass").write_text(FOURCLASS)
    home.answer = lambda reply: reply.send(FOURCLASS)
    downloaded = load_dataset("fourclass", download=True)
    monkeypatch.setenv("OVERLAPCORE_DATA", str(tmp_path))
    assert load_dataset("fourclass").fingerprint == downloaded.fingerprint
    assert downloaded.counts == {"-1": 555, "1": 307}


def test_a_catalogue_name_is_never_a_path(tmp_path):
    (path := tmp_path / "own.csv").write_text("x,label\n1,a\n2,b\n")
    for name in (str(path), "../sample_data/sonar"):
        with pytest.raises(InputError, match="There is no data set"):
            load_source(Source("catalogue", name))
