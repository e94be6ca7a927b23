"""`hcb compare`"""

import argparse

from verify.cli.targets import require_target
from verify.report import plots
from verify.runs.comparison import compare
from verify.runs.result import Runs
from verify.terminal import printable


def main(arguments: argparse.Namespace) -> int:
    if arguments.plot:
        plots.require_format(arguments.plot)
        require_target(arguments.plot, arguments.before, arguments.after)
    before, after = Runs.load(arguments.before), Runs.load(arguments.after)
    comparison = compare(before, after, alpha=arguments.alpha)
    print(printable(str(comparison)))
    if arguments.plot:
        after.plot(arguments.plot, before=before)
    return int(comparison.verdict == "worse")
