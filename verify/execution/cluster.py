"""Run tasks on a Dask cluster, and say plainly when the cluster cannot do them."""

import contextlib
import logging
import multiprocessing
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from verify.errors import UsageError
from verify.execution.pickling import dumps
from verify.execution.product import fingerprint
from verify.execution.worker import Lost, Worker

T = TypeVar("T")
_spare = threading.local()  # A Dask thread's own worker process, kept between tasks.


class ClusterLost(UsageError):
    """The cluster failed after the work had begun."""


def on_cluster(
    tasks: Sequence[Callable[[], T]], address: str, timeout: float | None, memory: float | None
) -> Iterator[tuple[int, T | Lost]]:
    remote = _remote(fingerprint(), timeout, memory)
    with _connected(address) as client:
        import distributed

        waiting = {}
        for index, task in enumerate(tasks):
            try:
                waiting[client.submit(remote, dumps(task), pure=False)] = index
            except (pickle.PicklingError, TypeError) as error:
                yield index, Lost(f"it cannot be sent to a worker ({type(error).__name__}: {error})")
        for future in _as_completed(client, list(waiting), address):
            try:
                differences, result = future.result()
            except distributed.KilledWorker:
                differences, result = [], Lost("every cluster worker that took it died")
            except (CancelledError, OSError):
                raise ClusterLost(f"the Dask scheduler at {address} was lost") from None
            future.release()  # Or else Dask would run it again when the worker that holds it is lost.
            if differences:
                raise UsageError(f"a Dask worker has another version: {'; '.join(differences)}")
            yield waiting[future], result


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise UsageError('--scheduler needs the dask extra: in a clone, run pip install ".[dask]"') from None
    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)  # Our one message says what their tracebacks would.
        try:
            with warnings.catch_warnings(action="ignore"):
                client = distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            yield client
        finally:
            with contextlib.suppress(OSError, CancelledError):
                client.close(timeout=5)


def _as_completed(client: Any, futures: list[Any], address: str) -> Iterator[Any]:
    """Dask's own would wait for ever on a cluster with no workers, or a scheduler that has frozen."""
    from dask import config, utils

    patience = utils.parse_timedelta(config.get("distributed.comm.timeouts.connect"))
    staffed, failure = time.monotonic(), UsageError
    while futures:
        if done := [future for future in futures if future.done()]:
            yield from sorted(done, key=lambda future: future.cancelled())
            futures, failure = [future for future in futures if future not in done], ClusterLost
            continue
        try:
            workers = client.sync(client.scheduler.ncores, callback_timeout=patience)
        except Exception:  # A client that is closing fails in many ways.
            raise ClusterLost(f"the Dask scheduler at {address} was lost") from None
        if workers:
            staffed, failure = time.monotonic(), ClusterLost
        elif time.monotonic() - staffed > patience:
            raise failure(
                f"the Dask cluster at {address} has had no workers for {patience:g} seconds "
                "(to wait longer, set DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT=600s)"
            )
        time.sleep(0.1)


def _remote(ours: dict[str, str], timeout: float | None, memory: float | None) -> Callable[[bytes], Any]:
    """What a cluster's worker calls. A closure is sent whole, so it runs whatever is installed there."""

    def remote(task: bytes) -> tuple[list[str], Any]:
        try:
            from verify.execution import cluster, product
        except ImportError as error:
            return [f"it lacks this version of hcb-verify ({error})"], None
        theirs = product.fingerprint()
        if other := [name for name in ours if theirs.get(name) != ours[name]]:
            return [f"{name} is {theirs.get(name)} there and {ours[name]} here" for name in other], None
        return [], cluster.in_child(task, timeout, memory)

    return remote


def in_child(task: bytes, timeout: float | None, memory: float | None) -> Any:
    """As on one machine: the task has the same limits, and cannot harm the cluster."""
    multiprocessing.current_process().daemon = False  # A nanny's worker may otherwise have no children.
    worker = vars(_spare).setdefault(str(memory), Worker(memory))
    return worker.call(_Packed(task), timeout)


class _Packed:
    """A task that stays bytes until the child unpickles it, so that no user's code runs in Dask's worker."""

    def __init__(self, task: bytes) -> None:
        self.task = task

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.task,)
