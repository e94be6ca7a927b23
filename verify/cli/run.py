"""`hcb run`"""

import argparse
import sys
import time

import hcb
from verify.cli.progress import progress
from verify.cli.targets import require_target
from verify.errors import UsageError
from verify.report import plots
from verify.runs.curves import curves
from verify.runs.experiment import run

LOG_EVERY = 10  # Seconds between lines of progress, where there is no terminal for a bar.


def main(arguments: argparse.Namespace) -> int:
    require_target(arguments.out, arguments.problem, arguments.learner.rpartition(":")[0])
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
    if arguments.plot:
        plots.save(curves({result.learner: result}), arguments.plot)
    return 0
