"""`hcb list`."""

import textwrap
from argparse import Namespace

import verify
from verify.cli.output import WIDTH, say
from verify.terminal import printable


def main(arguments: Namespace) -> int:
    claims = verify.find_claims(arguments.selectors or None)
    width = max(len(claim.id) for claim in claims)
    for claim in claims:
        if not arguments.verbose:
            brief = textwrap.shorten(
                printable(claim.statement), max(WIDTH - width - 2, 20), placeholder="..."
            )
            print(f"{claim.id:{width}}  {brief}".rstrip())
            continue
        say(claim.id, "bold")
        facts = {
            "Statement": claim.statement,
            "Kind": claim.kind.name,
            "Source": ": ".join(filter(None, [claim.paper, claim.source])),
            "Reading": claim.reading,
            "Control": claim.control_statement,
            "Rests on": ", ".join(claim.rests_on),
            "Repairs": claim.repairs,
            "Guarantee of": claim.learner,
            "Note": claim.note,
        }
        for label, text in facts.items():
            if text:
                say(f"{label}: {text}", indent=2)
        say()
    return 0
