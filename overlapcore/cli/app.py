"""``overlapcore app``: start the dashboard."""

import os
import runpy
import sys
from pathlib import Path

import click

from overlapcore.paths import APP_ROOT, LESSONS_VARIABLE


@click.command("app")
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free from 8501.")
@click.option(
    "--host",
    default="127.0.0.1",
    help="The address to listen on. 0.0.0.0 serves the whole network, with no login.",
)
@click.option(
    "--lessons",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder of lesson files, to list on Home for every visitor.",
)
def command(port: int | None, host: str, lessons: Path | None) -> None:
    """Start the dashboard."""
    if lessons:
        os.environ[LESSONS_VARIABLE] = str(lessons)
    arguments = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.address={host}"]
    if port is not None:
        arguments.append(f"--server.port={port}")
    sys.argv = arguments
    runpy.run_module("streamlit", run_name="__main__")
