"""A worker process, which outlives a task that raises and is replaced after one that dies or hangs."""

import contextlib
import gc
import os
import pickle
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import Pipe, current_process
from typing import Any, TypeVar

from loky.backend.process import LokyProcess

from verify.execution.pickling import dumps
from verify.execution.tracebacks import explain

T = TypeVar("T")
GROWTH = 300e6  # Bytes by which a worker may grow after its first task, before a fresh one takes over.


@dataclass(frozen=True)
class Lost:
    """What stands for the result of a task that could not be sent, ran out of time, or killed its worker."""

    reason: str
    exit_code: int | None = None  # The worker's, if it died. A negative one is a signal.


class Worker:
    """A new interpreter and not a fork, since a library may have started threads. `memory` is in GB.

    Unless it is `lasting`, it is also replaced once it has grown, or a task has left a thread running.
    """

    def __init__(self, memory: float | None = None, *, lasting: bool = False) -> None:
        self.memory, self.lasting = memory, lasting
        self.process: Any = None

    def call(self, task: Callable[[], T], timeout: float | None = None) -> T | Lost:
        """The task's result. What the task raises is raised here."""
        self.start(task, timeout)
        self.pipe.poll(timeout)
        return self.collect()  # type: ignore[no-any-return]

    def start(self, task: Callable[[], Any], timeout: float | None = None) -> None:
        if self.process is None:
            self.pipe, theirs = Pipe()
            single = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            arguments = theirs, os.getpid(), self.memory
            self.process = LokyProcess(target=_serve, args=arguments, env=single, daemon=True)
            self.process.start()
            theirs.close()
        try:
            packed = dumps(task)
        except Exception as error:
            packed = dumps(Lost(f"it cannot be sent to a worker ({type(error).__name__}: {error})"))
        self.began, self.timeout = time.monotonic(), timeout
        with contextlib.suppress(ConnectionError):  # `collect` will say that it died.
            self.pipe.send_bytes(packed)

    def has_ended(self) -> bool:
        late = self.timeout is not None and time.monotonic() - self.began > self.timeout
        return self.pipe.poll() or late or not self.process.is_alive()

    def collect(self) -> Any:
        if not self.pipe.poll() and self.process.is_alive():
            self.stop()
            return Lost(f"it did not end within {self.timeout:g} seconds (see --timeout)")
        try:
            if not self.pipe.poll():  # It died, and a child of its own holds the pipe open.
                raise EOFError
            result, error, worn = pickle.loads(self.pipe.recv_bytes())
        except (EOFError, ConnectionError):
            self.process.join(5)
            return Lost("its worker process died", self.stop())
        if worn and not self.lasting:
            self.stop()
        if error:
            raise error
        return result

    def stop(self) -> int | None:
        """End the process, and return its exit code. A polite exit would wait for a task's stray threads."""
        process, self.process = self.process, None
        if process is None:
            return None
        if process.is_alive():
            os.kill(process.pid, signal.SIGKILL)
        process.join()
        self.pipe.close()
        return int(process.exitcode)


def _serve(pipe: Any, parent: int, memory: float | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    current_process().daemon = False  # A task may start processes of its own.
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    if memory:
        with contextlib.suppress(ValueError, OverflowError):  # The system's own cap is lower.
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (int(memory * 1e9), hard))
    first = 0
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            result, error = _attempt(pipe.recv_bytes())
            _flush()
            first = first or _peak_bytes()
            pipe.send_bytes(dumps((result, error, _has_stray_threads() or _peak_bytes() - first > GROWTH)))
    os._exit(1)


def _attempt(packed: bytes) -> tuple[Any, BaseException | None]:
    gc.disable()  # The first task imports the libraries, which make a million objects and no garbage.
    try:
        task = pickle.loads(packed)
    except BaseException as error:  # As when a cluster's worker lacks a library.
        task = Lost(f"its worker could not load it ({explain(error)})")
    gc.enable()
    try:
        return task if isinstance(task, Lost) else task(), None
    except BaseException as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return None, error


def _has_stray_threads() -> bool:
    """Whether a thread is running that Python would wait for before it exits."""
    return any(
        not thread.daemon and thread is not threading.main_thread() for thread in threading.enumerate()
    )


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
