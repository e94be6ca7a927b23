"""`hcb check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Mapping
from typing import Any

from verify.audits.audit import Audit
from verify.audits.publishing import require_ours
from verify.claims.encoding import untag
from verify.claims.results import Witness
from verify.cli.output import COLOURS, say
from verify.conformance.check import check
from verify.errors import UsageError
from verify.store import saved
from verify.terminal import printable

ROWS = 12


def main(arguments: Namespace) -> int:
    settings = dict(arguments.settings)
    if len(settings) < len(arguments.settings):
        raise UsageError("--set names a field twice")
    require_ours(arguments.out)
    options = {"settings": settings, "seed": arguments.seed, "profile": arguments.profile}
    audit = check(arguments.learner, arguments.reference, **options, isolated=True, alpha=arguments.alpha)
    audit.save(arguments.out)

    for result in audit:
        say(f"{result.id}: {result.verdict}", COLOURS[result.verdict])
        say(result.reason, indent=2)
    last = audit[-1]
    if last.witness:
        _print_witness(last.witness)
    _print_coverage(audit)
    say(f"Report: {arguments.out / 'index.html'}")
    if last.witness:
        say(f"Repeat it: hcb replay {arguments.out / saved.witness_path(last.witness)}")
    ending = {"supported": "conforms to", "refuted": "does not conform to"}.get(last.verdict)
    say(f"\n{arguments.learner} {ending or 'could not be judged against'} {arguments.reference}.", "bold")
    return {"supported": 0, "error": 3}.get(last.verdict, 1)


def _print_witness(witness: Witness) -> None:
    details = untag(witness.details)
    for name in ("spec", "convention"):
        if name in details:
            say(f"{name.capitalize()}: {details[name]}", indent=2)
    if history := details.get("history"):
        rounds = len(history["round"])
        say("\nThe shortest history found" + f" (the last {ROWS} of {rounds} rounds)" * (rounds > ROWS))
        _print_table({name: column[-ROWS:] for name, column in history.items()})
    if restores := details.get("restored before rounds"):
        say(f"It was restored before rounds {', '.join(map(str, restores[-ROWS:]))}.", indent=2)
    if departures := details.get("departures"):
        say("\nThe largest departures")
        _print_table(departures)
    if options := details.get("this round"):
        say("\nThe round that failed")
        _print_table({name: column for name, column in options.items() if name != "features"})


def _print_table(columns: Mapping[str, list[Any]]) -> None:
    cells = [[name, *map(_cell, column)] for name, column in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    for row in zip(*cells, strict=True):
        print(printable("  " + "  ".join(map(str.ljust, row, widths)).rstrip()))


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    return value if isinstance(value, str) else f"{value:.6g}"


def _print_coverage(audit: Audit) -> None:
    runs, rounds, scored = (
        sum(result.evidence.get(key, 0) for result in audit)
        for key in ("runs", "rounds", "rounds_with_scores")
    )
    branches = Counter[str]()
    for result in audit:
        branches.update(result.evidence.get("branches", {}))
    say(f"\nBudget: {runs:,} runs, {rounds:,} rounds ({audit.profile} profile, seed {audit.seed}).")
    say(f"Saw: actions, and scores in {scored:,} rounds." if scored else "Saw: actions only, and no scores.")
    if met := [f"{name} ({count:,})" for name, count in branches.items() if count]:
        say(f"Branches exercised: {', '.join(met)}.")
    if missed := [name for name, count in branches.items() if not count]:
        say(f"Not exercised: {', '.join(missed)}.")
