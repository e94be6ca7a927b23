"""Choose the facts that rule out the solver's latest guess at a counterexample.

This is incremental linearisation, with polynomial bounds in place of lines. The simplest kind of fact that
the guess breaks is added, a few at a time.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, combinations, islice, permutations

from verify.proofs.kernel import facts
from verify.proofs.kernel.evaluation import Evaluation
from verify.proofs.kernel.functions import PI, exp
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.kernel.polynomials import margin, normal
from verify.proofs.kernel.terms import (
    RELATIONS,
    ZERO,
    Term,
    conjuncts,
    eq,
    is_whole,
    le,
    negation,
    real,
    term,
)
from verify.proofs.tactics.arithmetic.algebra import Values, evaluated
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.arithmetic.solver import relations_in
from verify.proofs.tactics.atoms.problem import (
    Addition,
    Point,
    Problem,
    arguments_of,
    is_constant,
    kind_of,
)
from verify.proofs.tactics.proof import Fact, stated

FACTS_PER_ROUND = 4
NEGLIGIBLE = Fraction(1, 10**25)  # A guess that is irrational comes rounded.
X, Y = real("x"), real("y")
SHAPES = {
    "sin": facts.shape_of_sin,
    "cos": facts.shape_of_cos,
    "atan": facts.shape_of_atan,
    "asin": facts.shape_of_asin,
    "erf": facts.shape_of_erf,
}


def refine(problem: Problem, value: Values, numerical: bool) -> bool:
    """Whether any fact was added."""
    before = len(problem.formulas)
    guess = _Guess(problem, value)
    reserves = [reserve(guess.value) for reserve in problem.reserves]
    for kind in chain(reserves[:1], guess.kinds(numerical), reserves[1:]):
        for add in list(kind if kind in reserves else islice(kind, FACTS_PER_ROUND)):
            add()
        if len(problem.formulas) > before:
            return True
    return False


class _Guess:
    def __init__(self, problem: Problem, value: Values) -> None:
        self.problem, self.atoms = problem, list(problem.atoms)
        self.value = value
        self.constants = [
            atom for atom in self.atoms if atom not in problem.algebra.solved and is_constant(atom)
        ]
        self.graph = {ZERO: (Fraction(0), Fraction(1))}
        self.graph |= {u: (self.value(u), self.value(exp(u))) for u, _ in problem.points}

    def kinds(self, numerical: bool) -> Iterator[Iterator[Addition]]:
        points = [u for u in self.graph if u is not ZERO]
        alone = [pair for u in points for pair in ((ZERO, u), (u, ZERO))]
        pairs = list(permutations(points, 2))
        yield self._congruences()
        yield chain(self._digits((2, 4)), self._shapes(), self._on_the_graph(alone, facts.tangent))
        yield chain(self._on_the_graph(pairs, facts.exp_increases, facts.log_increases), self._rising())
        yield self._integers()
        yield self._on_the_graph(pairs, facts.tangent)
        yield self._on_the_graph(alone, facts.trapezium, facts.sinh_outgrows)
        if numerical:
            yield self._tangents(range(2))
        yield self._on_the_graph(alone, facts.parabola_below, facts.parabola_above)
        if numerical:
            yield self._tangents(range(2, 5))
        yield self._on_the_graph(pairs, facts.trapezium, facts.sinh_outgrows)
        yield self._on_the_graph(alone[::2], facts.cubic_below, facts.cosh_outgrows)
        yield self._on_the_graph(alone + pairs, facts.strict_tangent)
        yield chain(self._digits((8, 16, 24)), self._tangents(range(8)))

    def _breaks(self, formula: Term) -> bool:
        return _fails(formula, self.value)

    def _cited(self, fact: Fact, *arguments: Term) -> Iterator[Addition]:
        """Each part of the fact that the guess breaks."""

        def add(part: Term) -> None:
            self.problem.script.cite(fact, *arguments)
            self.problem.assume(part)

        return (partial(add, part) for part in conjuncts(stated(fact, *arguments)) if self._breaks(part))

    def _on_the_graph(self, pairs: list[tuple[Term, Term]], *kind: Fact) -> Iterator[Addition]:
        for x, y in pairs:
            values = dict(zip((X, exp(X), Y, exp(Y)), (*self.graph[x], *self.graph[y]), strict=True))
            for fact in kind:
                if _fails(stated(fact, X, Y), values.__getitem__):
                    yield partial(self.problem.cite, fact, x, y)

    def _shapes(self) -> Iterator[Addition]:
        for atom in self.atoms:
            if atom.head in SHAPES and len(atom.parts) == 1:
                self.problem.meet(PI)
                yield from islice(self._cited(SHAPES[atom.head], *atom.parts), 1)

    def _rising(self) -> Iterator[Addition]:
        rising = [atom for atom in self.atoms if atom.head in ("atan", "asin", "erf")]
        for first, second in permutations(rising, 2):
            if first.head == second.head:
                yield from self._cited(facts.increasing, first, second)

    def _congruences(self) -> Iterator[Addition]:
        """The terms of a sequence, and other functions of which little is known, at equal arguments."""
        opaque = [atom for atom in self.atoms if arguments_of(atom) and atom.head not in _EXPLAINED]
        places = {atom: (kind_of(atom), *map(self.value, arguments_of(atom))) for atom in opaque}
        for first, second in combinations(opaque, 2):
            if places[first] == places[second] and self.value(first) != self.value(second):
                yield from self._cited(facts.congruence, first, second)

    def _integers(self) -> Iterator[Addition]:
        whole = [
            atom for atom in self.atoms if is_whole(atom) and atom.head not in ("if", "abs", "max", "min")
        ]
        gaps = [margin(r).as_term() for formula in self.problem.formulas for r in relations_in(formula)]
        remainders = [_remainder(atom) for atom in whole if atom.head == "floor"]
        for u in dict.fromkeys(
            map(normal, (*gaps, *whole, *(a - b for a, b in combinations(whole, 2)), *remainders))
        ):
            if is_whole(u) and (value := self.value(u)).denominator > 1:
                yield from self._cited(facts.integers_are_apart, u, term(math.floor(value)))

    def _digits(self, lengths: tuple[int, ...]) -> Iterator[Addition]:
        """Ever closer bounds on a number such as log 2."""
        for atom in self.constants:
            brackets = filter(None, (_bracket(atom, digits) for digits in lengths))
            bounds = (bound for low, high in brackets for bound in (le(low, atom), le(atom, high)))
            if broken := next(filter(self._breaks, bounds), None):
                yield partial(self.problem.cite, facts.evaluation, broken)

    def _tangents(self, fineness: range) -> Iterator[Addition]:
        """Bounds on exp that touch it near the guess, on ever finer grids."""
        for point in self.problem.points:
            if not is_constant(point.u):
                yield from islice(self._tangents_near(point, fineness), 1)

    def _tangents_near(self, point: Point, fineness: range) -> Iterator[Addition]:
        u, v = self.graph[point.u]
        centre = Fraction(math.log(v.numerator) - math.log(v.denominator)) if point.is_log and v > 0 else u
        for level in fineness if abs(centre) < 400 else ():
            c = Fraction(round(centre * 4**level), 4**level)
            if c and (bracket := _bracket(exp(c), 3 + level)):
                low, high = bracket
                if low * (1 + u - c) > v:
                    yield partial(self._tangent, facts.tangent_below, c, low, le(low, exp(c)), point.u)
                if v * (1 + c - u) > high:
                    yield partial(self._tangent, facts.tangent_above, c, high, le(exp(c), high), point.u)

    def _tangent(self, fact: Fact, centre: Fraction, bound: Fraction, digits: Term, u: Term) -> None:
        script = self.problem.script
        script.cite(facts.evaluation, digits)
        self.problem.assume(
            script.use(lambda goal: linear(goal, [digits]), fact, term(centre), term(bound), u)
        )


_EXPLAINED = ("exp", "log", "abs", "max", "min", "floor", "^")


def _remainder(rounded: Term) -> Term:
    """a - b floor(a / b), for the least b that clears the fractions."""
    gap = margin(eq(rounded, rounded.parts[0]))
    return gap.scaled(Fraction(math.lcm(*(c.denominator for c in gap.coefficients.values())))).as_term()


def _fails(formula: Term, value: Values) -> bool:
    if formula.head in RELATIONS:
        gap = evaluated(margin(formula), value)
        return {"<=": gap < -NEGLIGIBLE, "<": gap <= 0, "==": abs(gap) > NEGLIGIBLE, "!=": gap == 0}[
            formula.head
        ]
    if formula.head == "implies":
        return _fails(negation(formula.parts[0]), value) and _fails(formula.parts[1], value)
    return (any if formula.head == "and" else all)(_fails(part, value) for part in formula.parts)


@lru_cache(maxsize=1024)
def _bracket(constant: Term, digits: int) -> tuple[Fraction, Fraction] | None:
    """Decimals with that many digits on either side of it."""
    evaluation = Evaluation({})
    try:
        low, high = evaluation.arithmetic.fractions(evaluation(constant))
    except Undefined:
        return None
    size = max(abs(low), abs(high)) or Fraction(1)
    magnitude = math.floor(math.log10(size.numerator) - math.log10(size.denominator))
    unit = Fraction(10) ** (magnitude + 1 - digits)
    return (low // unit * unit, -(-high // unit) * unit) if abs(magnitude) < 600 else None
