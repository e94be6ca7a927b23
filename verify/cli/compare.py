"""`hcb compare`"""

import argparse

from verify.cli.targets import require_target
from verify.report import plots
from verify.runs.comparison import compare
from verify.runs.curves import curves
from verify.runs.result import read_runs


def main(arguments: argparse.Namespace) -> int:
    if arguments.plot:
        plots.require_format(arguments.plot)
        require_target(arguments.plot, arguments.before, arguments.after)
    before, after = read_runs(arguments.before), read_runs(arguments.after)
    comparison = compare(before, after, alpha=arguments.alpha)
    print(comparison)
    if arguments.plot:
        sides = {f"before: {before.learner}": before, f"after: {after.learner}": after}
        plots.save(curves(sides), arguments.plot)
    return int(comparison.verdict == "worse")
