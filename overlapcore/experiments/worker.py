"""How a worker process starts. It imports nothing slow until it has lowered its priority."""

import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any


def start_worker(parent_pipe: Any, low_priority: bool) -> None:
    # Ctrl-C reaches the whole process group; only the parent handles it, and ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(parent_pipe,), daemon=True).start()
    if low_priority and sys.platform != "win32":
        os.nice(10)


def import_engine() -> None:
    import_module("overlapcore.experiments.runner")


def _exit_with_parent(parent_pipe: Any) -> None:
    with suppress(EOFError, OSError):
        parent_pipe.recv()
    os._exit(1)
