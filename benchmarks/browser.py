"""A real server on loopback and a real Chromium, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

from overlapcore.paths import APP_ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DASHBOARD = ("-m", "streamlit", "run", str(APP_ROOT / "app.py"))
PROJECTOR = {"width": 1366, "height": 657}
PHONE = {"width": 390, "height": 720}

SETTLED = """() => {
  const state = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState;
  const plots = [...document.querySelectorAll('[data-testid=stMain] .live-plot')];
  const holders = document.querySelectorAll('[class*=st-key-plot-]');
  const calm = state === 'notRunning' && document.querySelector('.st-key-address')
    && document.body.dataset.busy === 'false' && plots.length >= holders.length
    && plots.every(p => p.dataset.busy !== 'true' && (p.dataset.draws || !p.checkVisibility()));
  window.calmSince = calm ? (window.calmSince ?? performance.now()) : null;
  return calm && performance.now() - window.calmSince > 250;
}"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int

    def wait_until_idle(self) -> None:
        """A new server computes Compare's opening picture in the background."""
        process, before = psutil.Process(self.pid), -1.0
        while True:
            family = [process, *process.children(recursive=True)]
            used = sum(sum(each.cpu_times()[:2]) for each in family)
            if used - before < 0.05:
                return
            before = used
            time.sleep(1)


@contextmanager
def serve(
    command: Sequence[str] = DASHBOARD,
    python: str = sys.executable,
    folder: Path | None = None,
) -> Iterator[Server]:
    """Start the dashboard, or another Streamlit command, on a free port."""
    port = free_port()
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen(
        [python, *command], env=os.environ | settings, cwd=folder, stdout=subprocess.DEVNULL
    )
    try:
        await_port(port, process)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


def settle(page: Page, seconds: float = 90) -> None:
    """Wait until the script has finished and every plot in view is drawn."""
    page.evaluate("window.calmSince = null")
    page.wait_for_function(SETTLED, timeout=seconds * 1000, polling=50)


def live_plot(page: Page, key: str) -> Locator:
    return page.locator(f'.live-plot[data-key="{key}"]')


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def await_port(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError("The server did not start.")
