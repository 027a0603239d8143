"""An ordered `map` over worker processes, which survives a worker's death."""

import atexit
import gc
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import loky

from radiomics_pipeline.batch.compilation import share_announcement
from radiomics_pipeline.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Threads within workers would fight for the cores, and could change a result's last digit.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1",
}
_IDLE_SECONDS = 20
_CHUNKS_AHEAD = 4  # for each worker


@dataclass(frozen=True)
class Workers:
    """`jobs` processes; by default one for each core that this process may use."""

    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs must be at least 1, not {self.jobs}.")

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        *,
        chunk_size: int = 1,
        if_killed: Callable[[Item], Result] | None = None,
    ) -> Iterator[Result]:
        """Yield results in order. An item that kills its worker gets the result of `if_killed`."""
        waiting = deque(
            items[start : start + chunk_size] for start in range(0, len(items), chunk_size)
        )
        count = max(min(self.jobs or loky.cpu_count(), len(waiting)), 1)
        running: deque[tuple[Sequence[Item], Future[list[Result]]]] = deque()
        executor = _processes(count)
        try:
            while waiting or running:
                try:
                    while waiting and len(running) < _CHUNKS_AHEAD * count:
                        running.append((waiting[0], executor.submit(_run, function, waiting[0])))
                        waiting.popleft()
                    results = running[0][1].result()
                    running.popleft()
                except BrokenExecutor:
                    # Any of the running items may be the cause, so each is tried alone.
                    suspects = [item for chunk, _ in running for item in chunk]
                    running.clear()
                    results = [_alone(function, item, count, if_killed) for item in suspects]
                    executor = _processes(count)
                yield from results
        finally:
            if running:
                executor.shutdown(kill_workers=True)


def _alone(
    function: Callable[[Item], Result],
    item: Item,
    count: int,
    if_killed: Callable[[Item], Result] | None,
) -> Result:
    try:
        return _processes(count).submit(function, item).result()
    except BrokenExecutor as error:
        if if_killed is None:
            raise InputError(
                "A worker was killed, perhaps for memory. Try fewer --jobs."
            ) from error
        return if_killed(item)


def _run(function: Callable[[Item], Result], chunk: Sequence[Item]) -> list[Result]:
    return [function(item) for item in chunk]


def _processes(count: int) -> Any:
    """A pool that stays warm between calls, and is replaced if it broke."""
    return loky.get_reusable_executor(
        count,
        timeout=_IDLE_SECONDS,
        initializer=_start,
        initargs=(_shared_lock(),),
        env=_ONE_THREAD,
    )


@cache
def _shared_lock() -> Any:
    return loky.backend.get_context().Semaphore(1)


def _start(lock: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent stops its workers
    share_announcement(lock)
    spare_the_collector()


def spare_the_collector() -> None:
    """For processes of our own: scanning the libraries' objects slows both import and exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
