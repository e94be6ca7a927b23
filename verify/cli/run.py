"""`hcb run`"""

import argparse
import os
import sys
import time
from pathlib import Path

import hcb
from verify.cli.progress import progress
from verify.errors import UsageError
from verify.runs.experiment import run
from verify.storage import require_writable

LOG_EVERY = 10  # Seconds between lines of progress, where there is no terminal for a bar.


def main(arguments: argparse.Namespace) -> int:
    require_target(arguments.out, arguments.problem, arguments.learner.rpartition(":")[0])
    with progress("Playing", 1) as show:
        logged = time.monotonic()

        def report(share: float) -> None:
            nonlocal logged
            due = not sys.stderr.isatty() and time.monotonic() - logged > LOG_EVERY
            logged = time.monotonic() if due else logged
            show(share, "playing" if due else "")

        options = {key: getattr(arguments, key) for key in ("rounds", "runs", "seed", "jobs", "scheduler")}
        try:
            result = run(
                arguments.learner,
                arguments.problem,
                settings=dict(arguments.settings),
                progress=report,
                **options,
            )
        except hcb.InputError as error:
            raise UsageError(str(error)) from None
        except hcb.LearnerError as error:
            print(f"hcb: {arguments.learner} failed in {' '.join(str(error).split())}", file=sys.stderr)
            return 1
    result.save(arguments.out)
    print(f"{result}\nSaved {arguments.out}")
    return 0


def require_target(path: Path, *inputs: str | Path) -> None:
    """Refuse, before the work and without creating anything, a file that cannot or must not be written."""
    if os.path.exists(path):
        if not path.is_file():
            raise UsageError(
                f"cannot write {path}: it is {'a folder' if path.is_dir() else 'not a plain file'}"
            )
        if any(os.path.exists(source) and path.samefile(source) for source in inputs):
            raise UsageError(f"will not write over {path}: it is an input of this command")
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not folder.is_dir():
        raise UsageError(f"cannot write {path}: {folder} is not a folder")
    require_writable(folder)
