"""``overlapcore app``: start the dashboard."""

import runpy
import sys

import click

from overlapcore.paths import APP_ROOT


@click.command("app")
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free from 8501.")
@click.option(
    "--host",
    default="127.0.0.1",
    help="The address to listen on. 0.0.0.0 serves the whole network, with no login.",
)
def command(port: int | None, host: str) -> None:
    """Start the dashboard."""
    arguments = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.address={host}"]
    if port is not None:
        arguments.append(f"--server.port={port}")
    sys.argv = arguments
    runpy.run_module("streamlit", run_name="__main__")
