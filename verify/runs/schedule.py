"""Share runs among workers, once it is clear that they take long enough to repay starting them."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.shared_memory import ShareableList
from typing import Any

import hcb
from verify.execution.pool import available_cores, run_tasks
from verify.execution.watchdog import Hung, last_resort, while_progressing
from verify.execution.worker import Lost

START_UP = 2.0  # Seconds for a worker to import the packages and load the compiled loop.
SAMPLE = 0.2  # Seconds of play from which to judge the speed.
TASKS = 256  # Each task carries the problem, so very many runs go in batches.
SENT = 100_000_000  # Bytes of problem to send in all. A large one is sent only once to each worker.

Report = Callable[[float], object]
Play = Callable[[int, Report], Any]  # Plays the run with this index, and reports the share of it done.


class _WorthSharing(Exception):
    pass


def play_all(
    play: Play,
    runs: int,
    jobs: int | None,
    scheduler: str | None,
    progress: Report | None,
    timeout: float | None,
    weight: int,
) -> list[Any]:
    """The results of runs 0 to `runs` - 1, in order. `weight` is about the size of `play` in bytes."""
    furthest = 0.0

    def show(done: float) -> None:
        nonlocal furthest
        furthest = max(furthest, done)  # A run that is handed to a worker starts again.
        if progress:
            progress(furthest / runs)

    jobs = jobs or available_cores()
    results = [] if scheduler else _play_here(play, runs, jobs, show, timeout)
    if (first := len(results)) == runs:
        return results
    size = math.ceil((runs - first) / min(TASKS, max(jobs, SENT // (weight + 1))))
    batches = [range(start, min(start + size, runs)) for start in range(first, runs, size)]
    ended: dict[int, list[Any]] = {}
    # Workers on a cluster share no memory with this process, so there only whole batches show.
    watched = progress is not None and not scheduler
    with (
        _board(len(batches), lambda done: show(first + done))
        if watched
        else contextlib.nullcontext() as board
    ):
        tasks = [
            partial(_play_batch, play, batch, board, slot, timeout) for slot, batch in enumerate(batches)
        ]
        for slot, outcome in run_tasks(tasks, jobs=jobs, scheduler=scheduler):
            if isinstance(outcome, Lost):
                raise hcb.LearnerError(
                    f"run {batches[slot][0]}{' or a later one' * (size > 1)}: {outcome.reason}"
                )
            ended[slot] = outcome
            show(first + sum(map(len, ended.values())))
    return results + [result for slot in sorted(ended) for result in ended[slot]]


def _play_here(play: Play, runs: int, jobs: int, show: Report, timeout: float | None) -> list[Any]:
    """Play in this process, until all is done or workers would finish sooner."""
    results: list[Any] = []
    began: list[float] = []  # The time and the progress at the first report, which follows compilation.

    def report(share: float) -> None:
        done, left = len(results) + share, runs - len(results)
        show(done)
        if not began:
            began.extend((time.perf_counter(), done))
        elif done > began[1] and (elapsed := time.perf_counter() - began[0]) >= SAMPLE:
            alone, shared = runs - done, math.ceil(left / jobs)  # In runs, one after another.
            if (alone - shared) * elapsed / (done - began[1]) > START_UP:
                raise _WorthSharing

    with contextlib.suppress(_WorthSharing):
        _play_guarded(play, range(runs), results, report, timeout)
    return results


def _play_batch(
    play: Play, batch: range, board: "ShareableList[float] | None", slot: int, timeout: float | None
) -> list[Any]:
    results: list[Any] = []

    def report(share: float) -> None:
        if board is not None:
            board[slot] = len(results) + share

    _play_guarded(play, batch, results, report, timeout)
    return results


def _play_guarded(
    play: Play, batch: range, results: list[Any], report: Report, timeout: float | None
) -> None:
    """Add each run to `results`. A run may be long, so `timeout` is on the time between its reports."""
    hangs = f"it hangs: no round ended within {timeout or 0:g} seconds (see --timeout)"

    def play_each(progressed: Callable[[], None]) -> None:
        def noted(share: float) -> None:
            progressed()
            report(share)

        for index in batch:
            results.append(play(index, noted))

    try:
        with last_resort(timeout, f"hcb: the learner cannot be interrupted, and {hangs}"):
            while_progressing(timeout, play_each)
    except Hung:
        raise hcb.LearnerError(f"run {batch[len(results)]}: {hangs}") from None


@contextlib.contextmanager
def _board(slots: int, show: Report) -> Iterator["ShareableList[float]"]:
    """Shared memory in which each task notes how many runs it has played, and a thread that shows the sum."""
    board, stop = ShareableList([0.0] * slots), threading.Event()

    def watch() -> None:
        while not stop.wait(0.2):
            show(sum(board[slot] for slot in range(slots)))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield board
    finally:
        stop.set()
        watcher.join()
        board.shm.close()
        board.shm.unlink()
