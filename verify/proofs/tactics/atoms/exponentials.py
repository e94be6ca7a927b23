"""What is said at once of powers, roots, exponentials and logarithms: the laws that relate their values."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

import numpy as np

from verify.proofs.kernel import facts
from verify.proofs.kernel.functions import exp, log
from verify.proofs.kernel.polynomials import MAX_POWER, MAX_ROOT, is_reciprocal, margin, normal, polynomial
from verify.proofs.kernel.terms import ONE, Term, add, is_whole, le, lt, term, times
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.arithmetic.weights import weights
from verify.proofs.tactics.atoms.problem import Point, Problem, is_constant
from verify.proofs.tactics.factoring import prime_powers

LARGEST_MULTIPLE, FINEST_PART = 12, 6  # A law with more would raise the degree too far.


def of_a_power(atom: Term, problem: Problem) -> None:
    exponent = atom.parts[1].value
    if is_reciprocal(atom):
        _reciprocal(atom, problem)
    elif exponent is not None and exponent.numerator == 1 and exponent.denominator <= MAX_ROOT:
        _root(atom, problem)
    else:
        _general_power(atom, problem)


def _reciprocal(atom: Term, problem: Problem) -> None:
    base, script, shows = atom.parts[0], problem.script, problem.showing(atom)
    for tactic in (linear, shows):
        for multiplier in (ONE, -ONE, base):
            if script.have(positive := lt(0, multiplier * base), tactic):
                equation = script.use(shows if multiplier is base else linear, facts.reciprocal, base)
                if equation:
                    problem.algebra.invert(atom, equation, multiplier, positive)
                    problem.assume(positive)
                    return
    problem.cite(facts.reciprocal, base)


def _root(atom: Term, problem: Problem) -> None:
    base, exponent = atom.parts
    script, shows = problem.script, problem.showing(atom)
    factors = _factors(base)
    is_compound = len(factors) > 1 or any(count is not ONE for _, count in factors)
    if is_compound and all(script.have(le(0, factor), shows) for factor, _ in factors):
        _split(atom, factors, problem)
        return
    meaning = script.cite(facts.root, base, 1 / exponent)
    problem.assume(script.conclude(meaning, shows) or meaning)
    if script.have(lt(0, base), linear):
        problem.assume(script.conclude(script.cite(facts.power_is_positive, base, exponent).parts[0], linear))


def _split(atom: Term, factors: Sequence[tuple[Term, ...]], problem: Problem) -> None:
    """(a b^k)^e = a^e b^(k e)."""
    arguments = (part for pair in factors for part in pair)
    problem.define(atom, problem.script.use(linear, facts.power_of_a_product, atom.parts[1], *arguments))


def _factors(u: Term) -> list[tuple[Term, Term]]:
    """The bases and exponents of a monomial with a positive coefficient. Nothing for any other term."""
    summands = polynomial(u).in_order()
    if len(summands) != 1 or summands[0][1] < 0:
        return []
    monomial, c = summands[0]
    powers = ((atom, monomial.count(atom)) for atom in dict.fromkeys(monomial))
    return [
        *prime_powers(c),
        *((a.parts[0], term(-k)) if is_reciprocal(a) else (a, term(k)) for a, k in powers),
    ]


def _general_power(atom: Term, problem: Problem) -> None:
    base, exponent = atom.parts
    script, shows = problem.script, problem.showing(atom)
    if equation := script.use(shows, facts.power_of_a_positive, base, exponent):
        problem.define(atom, equation)
        return
    factors: Sequence[tuple[Term, ...]] = [base.parts] if base.head == "^" else _factors(base)
    if is_whole(exponent) and (len(factors) > 1 or base.head == "^") and all(is_whole(k) for _, k in factors):
        _split(atom, factors, problem)
        return
    problem.cite(facts.power_of_zero, base, exponent)
    problem.cite(facts.power_is_positive, base, exponent)
    if script.have(lt(base, 0), shows):
        problem.cite(facts.power_of_a_negative, base, exponent)
    for other in [u for u in problem.like(atom) if u.parts[0] is base and u.parts[1].value is None]:
        for larger, smaller in permutations((exponent, other.parts[1])):
            rest = normal(larger - smaller)
            is_at_hand = rest.value in range(1, 4) or any(
                rest is u.parts[1] for u in (atom, *problem.like(atom))
            )
            if is_at_hand and is_whole(larger) and is_whole(smaller):
                law = script.cite(facts.power_of_a_sum, base, smaller, rest)
                problem.assume(script.conclude(law, linear) or law)


def of_an_exponential(atom: Term, problem: Problem) -> None:
    (u,) = atom.parts
    problem.cite(facts.exp_is_positive, u)
    problem.points.append(Point(u, is_log=False))
    _law_of_exponents(u, problem.points[:-1], problem)


def _law_of_exponents(u: Term, others: list[Point], problem: Problem) -> None:
    basis = [point.u for point in sorted(others, key=lambda point: not point.is_log)]
    basis = [v for v in basis if v not in problem.derived] + ([] if is_constant(u) else [ONE])
    multiples = _linear_relation(u, basis, problem)
    if multiples is not None and _is_moderate([k for k, _ in multiples]):
        problem.derived.add(u)
        problem.meet(*(exp(v) for _, v in multiples))
        arguments = (part for k, v in multiples for part in (term(k), v))
        problem.define(exp(u), problem.script.use(problem.identically, facts.law_of_exponents, u, *arguments))


def _linear_relation(u: Term, basis: Sequence[Term], problem: Problem) -> list[tuple[Fraction, Term]] | None:
    """u as a sum of multiples of the basis."""
    target, *vectors = (dict(enumerate(problem.algebra.generic(v, len(basis) + 2))) for v in (u, *basis))
    signed = [{key: sign * c for key, c in vector.items() if c} for vector in vectors for sign in (1, -1)]
    found = weights(signed, {key: c for key, c in target.items() if c})
    return (
        None
        if found is None
        else [((-k if place % 2 else k), basis[place // 2]) for place, k in found.items()]
    )


def _is_moderate(multiples: Sequence[Fraction]) -> bool:
    fine = all(k.denominator <= FINEST_PART and abs(k.numerator) <= MAX_POWER for k in multiples)
    return fine and sum(map(abs, multiples)) <= LARGEST_MULTIPLE


def of_a_logarithm(atom: Term, problem: Problem) -> None:
    (x,) = atom.parts
    if not problem.script.have(lt(0, x), problem.showing(atom)):
        return
    problem.assume(lt(0, x))
    problem.define(normal(exp(atom)), problem.script.use(linear, facts.logarithm, x))
    problem.points.append(Point(atom, is_log=True))
    _law_of_logarithms(atom, problem.points[:-1], problem)


def _law_of_logarithms(atom: Term, others: list[Point], problem: Problem) -> None:
    if (multiples := _product_relation(atom.parts[0], others, problem)) is not None:
        problem.derived.add(atom)
        scale = math.lcm(*(k.denominator for k, _ in multiples))
        arguments = [term(-scale), atom, *(part for k, u in multiples for part in (term(k * scale), u))]
        problem.meet(times(*(exp(u) ** k for k, u in zip(arguments[::2], arguments[1::2], strict=True))))
        problem.define(atom, problem.script.use(problem.identically, facts.law_of_logarithms, *arguments))


def _product_relation(x: Term, earlier: list[Point], problem: Problem) -> list[tuple[Fraction, Term]] | None:
    """log(x) as a sum of multiples of other points' u, if x is a product of powers of their values."""
    points = [p.u for p in earlier if p.u not in problem.derived and problem.value_of(exp(p.u)) is None]
    count = len(points) + 4
    own, *others = (problem.algebra.generic(v, count) for v in (x, *map(exp, points)))
    if not all(own) or not all(map(all, others)):
        return None
    columns = np.array([[1.0] * count, *([*map(_logarithm, values)] for values in others)]).T
    fitted = np.linalg.lstsq(columns, [*map(_logarithm, own)])[0][1:]
    multiples = [Fraction(float(k)).limit_denominator(FINEST_PART) for k in fitted]
    if not _is_moderate(multiples):
        return None
    scale = math.lcm(*(k.denominator for k in multiples))
    rests = {
        value**scale
        / math.prod(values[place] ** int(k * scale) for k, values in zip(multiples, others, strict=True))
        for place, value in enumerate(own)
    }
    if len(rests) > 1 or (rest := rests.pop()) <= 0:
        return None
    primes = [(Fraction(k.value or 0, scale), log(prime)) for prime, k in prime_powers(rest)]
    if [u for _, u in primes] == [log(x)] or not _is_moderate([k / 4 for k, _ in primes if scale == 1]):
        return None
    problem.meet(*(u for _, u in primes))
    return [(k, u) for k, u in (*zip(multiples, points, strict=True), *primes) if k]


