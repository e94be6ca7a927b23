"""Sums of known terms, through a function whose increases are the terms or bound them. sympy proposes it."""

import contextlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product

import sympy as sp
from sympy.concrete.gosper import gosper_term
from sympy.polys.polyerrors import BasePolynomialError

from verify.claims.assumptions import Undecided
from verify.proofs.kernel import facts
from verify.proofs.kernel.functions import defined
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import margin, normal, polynomial
from verify.proofs.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    at,
    call,
    eq,
    function_of,
    le,
    occurs,
    real,
    replaced,
    subterms,
    times,
    whole,
    within,
)
from verify.proofs.reading.expressions import Reader
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.proof import Proof, Script
from verify.proofs.tactics.rewriting import for_each, restating, via
from verify.proofs.tactics.search import Search, closed_parts

T = whole("t#")
LARGEST_TERM, COST_OF_SYMPY = 60, 50_000
HALF = Fraction(1, 2)
_FAILURES = (TypeError, ValueError, ArithmeticError, NotImplementedError, BasePolynomialError, Undecided)
_IN_SYMPY = {"+": sp.Add, "*": sp.Mul, "^": sp.Pow, "exp": sp.exp, "log": sp.log, "gamma": sp.gamma}
_IN_SYMPY |= {"binomial": sp.binomial, "sin": sp.sin, "cos": sp.cos}


def closed_form(goal: Goal, search: Search) -> Proof | None:
    return restating(goal, _summed, search)


