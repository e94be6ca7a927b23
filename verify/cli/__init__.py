"""The `hcb` command. Each subcommand is a module here, with `main(arguments)` that returns the exit code."""

import gc
import importlib
import os
import sys
import threading
from collections.abc import Sequence

from verify.cli.parser import parse
from verify.errors import UsageError
from verify.terminal import printable

_UNCOLLECTED = 50_000  # New objects between collections. The imports make a million, and none is garbage.


def main(argv: Sequence[str] | None = None) -> int:
    if argv is not None:
        return _run(argv)
    gc.set_threshold(_UNCOLLECTED)
    code = _run(None)
    gc.freeze()  # Python would look through all of the libraries for garbage as it exits.
    if any(not thread.daemon for thread in threading.enumerate()[1:]):
        sys.stdout.flush()
        os._exit(code)  # Python would wait for ever for a thread that a user's file left running.
    return code


def _run(argv: Sequence[str] | None) -> int:
    # Workers are the parallelism. Threads within each would only fight over the same cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        arguments = parse(argv)
        return int(importlib.import_module(f"verify.cli.{arguments.command}").main(arguments))
    except UsageError as error:
        print(printable(f"hcb: {' '.join(str(error).split())}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("hcb: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # As after `hcb list | head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
