"""The guard against hangs. It works in the main thread, which is where workers run their tasks.

`within` sets a deadline, and a timer interrupts the code that passes it. Native code may ignore that. Then,
GRACE seconds later, its process is ended: by its parent, which reads a `CallLog`, or else by `last_resort`.
"""

import faulthandler
import math
import mmap
import os
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from numba.core import event

from hcb.jit.compiler import is_compiling

T = TypeVar("T")
TICK = 0.2  # Seconds between looks at the clock.
GRACE = 5.0  # Seconds for code that is overdue to give up, before its process is ended.
COMPILING = 120.0  # Seconds for numba to compile one function, which is no hang however busy the machine.
_deadlines: list[float] = []


class Overdue(BaseException):
    """Not an Exception, so that the code that hangs cannot swallow it by accident."""


class Hung(TimeoutError):
    """What `within` raises. Any other TimeoutError is the work's own."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, or the caller's own timer. In `watching`, any other KeyboardInterrupt is the work's own."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """`work()`, or Hung after about `seconds`. Calls nest, and are cheap inside `watching`."""
    if not _in_main_thread():
        return work()
    if not _deadlines:
        with watching():
            return within(seconds, work)
    _deadlines.append(time.monotonic() + seconds)
    try:
        return work()
    except Overdue:
        if time.monotonic() <= _deadlines[-1]:
            raise  # It is an outer call's time that is up.
    finally:
        _deadlines.pop()
    raise Hung(f"no answer within {seconds:g} seconds")


def while_progressing(seconds: float | None, work: Callable[[Callable[[], None]], T]) -> T:
    """`work(progressed)`, or Hung once it has gone `seconds` without a call of `progressed`."""
    if seconds is None or not _in_main_thread():
        return work(lambda: None)

    def progressed() -> None:
        _deadlines[depth] = time.monotonic() + seconds

    with watching():
        depth = len(_deadlines)
        return within(seconds, lambda: work(progressed))


@contextmanager
def watching() -> Iterator[None]:
    """Borrow SIGALRM and SIGINT. The caller's handlers still run on time, as does pytest-timeout's."""
    if _deadlines or not _in_main_thread():
        yield
        return
    watch = _Watch()
    _deadlines.append(math.inf)
    try:
        watch.start()
        yield
    finally:
        _deadlines.clear()
        watch.stop()


def _in_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


class _Watch:
    def __init__(self) -> None:
        self.handlers = {number: signal.getsignal(number) for number in (signal.SIGALRM, signal.SIGINT)}
        self.raised: list[BaseException] = []  # By those handlers.
        self.looked = time.monotonic(), time.process_time()
        self._pause_outer_timer()

    def start(self) -> None:
        if callable(self.handlers[signal.SIGINT]):
            signal.signal(signal.SIGINT, self._pass_on)
        signal.signal(signal.SIGALRM, self._look)
        signal.setitimer(signal.ITIMER_REAL, TICK, TICK)

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in self.handlers.items():
            if handler is not None:  # Python cannot put back one that native code set.
                signal.signal(number, handler)
        if self.due < math.inf:
            signal.setitimer(signal.ITIMER_REAL, max(self.due - time.monotonic(), 1e-6), self.interval)
        if self.raised:
            raise self.raised[0] from None

    def _look(self, number: int, frame: Any) -> None:
        if time.monotonic() >= self.due:
            self._ring_outer_timer(number, frame)
        now, worked = time.monotonic(), time.process_time()
        passed, busy = now - self.looked[0], worked - self.looked[1]
        self.looked = now, worked
        # Time does not count while the process compiles, nor while it is suspended, as by Ctrl-Z.
        excused = passed if is_compiling() else max(passed - busy - TICK, 0)
        _deadlines[:] = [deadline + excused for deadline in _deadlines]
        if now > min(_deadlines, default=math.inf):
            raise Overdue

    def _pass_on(self, number: int, frame: Any) -> None:
        handler = self.handlers[signal.Signals(number)]
        try:
            if callable(handler):
                handler(number, frame)
            elif handler == signal.SIG_DFL:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)
        except BaseException as error:
            self.raised.append(error)
            raise Interrupted from None  # Anything else would pass for the work's own error.

    def _ring_outer_timer(self, number: int, frame: Any) -> None:
        signal.setitimer(signal.ITIMER_REAL, self.interval, self.interval)
        try:
            self._pass_on(number, frame)
        finally:
            self._pause_outer_timer()  # The handler may have set it again.
            signal.setitimer(signal.ITIMER_REAL, TICK, TICK)

    def _pause_outer_timer(self) -> None:
        delay, self.interval = signal.setitimer(signal.ITIMER_REAL, 0)
        self.due = time.monotonic() + delay if delay else math.inf


@contextmanager
def last_resort(seconds: float | None, message: str) -> Iterator[None]:
    """End this process, with `message`, if a deadline of `seconds` in the block passes and is ignored."""
    if seconds is None or not _in_main_thread():
        yield
        return
    stop = threading.Event()

    def wind_up() -> None:
        """Native code that keeps the interpreter's lock stops the watcher too, so this timer expires."""
        signal.setitimer(signal.ITIMER_VIRTUAL, min(seconds + GRACE, 1e8))

    def watch() -> None:
        overdue = 0.0  # Counted in ticks, to spare a process that was suspended.
        while not stop.wait(TICK):
            wind_up()
            is_late = time.monotonic() > min(_deadlines, default=math.inf) and not is_compiling()
            overdue = overdue + TICK if is_late else 0.0
            if overdue > GRACE:
                print(message, file=sys.stderr, flush=True)
                os._exit(1)

    faulthandler.register(signal.SIGVTALRM, file=2, chain=True)  # Show where it hangs, and end.
    wind_up()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        faulthandler.unregister(signal.SIGVTALRM)


class Call(NamedTuple):
    """A call of a user's code. The default stands for none."""

    deadline: float = math.inf
    seconds: float = 0.0
    round: int = 0
    name: bytes = b""

    @property
    def is_ignoring_its_deadline(self) -> bool:
        return time.monotonic() > self.deadline + GRACE


class CallLog(event.Listener):  # type: ignore[misc]
    """The call under way in a worker, in a file that its parent can read even after the worker has died."""

    LAYOUT = struct.Struct("ddq80p")

    def __init__(self, path: str) -> None:
        with open(path, "r+b") as file:
            file.truncate(self.LAYOUT.size)
            self._memory = mmap.mmap(file.fileno(), 0)

    def read(self) -> Call:
        return Call(*self.LAYOUT.unpack(self._memory))

    def write(self, call: Call) -> None:
        self.LAYOUT.pack_into(self._memory, 0, *call)

    def keep(self) -> None:
        """Make it the log of this process, which `announce` writes in."""
        _logs[:] = [self]
        event.register("numba:compile", self)

    def on_start(self, _: Any) -> None:
        call = self.read()
        self.write(call._replace(deadline=max(call.deadline, time.monotonic() + COMPILING)))

    def on_end(self, _: Any) -> None: ...


_logs: list[CallLog] = []


def announce(seconds: float = math.inf, round: int = 0, name: str = "") -> None:
    """Tell the parent, if one is reading, of the call that begins. With no arguments, that it has ended."""
    for log in _logs:
        log.write(Call(time.monotonic() + seconds, seconds, round, name.encode()))
