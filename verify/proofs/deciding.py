"""Decide a comparison that the kernel has terms for: a first look, then a proof, then longer searches."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from typing import Literal

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Comparison, Numeric, Symbolic
from verify.proofs import keeping, prover
from verify.proofs.kernel.terms import ONE, SYMBOLS, ZERO, Term
from verify.proofs.narration import Line
from verify.proofs.prover import Proved
from verify.proofs.reading import elements, floats
from verify.proofs.reading.statement import Statement, read
from verify.proofs.reading.watching import indices_kept_bound
from verify.proofs.refuting import coverage, shrinking, witnesses
from verify.proofs.refuting.climbs import Tried
from verify.proofs.refuting.coverage import Support
from verify.proofs.refuting.points import Inside
from verify.proofs.refuting.search import Found, Search

Trust = Literal["kernel", "kernel and z3", "rules"]
_STRONGEST_FIRST: tuple[Trust, ...] = ("kernel", "kernel and z3", "rules")
Values = dict[tuple[str, tuple[Fraction, ...]], Fraction]  # A point, by names and indices.
Look = Callable[[Search], Found | None]

_MOST_SUSPECTS, _MOST_SENTENCES = 8, 50


@dataclass(frozen=True)
class Proof:
    prover: str  # The methods, with commas between them.
    steps: tuple[str, ...] = ()  # Sentences that a reader can follow, in order.
    constant_depends_on: tuple[str, ...] | None = None  # For an O(.): the symbols that its constant may use.
    checked_by: Trust = "rules"
    conditions: tuple[str, ...] = ()  # Those of definedness that it assumes.
    outline: Sequence[Line] = ()
    certified: tuple[Proved, ...] = ()  # What its certificate is made of, unless it rests on rules.


@dataclass(frozen=True)
class Refutation:
    failure: Numeric
    point: Values | None = None
    boundaries: Callable[[], Sequence[witnesses.Boundary]] = list  # They take a search of their own.


@dataclass(frozen=True)
class Open:
    reason: str
    stuck_on: str = ""
    support: Support | None = None
    unmet: Boolean | None = None  # The first hypothesis that no point meets, given those before it.


Decision = Proof | Refutation | Open


def decide(comparison: Comparison) -> Proof | Numeric:
    """A proof, or the sides at a counterexample. Raises Undecided otherwise."""
    return settled(decision(comparison))


def settled(found: Decision) -> Proof | Numeric:
    if isinstance(found, Open):
        raise Undecided(found.reason)
    return found.failure if isinstance(found, Refutation) else found


@np.errstate(all="ignore")
@indices_kept_bound()
def decision(comparison: Comparison) -> Decision:
    """Raises Undecided if the kernel has no term for a part of it."""
    searches = [Search(statement) for statement in statements(comparison)]
    if not searches:
        return Open("The claim compares nothing.")
    look = Search.first_look if len(searches) == 1 else Search.quick  # Any one element may be false.
    kept = [keeping.recall(search.statement) for search in searches]
    if not all(kept) and (refutation := _first_failure(searches, look)):
        return refutation
    proofs = []
    for place, search in enumerate(searches):
        outcome = _after_a_look(search, kept[place])
        if isinstance(outcome, Refutation):
            return _at_element(outcome, place, len(searches))
        if isinstance(outcome, Open):
            return _open_at_element(outcome, place, len(searches))
        proofs.append(outcome)
    if len(proofs) == 1:
        return proofs[0]
    whole, opening = joined(proofs), f"Compare the {len(proofs)} elements one by one."
    return replace(whole, steps=(opening, *list(dict.fromkeys(whole.steps))[:_MOST_SENTENCES]), outline=())


@np.errstate(all="ignore")
def glance(comparison: Comparison, look: Look) -> Refutation | None:
    return _first_failure([Search(statement) for statement in statements(comparison)], look)


def _first_failure(searches: Sequence[Search], look: Look) -> Refutation | None:
    for place, search in enumerate(searches):
        if found := look(search):
            return _at_element(_refutation(search, found), place, len(searches))
    return None


def statements(comparison: Comparison) -> list[Statement]:
    """One, or one for each element of an array or of a matrix that is written out."""
    if isinstance(comparison, Numeric):
        return [read(part) for part in elements.numbers_in(comparison)]
    assert isinstance(comparison, Symbolic)
    if comparison.left.has(sp.nan, sp.zoo) or comparison.right.has(sp.nan, sp.zoo):
        raise FloatingPointError("a side is NaN")
    return [read(part) for part in elements.elements(comparison)]


def joined(proofs: Sequence[Proof]) -> Proof:
    """One after the other. Algebra is named only if nothing else was needed."""
    names = dict.fromkeys(name for proof in proofs for name in proof.prover.split(", ") if name != "algebra")
    orders = [proof.constant_depends_on for proof in proofs if proof.constant_depends_on is not None]
    checked_by = max((proof.checked_by for proof in proofs), key=_STRONGEST_FIRST.index)
    return Proof(
        prover=", ".join(names) or "algebra",
        steps=tuple(step for proof in proofs for step in proof.steps),
        constant_depends_on=tuple(sorted({name for order in orders for name in order})) if orders else None,
        checked_by=checked_by,
        conditions=tuple(dict.fromkeys(condition for proof in proofs for condition in proof.conditions)),
        outline=[line for proof in proofs for line in proof.outline],
        certified=tuple(part for proof in proofs for part in proof.certified if checked_by != "rules"),
    )


@np.errstate(all="ignore")
@indices_kept_bound()
def example(hypotheses: Sequence[Boolean], *expressions: sp.Expr) -> dict[sp.Symbol, sp.Expr] | None:
    """The variables at a point that meets the hypotheses exactly, where the expressions are defined."""
    total = sp.Add(sp.S.Zero, *expressions, evaluate=False)
    with contextlib.suppress(Undecided):
        search = Search(read(Symbolic("<=", total, sp.S.Zero, None, hypotheses=tuple(hypotheses))))
        if inside := search.example() or _solvers_example(search):
            variables = [x for x, _ in search.statement.symbols.values() if x.head in SYMBOLS and not x.parts]
            return {
                search.statement.written(x): witnesses.value_of(search, inside, x)
                if x in inside.box
                else sp.S.One
                for x in variables
                if x not in search.statement.inexact
            }
    return None


@np.errstate(all="ignore")
@indices_kept_bound()
def at_point(comparison: Comparison, values: Values) -> Refutation | bool:
    """The failure at a stored point, or else whether that point could be examined."""
    searches, is_complete = [Search(statement) for statement in statements(comparison)], True
    for place, search in enumerate(searches):
        inside = search.at(values, fill=False)
        if inside and inside.holds is False:
            refutation = Refutation(witnesses.failure(search, inside), _values(search, inside))
            return _at_element(refutation, place, len(searches))
        is_complete &= all((name, ()) in values for name, indices in search.space.unknowns if not indices)
    return is_complete


def _after_a_look(search: Search, kept: Proved | None) -> Decision:
    statement, quick = search.statement, cache(search.quick)
    inside = search.example()
    if not inside and (found := quick()):
        return _refutation(search, found)
    inside = inside or _solvers_example(search)
    if inside and inside.holds is False:
        return _refutation(search, search.located(inside))
    if not (inside or _has_a_constant_example(statement.comparison)):
        return unmet(statement.comparison.hypotheses)
    if kept:
        return _proof(search, kept)
    attempt = prover.prove(statement, is_false=lambda: quick() is not None)
    if isinstance(attempt, Proved):
        keeping.keep(statement, attempt)
        return _proof(search, attempt)
    if found := quick():
        return _refutation(search, found)
    for suspect in attempt.suspects[:_MOST_SUSPECTS]:
        if (inside := search.at(_by_name(suspect), fill=True)) and inside.holds is False:
            return _refutation(search, search.located(inside))
    outcome = search.thorough() or coverage.assess(search)
    if isinstance(outcome, Found):
        return _refutation(search, outcome)
    ending = "A clock ended a part of the search for a proof, which" if attempt.out_of_time else "The prover"
    stuck = f"{ending} stuck on {attempt.goal}."
    if isinstance(outcome, Support):
        return Open(f"{_covered(outcome)} {stuck}", attempt.goal, outcome)
    if statement.inexact and outcome != (advice := floats.advice(statement.inexact)):
        outcome = f"{outcome} {advice}"
    return Open(f"No proof and no counterexample was found. {outcome} {stuck}", attempt.goal)


def _proof(search: Search, proved: Proved) -> Proof:
    """What rests on z3 is searched all the same."""
    if proved.checked_by != "kernel" and (found := _unexpected_failure(search)):
        point = witnesses.failure(search, found.inside).details
        raise RuntimeError(
            f"hcb-verify has a fault: it proved a claim that fails: {point() if callable(point) else ''}"
        )
    methods = ", ".join(proved.methods) or "algebra"
    return Proof(
        methods, proved.sentences, None, proved.checked_by, proved.conditions, proved.outline, (proved,)
    )


def _unexpected_failure(search: Search) -> Found | None:
    return search.quick() or (None if search.space.has_sequences else search.thorough())


def _refutation(search: Search, found: Found) -> Refutation:
    inside, at = shrinking.simplified(search, found)
    return Refutation(
        witnesses.failure(search, inside), _values(search, inside), partial(_boundaries, search, at)
    )


@np.errstate(all="ignore")
@indices_kept_bound()
def _boundaries(search: Search, at: Tried | None) -> list[witnesses.Boundary]:
    return list(witnesses.boundaries(search, at)) if at and at.region.dimension <= 40 else []


def _at_element(found: Refutation, place: int, count: int) -> Refutation:
    return found if count == 1 else replace(found, failure=replace(found.failure, index=(place,)))


def _open_at_element(outcome: Open, place: int, count: int) -> Open:
    reason = f"Element {place} is the first that is open. {outcome.reason}"
    return outcome if count == 1 else replace(outcome, reason=reason, support=None)


def _values(search: Search, inside: Inside) -> Values:
    point = inside.point
    return _by_name({x: point[x] for x in witnesses.in_order(search, list(point))})


def _by_name(point: dict[Term, Fraction]) -> Values:
    entries = [x for x in point if x.head in SYMBOLS and all(index.value is not None for index in x.parts)]
    return {(str(x.label), tuple(index.value or Fraction(0) for index in x.parts)): point[x] for x in entries}


def _covered(support: Support) -> str:
    sizes = [f"`{name}` from {low} to {high}" for name, (low, high) in support.sizes.items()]
    ranges = [f"`{name}` from {low:g} to {high:g}" for name, (low, high) in support.ranges.items()]
    reach = ", ".join(sizes or ranges[:4])
    tight = "" if support.tightness is None else f" The sides came to a ratio of {support.tightness:.4g}."
    return f"No counterexample in {support.points:,} points, with {reach}.{tight} {support.control}"


def _solvers_example(search: Search) -> Inside | None:
    """The solver can hit a set that is too thin for any sample, when it is asked to show that it is empty."""
    statement = search.statement
    comparison = replace(statement.comparison, relation="<=")
    emptiness = replace(statement, comparison=comparison, left=ONE, right=ZERO)
    attempt = prover.prove(emptiness, prover.WORK_ON_A_STATEMENT // 8)
    suspects = attempt.suspects[:_MOST_SUSPECTS] if isinstance(attempt, prover.Stuck) else []
    return next(filter(None, (search.at(_by_name(suspect), fill=True) for suspect in suspects)), None)


def _has_a_constant_example(comparison: Symbolic) -> bool:
    """Constant sequences and functions serve at any length, and at irrational arguments."""
    parts = sp.Tuple(comparison.left, comparison.right, *comparison.hypotheses)
    constants: dict[sp.Basic, sp.Dummy] = {}
    uses = {}
    for use in parts.atoms(sp.Indexed, AppliedUndef):
        known = {
            fact: getattr(use, f"is_{fact}") for fact in ("positive", "nonnegative", "negative", "integer")
        }
        constant = sp.Dummy(real=True, **{fact: truth for fact, truth in known.items() if truth is not None})
        uses[use] = constants.setdefault(use.base if use.is_Indexed else use.func, constant)
    if not uses or parts.has(sp.MatrixExpr):
        return False
    left, right, *hypotheses = parts.xreplace(uses)
    return not parts.xreplace(uses).has(sp.nan, sp.zoo) and example(hypotheses, left, right) is not None


def unmet(hypotheses: Sequence[Boolean]) -> Open:
    """A claim about no point at all would be true, and worthless."""
    for count, hypothesis in enumerate(hypotheses, 1):
        if example(hypotheses[:count]) is None:
            others = "the hypotheses before it and " if count > 1 else ""
            reason = (
                f"No point was found that meets `{hypothesis}`, with {others}the symbols' assumptions. "
                "Mend or drop that hypothesis."
            )
            return Open(reason, unmet=hypothesis)
    return Open(
        "No point was found that meets the hypotheses and makes both sides defined and real. "
        "Check the signs under its roots and logarithms, and that no maximum is over an empty range.",
        unmet=sp.true,
    )
