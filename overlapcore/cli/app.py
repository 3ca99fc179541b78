"""``overlapcore app``: start the dashboard."""

import os
import runpy
import sys
from pathlib import Path

from overlapcore.paths import APP_ROOT, LESSONS_VARIABLE


def run(port: int | None, host: str, lessons: Path | None) -> None:
    if lessons:
        os.environ[LESSONS_VARIABLE] = str(lessons)
    arguments = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.address={host}"]
    if port is not None:
        arguments.append(f"--server.port={port}")
    sys.argv = arguments
    runpy.run_module("streamlit", run_name="__main__")
