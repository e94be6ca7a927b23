"""`hcb replay`."""

from argparse import Namespace

import verify
from verify.cli.output import COLOURS, say


def main(arguments: Namespace) -> int:
    result = verify.replay(arguments.file)
    say(result.reason, COLOURS[result.verdict])
    if result.statement:
        say(result.statement, indent=2)
    if result.witness:
        say(str(result.witness), indent=2)
    if result.witness or result.verdict == "proved":
        return 0
    return 3 if result.verdict == "error" else 1
