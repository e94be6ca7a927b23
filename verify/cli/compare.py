"""`hcb compare`"""

import argparse

from verify.runs.comparison import compare
from verify.runs.result import read_runs


def main(arguments: argparse.Namespace) -> int:
    before, after = read_runs(arguments.before), read_runs(arguments.after)
    comparison = compare(before, after, alpha=arguments.alpha)
    print(comparison)
    return int(comparison.verdict == "worse")