def _logarithm(value: Fraction) -> float:
    return math.log(abs(value.numerator)) - math.log(value.denominator)


def look_again(problem: Problem) -> None:
    """Equations that came after a point may relate it to others."""
    for place, (u, is_log) in enumerate(list(problem.points)):
        if u not in problem.derived:
            (_law_of_logarithms if is_log else _law_of_exponents)(u, problem.points[:place], problem)


def add_derived_points(problem: Problem) -> None:
    """Points that need no variable of their own: a root of what has a logarithm, and a product of powers."""
    logarithms = {u.parts[0] for u, _ in problem.points if u.head == "log"}
    for atom in list(problem.atoms):
        if atom.head == "^" and atom.parts[0] in logarithms and (atom.parts[1].value or 0) > 0:
            u = normal(atom.parts[1] * log(atom.parts[0]))
            if normal(exp(u)) not in problem.atoms:
                problem.define(
                    normal(exp(u)), problem.script.use(linear, facts.power_of_a_positive, *atom.parts)
                )
                problem.points.append(Point(u, is_log=True))
                problem.derived.add(u)
    for u, _ in list(problem.points):
        if (u.value or 0) < 0:  # 1 / e is written as exp(-1), and the tangent that is wanted is at 1.
            problem.meet(exp(-u))
    for formula in list(problem.formulas):
        for monomial in margin(formula).coefficients if formula.head in ("<=", "<") else ():
            exponents = [*filter(None, (_exponent(atom, problem) for atom in monomial))]
            if len(set(exponents)) > 1:
                problem.meet(exp(add(*exponents)))


def _exponent(atom: Term, problem: Problem) -> Term | None:
    if atom.head == "exp":
        return atom.parts[0]
    is_exponential = atom.head == "^" and atom.parts[1].value is None and atom in problem.algebra.solved
    return (
        atom.parts[1] * log(atom.parts[0]) if is_exponential and log(atom.parts[0]) in problem.atoms else None
    )
