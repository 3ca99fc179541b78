import os
import subprocess
import sys
import time

import psutil
import pytest

from overlapcore.experiments.executors import LocalWorkers

BUSY_PARENT = """
import os, time
from overlapcore.experiments.executors import LocalWorkers
workers = LocalWorkers(1)
print(workers.submit(os.getpid).result(), flush=True)
workers.submit(time.sleep, 600).result()
"""


def ends(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_no_worker_outlives_a_killed_parent():
    command = [sys.executable, "-c", BUSY_PARENT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
    assert ends(worker)


def test_killing_one_pool_ends_its_work_and_touches_no_other():
    mine, theirs = LocalWorkers(1), LocalWorkers(1)
    my_worker, their_worker = (pool.submit(os.getpid).result() for pool in (mine, theirs))
    for future in [mine.submit(time.sleep, 600) for _ in range(10)]:
        future.cancel()
    mine.kill()
    assert ends(my_worker)
    assert theirs.submit(os.getpid).result() == their_worker
    theirs.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no nice values")
def test_workers_can_yield_to_the_server_and_use_one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    workers = LocalWorkers(1, low_priority=True)
    assert workers.submit(os.nice, 0).result() == min(os.nice(0) + 10, 19)
    assert workers.submit(os.getenv, "OPENBLAS_NUM_THREADS").result() == "1"
    workers.kill()


def test_pools_that_start_at_the_same_moment_both_work():
    # A fresh process with a slow Pipe: only the first pools could ever race for the lifeline.
    script = """
import multiprocessing, time
from concurrent.futures import ThreadPoolExecutor
pipe = multiprocessing.Pipe
multiprocessing.Pipe = lambda **options: time.sleep(0.1) or pipe(**options)
from overlapcore.experiments.executors import LocalWorkers
for pool in list(ThreadPoolExecutor(2).map(LocalWorkers, [1, 1])):
    pool.submit(time.sleep, 0.2).result()
    pool.kill()
print("both worked")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.stdout.strip() == b"both worked", done.stderr
