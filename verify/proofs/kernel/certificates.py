"""Goals and steps as JSON. Each part has a table of terms, and a number anywhere else is a place in it."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.rules import Argument, Step
from verify.proofs.kernel.terms import MAX_DEPTH, SYMBOLS, Label, Refused, Term

Json: TypeAlias = "str | int | Sequence[Json] | dict[str, Json] | None"
MAX_ROWS, MAX_NESTING = 200_000, 4  # Of terms or steps, and of the lists in a step.
_DECIMAL = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999})?")
_HEXADECIMAL = re.compile(r"-?0x[0-9a-f]{1,50000}/0x[1-9a-f][0-9a-f]{0,49999}")


class Damaged(ValueError):
    """It is not the JSON of a statement or a proof."""


def write_goals(goals: Sequence[Goal]) -> Json:
    return _write("goals", [(goal.claim, goal.given) for goal in goals])


def write_steps(steps: Sequence[Step]) -> Json:
    return _write("steps", [(rule, *arguments) for rule, arguments in steps])


def read_goals(data: object) -> list[Goal]:
    goals = []
    for row in _read("goals", data):
        match row:
            case (Term() as claim, tuple(given)) if all(isinstance(part, Term) for part in given):
                goals.append(Goal(claim, given))
            case _:
                raise Damaged("a goal is not a claim and a list of hypotheses")
    if not goals:
        raise Damaged("the statement has no goal")
    return goals


def read_steps(data: object) -> list[Step]:
    steps = []
    for row in _read("steps", data):
        match row:
            case (str(rule), *arguments):
                steps.append(Step(rule, tuple(arguments)))
            case _:
                raise Damaged("a step does not start with the name of its rule")
    return steps


def _write(key: str, rows: Sequence[Argument]) -> Json:
    places: dict[Term, int] = {}
    table: list[Json] = []

    def written(part: Argument) -> Json:
        if not isinstance(part, Term):
            return part if isinstance(part, str) else [written(inner) for inner in part]
        if part not in places:
            label = _spelled(part.label) if isinstance(part.label, Fraction) else part.label
            table.append([part.head, label, *map(written, part.parts)])
            places[part] = len(table) - 1
        return places[part]

    return {key: written(rows), "terms": table}


def _spelled(value: Fraction) -> str:
    """Python converts a very long number only in a base such as 16."""
    top, bottom = value.as_integer_ratio()
    return str(value) if max(abs(top), bottom).bit_length() < 10_000 else f"{top:#x}/{bottom:#x}"


def _read(key: str, data: object) -> list[Argument]:
    if not (isinstance(data, dict) and all(isinstance(data.get(name), list) for name in (key, "terms"))):
        raise Damaged(f'it lacks the lists "{key}" and "terms"')
    if max(len(data[key]), len(data["terms"])) > MAX_ROWS:
        raise Damaged(f"it passes the limit of {MAX_ROWS:,} terms or {key}")
    table: list[Term] = []

    def named(place: object) -> Term:
        if type(place) is not int or not 0 <= place < len(table):
            raise Damaged("it refers to a term that is not in its table")
        return table[place]

    def argument(part: object, depth: int) -> Argument:
        if not isinstance(part, list):
            return part if isinstance(part, str) else named(part)
        if depth == MAX_NESTING:
            raise Damaged(f"its lists pass the limit of {MAX_NESTING} levels")
        return tuple(argument(inner, depth + 1) for inner in part)

    for row in data["terms"]:
        if not (isinstance(row, list) and len(row) >= 2 and isinstance(row[0], str)):
            raise Damaged("a term is not a head, a label and parts")
        try:
            table.append(Term(row[0], tuple(map(named, row[2:])), _label(row[0], row[1])))
        except Refused as refusal:
            raise Damaged(str(refusal)) from None
    return [argument(row, 0) for row in data[key]]


def _label(head: str, label: object) -> Label:
    if head == "number" and isinstance(label, str) and _DECIMAL.fullmatch(label):
        return Fraction(label)
    if head == "number" and isinstance(label, str) and _HEXADECIMAL.fullmatch(label):
        return Fraction(*(int(part, 16) for part in label.split("/")))
    if head == "bound" and type(label) is int and 0 <= label < MAX_DEPTH:
        return label
    if head in (*SYMBOLS, "matrix") and isinstance(label, str):
        return label
    if label is None and head not in ("number", "bound", "matrix", *SYMBOLS):
        return None
    raise Damaged("a term has a label that does not suit its head")
