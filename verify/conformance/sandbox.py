"""An object in a child process, so that a check outlives code that crashes or cannot be interrupted."""

import atexit
import contextlib
import mmap
import os
import signal
import struct
import sys
import time
from collections.abc import Callable
from multiprocessing import Pipe
from typing import Any, NoReturn

from verify.errors import UsageError

GRACE = 2.0  # Seconds in which the child may still interrupt a call by itself.
_CALL = struct.Struct("ddq64p")  # The deadline, patience, round and name of the call under way.
_shared: list[mmap.mmap] = []  # Only a child has one.


class Ended(Exception):
    """The child is gone. Its arguments are the round, the call under way, and what became of it."""


def announce(patience: float, round: int, name: str) -> None:
    """Tell the parent, if there is one, of a call into a user's code; with no patience, of its end."""
    for memory in _shared:
        _CALL.pack_into(memory, 0, patience and time.monotonic() + patience, patience, round, name.encode())


class Sandbox:
    """Its methods are those of `build()`, which runs in the child."""

    def __init__(self, build: Callable[[], Any]) -> None:
        self._memory = mmap.mmap(-1, _CALL.size)
        self._pipe, theirs = Pipe()
        _flush()
        self._child = os.fork()
        if not self._child:
            self._pipe.close()
            _shared[:] = [self._memory]
            _serve(build, theirs)
        theirs.close()
        atexit.register(self.close)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self._ask(method, arguments)

    def close(self) -> int:
        """End the child, and return its exit code."""
        child, self._child = self._child, 0
        if not child:
            return 0
        atexit.unregister(self.close)
        os.kill(child, signal.SIGKILL)
        self._pipe.close()
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def _ask(self, method: str, arguments: tuple[Any, ...]) -> Any:
        late = False
        with contextlib.suppress(EOFError, ConnectionError):
            self._pipe.send((method, arguments))
            while not (self._pipe.poll(0.2) or late):
                late = 0 < _CALL.unpack(self._memory)[0] < time.monotonic() - GRACE
            if not late:
                answer = self._pipe.recv()
                if isinstance(answer, BaseException):
                    raise answer
                return answer
        code, (_, patience, round, name) = self.close(), _CALL.unpack(self._memory)
        how = f"with exit code {code}" if code >= 0 else f"with signal {-code}, {signal.strsignal(-code)}"
        what = f"gave no answer within {patience:g} seconds" if late else f"ended its process {how}"
        raise Ended(round, name.decode(), what)


def _serve(build: Callable[[], Any], pipe: Any) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
        target = None
        while True:
            method, arguments = pipe.recv()
            try:
                target = target or build()
                answer = getattr(target, method)(*arguments)
            except Exception as error:
                answer = error if isinstance(error, UsageError) else RuntimeError(repr(error))
            _flush()
            pipe.send(answer)
    finally:
        os._exit(1)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):
            stream.flush()
