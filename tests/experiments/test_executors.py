import os
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor

import pandas as pd
import psutil
import pytest

from overlapcore.experiments import run_experiment
from overlapcore.experiments.executors import AllCores, LocalWorkers, as_executor, open_executor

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


def test_workers_are_killed_where_there_is_no_pgrep(tmp_path):
    script = """
import os, time
from overlapcore.experiments.executors import open_executor
with open_executor(1) as workers:
    print(workers.submit(os.getpid).result())
    workers.submit(time.sleep, 600)
"""
    environment = os.environ | {"PATH": str(tmp_path)}
    worker = subprocess.check_output([sys.executable, "-c", script], env=environment, timeout=120)
    assert ends(int(worker))


def test_losing_the_dask_worker_that_holds_the_table_changes_nothing(spec, table, cluster):
    data, spec = table(a=60, b=30), spec(methods=["plain", "separating"])
    client = cluster.get_client()
    with client, open_executor(scheduler=cluster.scheduler_address) as executor:
        share = executor.share

        def share_and_lose(plan):
            handle = share(plan)
            handle.exception()  # Waits until a worker has it.
            [holder] = client.who_has()[handle.key]
            [worker] = [each for each in cluster.workers.values() if each.address == holder]
            cluster.sync(worker.close)
            return handle

        executor.share = share_and_lose
        there = run_experiment(spec, data, executor)
        assert len(client.nthreads()) == 1
    pd.testing.assert_frame_equal(there.scores, run_experiment(spec, data).scores, check_exact=True)


def test_work_that_the_cluster_cancels_says_so(spec, table, cluster):
    from distributed import Future

    with cluster.get_client() as client:
        for worker in list(cluster.workers.values()):
            cluster.sync(worker.close)
        executor = as_executor(client)
        submit = executor.submit

        def submit_and_cancel(*arguments):
            future = submit(*arguments)
            client.cancel([Future(key, client) for key in list(client.futures)])
            return future

        executor.submit = submit_and_cancel
        results = run_experiment(spec(), table(a=9, b=9), executor)
    assert results.fits["error"].str.contains("cancelled from outside").all()


def test_by_default_work_that_never_waits_starts_no_worker():
    before = psutil.Process().children()
    with open_executor() as executor:
        assert executor.submit(os.getpid).result() == os.getpid()
        with pytest.raises(ZeroDivisionError):
            executor.submit(divmod, 1, 0).result()
        assert set(psutil.Process().children()) <= set(before)


def test_a_worker_takes_waiting_work_and_after_its_death_none_runs_here():
    executor, release = AllCores(2), threading.Event()
    try:
        executor.submit(release.wait)
        assert executor.submit(os.getpid).result() != os.getpid()
        with pytest.raises(BrokenExecutor):
            executor.submit(os._exit, 1).result()
        release.set()
        workers = {future.result() for future in [executor.submit(os.getpid) for _ in range(20)]}
        assert os.getpid() not in workers
    finally:
        release.set()
        executor.kill()
    assert all(map(ends, workers))


def test_a_worker_lowers_its_priority_before_any_slow_import():
    workers = LocalWorkers(1, low_priority=True)
    try:
        assert not workers.submit(eval, "'sklearn' in __import__('sys').modules").result()
    finally:
        workers.kill()
