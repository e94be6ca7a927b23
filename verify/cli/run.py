"""`hcb run`"""

import argparse
import sys
import time

import hcb
from verify.cli.progress import progress
from verify.cli.targets import require_target
from verify.errors import UsageError
from verify.report import plots
from verify.runs.experiment import run
from verify.runs.result import Runs
from verify.terminal import printable

LOG_EVERY = 10  # Seconds between lines of progress, where there is no terminal for a bar.


def main(arguments: argparse.Namespace) -> int:
    inputs = arguments.problem, *(name.rpartition(":")[0] for name in (arguments.problem, arguments.learner))
    require_target(arguments.out, *inputs)
    if arguments.out.exists() and arguments.out.stat().st_size:
        try:
            Runs.load(arguments.out)
        except UsageError:
            raise UsageError(f"will not write over {arguments.out}: it is not a saved run") from None
    if arguments.plot:
        plots.require_format(arguments.plot)
        require_target(arguments.plot)
        if arguments.plot.resolve() == arguments.out.resolve():
            raise UsageError(f"--out and --plot both name {arguments.out}")
    with progress("Playing", 1) as show:
        logged = time.monotonic()

        def report(share: float) -> None:
            nonlocal logged
            due = not sys.stderr.isatty() and time.monotonic() - logged > LOG_EVERY
            logged = time.monotonic() if due else logged
            show(share, "playing" if due else "")

        options = {
            key: getattr(arguments, key) for key in ("rounds", "runs", "seed", "jobs", "scheduler", "timeout")
        }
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
            failure = f"hcb: {arguments.learner} failed in {' '.join(str(error).split())}"
            print(printable(failure), file=sys.stderr)
            return 1
    result.save(arguments.out)
    print(printable(f"{result}\nSaved {arguments.out}"))
    if arguments.plot:
        result.plot(arguments.plot)
    return 0
