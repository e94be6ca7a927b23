"""The command line's grammar. It imports nothing heavy, so help and usage errors answer at once."""

import argparse
import math
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from verify.conformance.catalogue import NAMES
from verify.errors import UsageError

_LEARNER = "a built-in algorithm's name, file.py:factory or module:factory"
_SELECTOR = "a claim id, a glob such as 'hcb.thm2*', or a .py or .tex file (default: all built-in claims)"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False)  # An abbreviation would break with the next flag.

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def _number(rule: str, fine: Callable[[float], bool], whole: bool = False) -> Callable[[str], Any]:
    def read(text: str) -> float:
        try:
            value = int(text) if text.isdigit() else float(text)
            if math.isfinite(value) and fine(value) and (not whole or value == int(value)):
                return int(value) if whole else value
        except (ValueError, OverflowError):
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {rule}")

    return read


_count = _number("a whole number from 1", lambda value: value >= 1, whole=True)
_seed = _number("a whole number from 0", lambda value: value >= 0, whole=True)
_chance = _number("a probability between 0 and 1", lambda value: 0 < value < 1)
_positive = _number("a number above 0", lambda value: value > 0)


def _pair(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not (key.strip() and value.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} needs a name, then =, then a value")
    return key.strip(), value.strip()


def _setting(text: str) -> tuple[str, Any]:
    """A number, true or false, or a word. Thresholds are a list, with or without its brackets."""
    key, value = _pair(text)
    number = _number(f"a number, which {key} must be", lambda _: True)
    if key == "thresholds":
        return key, [number(part.strip()) for part in value.strip("[]").split(",")]
    if value.lower() in ("true", "false"):
        return key, value.lower() == "true"
    is_word = value[0].isalpha() and value.lower() not in ("nan", "inf", "infinity")
    return key, value if is_word else number(value)


_FLAGS: dict[str, dict[str, Any]] = {
    "--profile": {
        "choices": ["quick", "deep"],
        "default": "quick",
        "help": "how far to search (default: quick)",
    },
    "--seed": {"type": _seed, "default": 0, "metavar": "N", "help": "the random seed (default: 0)"},
    "--jobs": {"type": _count, "metavar": "N", "help": "worker processes (default: the cores available)"},
    "--scheduler": {"metavar": "ADDRESS", "help": "run on the Dask cluster at this address"},
    "--plot": {"type": Path, "metavar": "FILE", "help": "draw the curves in a .png, .svg or .pdf file"},
    "--set": {
        "type": _setting,
        "action": "append",
        "default": [],
        "dest": "settings",
        "metavar": "KEY=VALUE",
        "help": "set a parameter of the algorithm, a field of the spec, or a problem's steps; repeats",
    },
}


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _grammar()
    arguments, rest = parser.parse_known_args(argv)
    if "selectors" in arguments and not any(word.startswith("-") for word in rest):
        arguments.selectors += rest  # argparse takes only those that come before the next flag.
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return arguments


def _grammar() -> argparse.ArgumentParser:
    parser = _Parser(prog="hcb", description="Test bandit and RL theory, and the learners that rest on it.")
    parser.add_argument("--version", action="version", version=version("hcb-verify"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *flags: str) -> Callable[..., Any]:
        sub = commands.add_parser(name, help=summary, description=summary)
        for flag in flags:
            sub.add_argument(flag, **_FLAGS[flag])
        return sub.add_argument

    add = command(
        "audit", "Compute a verdict for each claim.", "--profile", "--seed", "--jobs", "--scheduler"
    )
    add("selectors", nargs="*", metavar="SELECTOR", help=_SELECTOR)
    add(
        "--alpha",
        type=_chance,
        default=1e-8,
        metavar="P",
        help="chance of refuting a true claim (default: 1e-8)",
    )
    add("--out", type=Path, default=Path("reports/latest"), metavar="DIR", help="(default: reports/latest)")
    add(
        "--learner",
        type=_pair,
        action="append",
        default=[],
        metavar="ALGORITHM=LEARNER",
        help="test that algorithm's guarantees on your learner; repeats",
    )
    add("--baseline", type=Path, metavar="FILE", help="exit 1 if a verdict differs from this audit.json")
    add("--strict", action="store_true", help="exit 1 if a claim is refuted or inconclusive")
    add("--resume", action="store_true", help="keep the results that an interrupted audit left in DIR")
    add(
        "--timeout",
        type=_positive,
        metavar="SECONDS",
        help="stop a claim after this (default: 600, deep: 7200)",
    )
    add(
        "--memory",
        type=_positive,
        default=4,
        metavar="GB",
        help="each worker's memory cap, on Linux (default: 4)",
    )

    add = command("list", "List the claims.")
    add("selectors", nargs="*", metavar="SELECTOR", help=_SELECTOR)
    add(
        "-v",
        "--verbose",
        action="store_true",
        help="also show each source, reading and the steps it rests on",
    )

    add = command("replay", "Check a saved proof, or test a saved witness, which imports its claim's code.")
    add("file", type=Path, metavar="FILE", help="a .json file under proofs/ or witnesses/")

    add = command("check", "Test whether a learner is the algorithm it claims to be.", "--profile", "--seed")
    fixes = (
        "fix a parameter (c=0.6), a field of the spec, or a setting: warm_start=1, blocks=1, restore=1, "
        "delay=N, tolerance=X, feature_scale=X, rewards=binary|unit|real; repeats"
    )
    risk = "chance of refuting a right randomised learner (default: 1e-8)"
    add("--alpha", type=_chance, default=1e-8, metavar="P", help=risk)
    add("--set", **_FLAGS["--set"] | {"help": fixes})
    add("learner", metavar="LEARNER", help=_LEARNER)
    add(
        "--as",
        dest="reference",
        required=True,
        metavar="ALGORITHM",
        help=f"{', '.join(NAMES)}, or your own reference as file.py:name",
    )
    add("--out", type=Path, default=Path("reports/check"), metavar="DIR", help="(default: reports/check)")

    add = command("run", "Play a learner on a problem.", "--seed", "--set", "--jobs", "--scheduler", "--plot")
    add("learner", metavar="LEARNER", help=_LEARNER)
    add("problem", metavar="PROBLEM", help="a .toml, .json or .csv file, gym:ENV_ID, or file.py:name")
    add(
        "--timeout",
        type=_positive,
        default=30,
        metavar="SECONDS",
        help="end the command if the learner spends this long on one round (default: 30)",
    )
    add(
        "--rounds",
        type=_count,
        metavar="T",
        help="rounds or episodes per run (default: 10000; for gym: 400000; fewer on a large MDP)",
    )
    add("--runs", type=_count, metavar="N", help="independent runs (default: 20; down to 4 on a large MDP)")
    add(
        "--out",
        type=Path,
        default=Path("reports/run.json"),
        metavar="FILE",
        help="(default: reports/run.json)",
    )

    add = command("compare", "Say whether AFTER is better or worse than BEFORE.", "--plot")
    add("before", type=Path, metavar="BEFORE", help="a result of hcb run")
    add("after", type=Path, metavar="AFTER", help="a result for the same problem and seed")
    add("--alpha", type=_chance, default=1e-3, metavar="P", help="chance of a wrong answer (default: 0.001)")
    return parser
