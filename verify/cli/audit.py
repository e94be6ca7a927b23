"""`hcb audit`."""

from argparse import Namespace

import verify
from verify.cli.output import print_table, say
from verify.cli.progress import progress


def main(arguments: Namespace) -> int:
    learners = dict(arguments.learner)
    if len(learners) < len(arguments.learner):
        raise verify.UsageError("--learner names an algorithm twice")
    flags = "seed", "profile", "alpha", "baseline", "out", "resume", "jobs", "scheduler", "timeout", "memory"
    with progress("Auditing", 1) as show:
        audit = verify.audit(
            arguments.selectors or None,
            learners=learners,
            progress=lambda done, total, result: show(done / total, f"{result.id}: {result.verdict}"),
            **{flag: getattr(arguments, flag) for flag in flags},
        )
    print_table(audit)
    say(f"Report: {arguments.out / 'index.html'}")

    verdicts = {result.verdict for result in audit}
    if arguments.baseline:
        say(
            f"\n{'Differences from' if audit.differences else 'Every verdict matches'} {arguments.baseline}",
            "bold",
        )
        for difference in audit.differences:
            say(difference, indent=2)
    if skipped := [result.id for result in audit if not result.applies]:
        say(f"Not applicable to your learner: {', '.join(skipped)}.")
    if "error" in verdicts:
        return 3
    return int(bool(audit.differences or (arguments.strict and audit.failures)))
