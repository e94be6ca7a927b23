"""Run tasks in worker processes, here or on a Dask cluster. A task that dies costs only its own result."""

from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import TypeVar

import loky

from verify.execution.cluster import on_cluster
from verify.execution.worker import Lost, Worker

T = TypeVar("T")


def available_cores() -> int:
    return int(loky.cpu_count())


def run_tasks(
    tasks: Sequence[Callable[[], T]],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    memory: float | None = None,
) -> Iterator[tuple[int, T | Lost]]:
    """Yield (index, result) as each task ends. `timeout` is in seconds per task, `memory` in GB per worker.

    What a task raises is raised here.
    """
    if scheduler:
        yield from on_cluster(tasks, scheduler, timeout, memory)
        return
    workers = [Worker(memory) for _ in range(min(jobs or available_cores(), len(tasks)))]
    waiting, running = list(enumerate(tasks))[::-1], dict[Worker, int]()
    try:
        while waiting or running:
            for worker in workers:
                if waiting and worker not in running:
                    running[worker], task = waiting.pop()
                    worker.start(task, timeout)
            wait([worker.pipe for worker in running], timeout=0.2)
            for worker in [worker for worker in running if worker.has_ended()]:
                yield running.pop(worker), worker.collect()
    finally:
        for worker in workers:
            worker.stop()
