"""Where work runs: in processes on this machine, or on a Dask cluster."""

import atexit
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from functools import cache
from typing import Any, Protocol, Self

import loky

from radiomics_pipeline.batch.compilation import load_compiler, share_announcement
from radiomics_pipeline.errors import InputError

# Threads within workers would fight for the cores, and could change a result's last digit.
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_ONE_THREAD |= {"VECLIB_MAXIMUM_THREADS": "1", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1"}
# loky would take the libraries that fitting loads for a leak, and restart the worker.
_ENVIRONMENT = _ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_IDLE_SECONDS = 20
_CONNECT_SECONDS = 10
_MOST_STARTED_EARLY = 4

_early: list[Future[None]] = []


class Pool(Protocol):
    worker_died: type[Exception]

    def size(self) -> int: ...

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return a future."""

    def close(self, *, interrupted: bool) -> None: ...


class Processes:
    """Workers that stay warm between calls, and are replaced if one dies."""

    worker_died: type[Exception] = BrokenExecutor

    def __init__(self, count: int) -> None:
        self._count = count

    @classmethod
    def for_tasks(cls, jobs: int, tasks: int) -> Self:
        count, started = max(min(jobs, tasks), 1), len(_early)
        if count > started:  # loky warns if a busy pool grows
            wait(_early)
        _early.clear()
        return cls(max(count, min(started, jobs)))

    def size(self) -> int:
        return self._count

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._executor().submit(function, *arguments)

    def close(self, *, interrupted: bool) -> None:
        if interrupted:
            self._executor().shutdown(kill_workers=True)

    def _executor(self) -> Any:
        return loky.get_reusable_executor(
            self._count,
            timeout=_IDLE_SECONDS,
            initializer=_start_worker,
            initargs=(_shared_lock(), os.getpid()),
            env=_ENVIRONMENT,
        )


class Cluster:
    """Dask moves a dead worker's tasks elsewhere, and gives up on one that keeps killing them."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            advice = 'In radpipe\'s folder, run: pip install ".[dask]"'
            raise InputError(f"--cluster needs Dask. {advice}") from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
        self.worker_died: type[Exception] = KilledWorker

    def size(self) -> int:
        return max(self.threads(), 1)

    def threads(self) -> int:
        return sum(self._client.nthreads().values())

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        # As one callable, so that Dask does not search the arguments for tasks of its own.
        return self._client.submit(lambda: function(*arguments), pure=False)

    def close(self, *, interrupted: bool) -> None:
        self._client.close()


def start_early(jobs: int | None) -> None:
    """Let a few workers load the engine while this process is still importing its own part."""
    if "pandas" in sys.modules or (cores := loky.cpu_count()) == 1:  # nothing would overlap
        return
    count = min(max(jobs or cores, 1), _MOST_STARTED_EARLY)
    _early.extend(Processes(count).submit(load_compiler) for _ in range(count))


def spare_the_collector() -> None:
    """For processes of our own: scanning the libraries' objects slows both import and exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@cache
def _shared_lock() -> Any:
    return loky.backend.get_context().Semaphore(1)


def _start_worker(lock: Any, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent stops its workers
    threading.Thread(target=_follow_into_death, args=(parent,), daemon=True).start()
    share_announcement(lock)
    spare_the_collector()


def _follow_into_death(parent: int) -> None:
    """A killed parent cannot stop its workers. On Windows they end when they have been idle."""
    while os.name != "posix" or os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
