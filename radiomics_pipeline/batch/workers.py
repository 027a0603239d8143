"""An ordered `map` over workers, which survives a worker's death."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import loky

from radiomics_pipeline.batch.pools import Cluster, Pool, Processes
from radiomics_pipeline.console import say
from radiomics_pipeline.errors import InputError, counted

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNKS_AHEAD = 4  # for each worker


@dataclass(frozen=True)
class Workers:
    """`jobs` processes, by default one for each core that this process may use; or a `cluster`."""

    jobs: int | None = None
    cluster: str | None = None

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
        starts = range(0, len(items), chunk_size)
        waiting = deque(items[start : start + chunk_size] for start in starts)
        running: deque[tuple[Sequence[Item], Any]] = deque()
        pool = self._pool(len(waiting))
        try:
            while waiting or running:
                try:
                    for _ in range(min(_CHUNKS_AHEAD * pool.size() - len(running), len(waiting))):
                        running.append((waiting[0], pool.submit(_run, function, waiting[0])))
                        waiting.popleft()
                    results = running[0][1].result()
                    running.popleft()
                except pool.worker_died:
                    # Any of the running items may be the cause, so each is tried alone.
                    suspects = [item for chunk, _ in running for item in chunk]
                    running.clear()
                    results = [_alone(pool, function, item, if_killed) for item in suspects]
                yield from results
        finally:
            pool.close(interrupted=bool(running))

    def _pool(self, tasks: int) -> Pool:
        if self.cluster is None:
            return Processes.for_tasks(self.jobs or loky.cpu_count(), tasks)
        cluster = Cluster(self.cluster)
        say(f"The cluster has {counted(cluster.threads(), 'thread')} so far.")
        return cluster


def _alone(
    pool: Pool,
    function: Callable[[Item], Result],
    item: Item,
    if_killed: Callable[[Item], Result] | None,
) -> Result:
    try:
        return pool.submit(function, item).result()
    except pool.worker_died as error:
        if if_killed is None:
            raise InputError(
                "A worker was killed, perhaps for memory. Try fewer --jobs."
            ) from error
        return if_killed(item)


def _run(function: Callable[[Item], Result], chunk: Sequence[Item]) -> list[Result]:
    return [function(item) for item in chunk]
