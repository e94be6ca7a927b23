"""What `audit` and `check` print and save."""

import textwrap
from collections import Counter

from rich.console import Console
from rich.text import Text

from verify import Audit, Result
from verify.claims.links import weakest
from verify.terminal import printable

WIDTH = 80
COLOURS = {
    "proved": "green",
    "supported": "green",
    "refuted": "red",
    "inconclusive": "yellow",
    "error": "magenta",
}


def say(text: str = "", style: str = "", indent: int = 0) -> None:
    """Print wrapped text. A user's words are never read as markup or as commands."""
    for line in printable(text).splitlines() or [""]:
        margin = " " * indent
        wrapped = textwrap.fill(
            line,
            WIDTH,
            initial_indent=margin,
            subsequent_indent=margin,
            break_on_hyphens=False,
            break_long_words=False,
        )
        Console(soft_wrap=True).print(Text(printable(wrapped), style))


def print_table(audit: Audit) -> None:
    width = min(max(len("claim"), *(len(result.id) for result in audit)), 38)
    console = Console(soft_wrap=True)
    for paper in dict.fromkeys(result.paper for result in audit):
        say(f"\n{paper}" if paper else "", "bold")
        say(f"{'claim':{width}}  {'role':8}{'verdict':14}tight  control", "dim")
        for result in (result for result in audit if result.paper == paper):
            name = result.id.ljust(width) if len(result.id) <= width else f"{result.id}\n{'':{width}}"
            tight = "" if result.tightness is None else f"{result.tightness:.2f}"
            verdict = Text(f"{result.verdict:14}", COLOURS[result.verdict])
            line = Text(f"{name}  {result.role:8}") + verdict + f"{tight:7}{_control(result)}"
            line.rstrip()
            console.print(line)
    _print_reasons(audit)
    counts: Counter[str] = Counter(result.verdict for result in audit)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in COLOURS if counts[verdict])
    say(f"\n{len(audit)} claim{'s' * (len(audit) > 1)}: {tally}.", "bold")


def _control(result: Result) -> str:
    if result.control:
        return "refuted" if result.control == "refuted" else "survived"
    return "none" if result.verdict == "supported" else ""


def _print_links(result: Result) -> None:
    """Each link's verdict and place, and what the first of the weakest says."""
    links = result.evidence.get("links") or []
    if len(links) < 2:
        return
    first = weakest(links)
    for place, link in enumerate(links):
        say(f"link {place + 1:<3}{link['verdict']:14}{link.get('place', '')}", COLOURS[link["verdict"]], 4)
        if place == first and "written" in link:
            say(f"written: {link['written']}", indent=6)
        if place == first and "left" in link:
            right = (
                f"= O({link['right']})" if link["relation"] == "O" else f"{link['relation']} {link['right']}"
            )
            say(f"read as: {link['left']} {right}", indent=6)


def _print_reasons(audit: Audit) -> None:
    """Why each result or step fell. Variants have their reasons in the report."""
    refuted = {result.id for result in audit if result.verdict == "refuted"}
    errors: dict[str, list[str]] = {}
    for result in audit:
        if result.verdict == "error":
            errors.setdefault(result.reason, []).append(result.id)
        elif result.role != "variant" and not result.holds:
            say(f"\n{result.id}: {result.verdict}", COLOURS[result.verdict])
            say(result.reason, indent=2)
            _print_links(result)
            if broken := [step for step in result.rests_on if step in refuted]:
                say(f"Its proof breaks at {', '.join(broken)}.", indent=2)
            if repairs := [f"{other.id} ({other.verdict})" for other in audit if other.repairs == result.id]:
                say(f"Repairs: {', '.join(repairs)}.", indent=2)
    for reason, (first, *others) in errors.items():  # One cause, such as a lost cluster, is told once.
        say(f"\n{first}{f' and {len(others)} more' if others else ''}: error", COLOURS["error"])
        say(reason, indent=2)
