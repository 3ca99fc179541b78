"""Where a comparison's folds run: local worker processes, or a Dask cluster."""

import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from queue import SimpleQueue
from typing import Any

import cloudpickle
import loky

from overlapcore.errors import InputError
from overlapcore.experiments.worker import import_engine, start_worker
from overlapcore.models.kernel import one_thread

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# loky restarts a worker that has grown by 300 MB, as one may on an ordinary table.
_ROOM_TO_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e9"}
_IDLE_SECONDS = 300
_PATIENCE_SECONDS = 0.2
# Workers exit when this pipe closes. Only this process holds its writing end, so it closes however
# the process ends. It is made on import: two threads making it on demand would each get one, and
# one would be garbage-collected.
_PARENT_PIPE = Pipe(duplex=False)


class LocalWorkers(Executor):
    """A private pool of worker processes, one per core by default.

    It is not shared, so killing it affects no other run. Its workers use one BLAS thread each, and
    exit with this process, even if that is killed. If a worker dies, all unfinished work is lost;
    later work gets new workers.
    """

    def __init__(self, workers: int | None = None, *, low_priority: bool = False) -> None:
        self._new_pool = partial(
            loky.ProcessPoolExecutor,
            workers or loky.cpu_count(),
            timeout=_IDLE_SECONDS,
            initializer=start_worker,
            initargs=(_PARENT_PIPE[0], low_priority),
            env=_ONE_THREAD | _ROOM_TO_GROW,
        )
        self._pool = self._new_pool()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            future = self._pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            self._pool = self._new_pool()
            future = self._pool.submit(fn, *args, **kwargs)
        # loky fails to kill its workers while it holds a cancelled future.
        future.cancel = lambda: False
        return future

    def kill(self) -> None:
        """Drop all work, running or waiting. This is the only way to cancel it."""
        self._pool.shutdown(kill_workers=True)


class AllCores(Executor):
    """A thread of this process, and a worker for each other core once there is work waiting for it.

    A worker takes seconds to start, and gets no task until it has. So a small run never waits for
    one. After a worker has died, nothing runs in this process, since it might die of the same task.
    """

    def __init__(self, cores: int | None = None) -> None:
        self._waiting: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._workers: dict[int, LocalWorkers] = {}
        self._lock, self._killed, self._worker_died = threading.Lock(), threading.Event(), False
        for core in range(cores or loky.cpu_count()):
            threading.Thread(target=self._serve, args=(core,), daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._waiting.put((future, partial(fn, *args, **kwargs)))
        return future

    def kill(self) -> None:
        """Drop all work but the task that this process is running, which nothing can stop."""
        with self._lock:
            self._killed.set()
        self._waiting.put(None)
        for worker in self._workers.values():
            worker.kill()

    def _serve(self, core: int) -> None:
        if core:
            while not self._killed.wait(_PATIENCE_SECONDS) and self._waiting.qsize() < core:
                pass
            with suppress(Exception):  # If it matters, the first task will report it.
                self._run(core, import_engine)
        while (task := self._waiting.get()) and not self._killed.is_set():
            future, call = task
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._run(core, call))
                except BaseException as error:
                    self._worker_died |= isinstance(error, BrokenExecutor)
                    future.set_exception(error)
        self._waiting.put(None)

    def _run(self, core: int, call: Callable[[], Any]) -> Any:
        if core == 0 and not self._worker_died:
            with one_thread():
                return call()
        with self._lock:
            if self._killed.is_set():
                raise CancelledError
            if core not in self._workers:
                self._workers[core] = LocalWorkers(1)
            running = self._workers[core].submit(call)
        return running.result()


@contextmanager
def open_executor(workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """This many workers, a Dask scheduler, or else all cores. Leaving stops unfinished work."""
    if scheduler is not None:
        with _connect(scheduler) as client:
            yield ClusterExecutor(client)
        return
    executor = LocalWorkers(workers) if workers else AllCores()
    try:
        yield executor
    finally:
        executor.kill()


class ClusterExecutor(Executor):
    """A Dask client as an executor to which the runner sends its table only once."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(fn, *args, **kwargs)

    def share(self, value: object) -> Any:
        """Send `value` to the cluster once, and return a handle to pass to tasks in its place.

        It goes as a task, which the scheduler keeps and can run again. Scattered data would be
        lost with the worker that holds it.
        """
        import dask

        with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
            return self._client.submit(pickle.loads, cloudpickle.dumps(value), pure=False)


def as_executor(executor: Any) -> Executor:
    """An executor as it is, or a Dask client as one."""
    return ClusterExecutor(executor) if hasattr(executor, "get_executor") else executor


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install distributed.") from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