def _summed(u: Term, script: Script, search: Search) -> Term | None:
    if (
        u.head != "sum"
        or not _is_explicit(at(u, T))
        or not search.holds(le(u.parts[0] - 1, u.parts[1]), script.goal)
    ):
        return None
    search.budget.spend(COST_OF_SYMPY // 10)
    if equation := _binomial_theorem(u, script, search):
        return equation
    if (primitive := _antidifference(at(u, T))) is None:
        return None
    f = function_of(T, primitive)
    if not _with_terms(u, lambda k: at(f, k + 1) - at(f, k), script, search):
        return None
    telescoped = script.use(search.follows, facts.telescoping, f, *u.parts[:2])
    equation = telescoped and eq(u, telescoped.parts[1])
    return equation if equation and script.have(equation, linear) else None


def _with_terms(total: Term, new: Callable[[Term], Term], script: Script, search: Search) -> Term | None:
    """The equation between the sum and one with other terms, if those are easily seen to be the same."""
    index = search.index(total, script.goal)
    return script.use(
        for_each(index, search.follows), facts.equal_terms, total, function_of(index, new(index))
    )


def _binomial_theorem(total: Term, script: Script, search: Search) -> Term | None:
    """The sum from 0 to n of p(t) binomial(n, t) a^t b^(n - t), for a polynomial p."""
    first, n, _ = total.parts
    factors = list(body.parts if (body := at(total, T)).head == "*" else [body])
    if first is not ZERO or call("binomial", n, T) not in factors:
        return None
    factors.remove(call("binomial", n, T))
    bases = {normal(T): ONE, normal(n - T): ONE}
    for factor in [u for u in factors if u.head == "^" and normal(u.parts[1]) in bases]:
        bases[normal(factor.parts[1])] *= factor.parts[0]
        factors.remove(factor)
    p = times(*factors)
    if any(occurs(T, u) and u is not T for u in (*polynomial(p).atoms(), *bases.values())):
        return None
    parts = []
    for j in range(len(polynomial(p).by_power_of(T))):  # Newton's series writes p through binomial(t, j).
        theorem = script.use(search.follows, facts.binomial_theorem, *bases.values(), n, ZERO + j)
        if theorem is None:
            return None
        parts.append((normal(replaced(p, {T: ZERO})), theorem))
        p = replaced(p, {T: T + 1}) - p
    same = _with_terms(
        total, lambda k: add(*(c * at(theorem.parts[0], k) for c, theorem in parts)), script, search
    )
    equation = eq(total, add(*(c * theorem.parts[1] for c, theorem in parts)))
    return equation if same and script.have(equation, search.follows) else None


def comparison_with_an_integral(goal: Goal, search: Search) -> Proof | None:
    """Bound each term by the area over a stretch beside it or around it, so that the sum telescopes."""
    if goal.claim.head not in ("<=", "<"):
        return None
    sums = [u for u in closed_parts(goal.claim) if u.head == "sum" and _is_explicit(at(u, T))]
    for total in sums[:2]:
        search.budget.spend(COST_OF_SYMPY)
        if (area := _antiderivative(at(total, T))) is None:
            continue
        staircases = [function_of(T, f) for f in _staircases(area, at(total, T))]
        for way, terms_apart, f in product(_directions(total, goal, search), (0, 1), staircases):
            if proof := _bounded(total, f, way, terms_apart, goal, search):
                return proof
    return None


def _directions(total: Term, goal: Goal, search: Search) -> tuple[int, ...]:
    """1 if the claim needs an upper bound on the sum, and -1 for a lower one."""
    value = real("value#")
    parts = margin(replaced(goal.claim, {total: value})).by_power_of(value)
    sign = search.sign(parts[1].as_term(), goal) if len(parts) == 2 else 0
    return (-sign,) if sign else (1, -1)


def _staircases(area: Term, summand: Term) -> Iterator[Term]:
    """Functions that rise by about the term from t to t + 1: by a rectangle, a midpoint or a trapezium."""
    yield from (replaced(area, {T: T - shift}) for shift in (1, 0, HALF))
    yield area - summand / 2


def _bounded(total: Term, f: Term, way: int, apart: int, goal: Goal, search: Search) -> Proof | None:
    first, last, _ = total.parts
    start, index = first + apart, search.index(total, goal)
    bound = add(*[at(total, first)] * apart, at(f, last + 1) - at(f, start))
    gap = way * (at(f, index + 1) - at(f, index) - at(total, index))
    inside = goal.assuming(within(index, start, last))
    claim = replaced(goal.claim, {total: bound})
    if not search.holds(le(start - 1, last), goal) or search.looks_false(goal.instead(claim)):
        return None
    if search.looks_false(inside.instead(le(0, gap))) or not search.holds(defined(gap), inside):
        return None
    script, each = Script(goal), for_each(index, lambda _: search.prove(inside.instead(le(0, gap))))
    known = [
        script.use(each, facts.term_by_term, function_of(index, gap), start, last),
        script.use(search.follows, facts.telescoping, f, start, last),
        *([script.use(search.follows, facts.first_term, total)] if apart else []),
    ]
    compared = le(way * total, way * bound)
    if None in known or not script.have(compared, lambda other: linear(other, [*filter(None, known)])):
        return None
    proof = via(goal.assuming(compared), claim, search, goal.given)
    return proof and script.then(proof)


def past_a_kink(goal: Goal, search: Search) -> Proof | None:
    """After a term or two, a maximum such as that in 1 / max(1, t - 1) may always take the same value."""
    return restating(goal, _smoothed, search)


def _smoothed(total: Term, script: Script, search: Search) -> Term | None:
    if total.head != "sum" or not _is_explicit(summand := at(total, T), kinks=True):
        return None
    first, last, _ = total.parts
    kinks = [u for u in closed_parts(summand) if u.head in ("max", "min") and occurs(T, u)]
    for kink, apart in product(kinks[:1], range(3)):
        inside = script.goal.assuming(within(T, first + apart, last))
        value = next((u for u in kink.parts if search.holds(eq(kink, u), inside)), None)
        if value and apart:
            return script.use(search.follows, facts.first_term, total)
        if value:
            simpler = function_of(T, replaced(summand, {kink: value}))
            return _with_terms(total, partial(at, simpler), script, search)
    return None


def _is_explicit(summand: Term, kinks: bool = False) -> bool:
    """Whether it is a short formula in the index, with no sequence in it."""
    known = (*_IN_SYMPY, "factorial", *(("max", "min") if kinks else ()))
    varying = (u for u in subterms(summand) if u.parts and occurs(T, u))
    return summand.size <= LARGEST_TERM and all(u.head in known for u in varying)


@lru_cache(maxsize=256)
def _antidifference(summand: Term) -> Term | None:
    return _by_sympy(_gosper, summand)


@lru_cache(maxsize=256)
def _antiderivative(summand: Term) -> Term | None:
    def integral(f: sp.Expr, t: sp.Symbol) -> sp.Expr:
        found = sp.integrate(f, t, meijerg=False, heurisch=False, conds="none")
        return found.replace(sp.Piecewise, lambda *pieces: pieces[0][0])

    return _by_sympy(integral, summand)


def _gosper(summand: sp.Expr, t: sp.Symbol) -> sp.Expr | None:
    if summand.is_polynomial(t):
        k = sp.Dummy(integer=True)
        return sp.Add(
            *(c * sp.summation(k**power, (k, 1, t - 1)) for (power,), c in sp.Poly(summand, t).terms())
        )
    ratio = sp.powsimp(sp.expand_power_exp(sp.expand(summand.xreplace({t: t + 1}) / summand)))
    if not ratio.has(t):
        return summand / (ratio - 1)
    ratios = [(part, gosper_term(part, t)) for part in sp.Add.make_args(summand)]
    if summand.is_Add and any(ratio is None for _, ratio in ratios):
        ratios = [(summand, gosper_term(sp.together(summand), t))]
    if any(ratio is None for _, ratio in ratios):
        return None
    primitive = sp.Add(*(sp.factor(ratio) * part for part, ratio in ratios))
    return sp.factor(primitive) if primitive.is_rational_function(t) else primitive


def _by_sympy(operation: Callable[[sp.Expr, sp.Symbol], sp.Expr | None], summand: Term) -> Term | None:
    """Each symbol is called positive, which can only spoil a guess."""
    symbols: dict[Term, sp.Symbol] = {T: sp.Symbol("t", positive=True)}

    def written(u: Term) -> sp.Expr:
        if u.value is not None:
            return sp.Rational(u.value)
        if u.head in _IN_SYMPY:
            return _IN_SYMPY[u.head](*map(written, u.parts))
        if u.head == "factorial":
            return sp.factorial(written(u.parts[0]))
        return symbols.setdefault(u, sp.Symbol(f"x{len(symbols)}", positive=True))

    with contextlib.suppress(*_FAILURES):
        found = operation(written(summand), symbols[T])
        return None if found is None else Reader()(found, {symbol: u for u, symbol in symbols.items()})
    return None
