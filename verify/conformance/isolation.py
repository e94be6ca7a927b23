"""A checker in a worker process, so that a check outlives code that crashes or cannot be interrupted."""

import pickle
import signal
import tempfile
from functools import cache, partial
from typing import Any

from verify.conformance.checker import Checker
from verify.conformance.reports import Report
from verify.errors import UsageError
from verify.execution.pickling import dumps
from verify.execution.watchdog import TICK, Call, CallLog
from verify.execution.worker import Lost, Worker


class Isolated:
    """Its methods are those of `Checker(*arguments)`."""

    def __init__(self, *arguments: Any) -> None:
        try:
            self._packed = dumps(arguments)
        except Exception as error:
            raise UsageError(
                f"cannot send the learner to a worker ({error}): name it as file.py:name"
            ) from None
        self._file = tempfile.NamedTemporaryFile()  # noqa: SIM115 (see close)
        self._worker, self._log = Worker(lasting=True), CallLog(self._file.name)

    def __getattr__(self, method: str) -> Any:
        return partial(self._ask, method)

    def close(self) -> None:
        self._worker.stop()
        self._file.close()

    def _ask(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        self._log.write(Call())
        self._worker.start(partial(_answer, self._packed, self._file.name, method, arguments, keywords))
        late = False
        while not (self._worker.pipe.poll(TICK) or self._worker.has_ended() or late):
            late = self._log.read().is_ignoring_its_deadline
        answer = Lost("late", self._worker.stop()) if late else self._worker.collect()
        if not isinstance(answer, Lost):
            return answer
        (_, patience, round, name), code = self._log.read(), answer.exit_code or 0
        how = f"with exit code {code}" if code >= 0 else f"with signal {-code}, {signal.strsignal(-code)}"
        what = f"gave no answer within {patience:g} seconds" if late else f"ended its process {how}"
        if method == "outline" or b"reference" in name:
            raise UsageError(f"{name.decode() or 'loading the code'} {what}")
        fault = (
            f"In round {round}, {name.decode()} {what}." if name else f"Between calls, the learner {what}."
        )
        return "" if method == "cause" else Report(fault=fault, details={"fault": fault}, final=True)


def _answer(packed: bytes, log: str, method: str, arguments: Any, keywords: Any) -> Any:
    return getattr(_checker(packed, log), method)(*arguments, **keywords)


@cache
def _checker(packed: bytes, log: str) -> Checker:
    CallLog(log).keep()
    try:
        arguments = pickle.loads(packed)
    except Exception as error:
        raise UsageError(f"a worker cannot load the learner ({error}): name it as file.py:name") from None
    return Checker(*arguments)
