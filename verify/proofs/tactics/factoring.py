"""Factors and common denominators of the kernel's polynomials, as sympy finds them."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache

from sympy import QQ
from sympy.polys.rings import PolyElement, ring

from verify.proofs.kernel.polynomials import (
    Polynomial,
    by_digest,
    constant,
    is_reciprocal,
    polynomial,
    product,
    total,
)
from verify.proofs.kernel.terms import Term, add, term, times

MAX_TERMS, MAX_DEGREE, MAX_ATOMS = 150, 24, 10  # Beyond these, factoring can take seconds.

Factors = tuple[tuple[Term, int], ...]


@lru_cache(maxsize=10_000)
def factored(u: Term) -> tuple[Fraction, Factors]:
    """A number and powers of irreducible polynomials in u's atoms, whose product is u."""
    p = polynomial(u)
    atoms = p.atoms()
    if p.value is not None:
        return p.value, ()
    if p.degree == 1 or len(p.coefficients) > MAX_TERMS or p.degree > MAX_DEGREE or len(atoms) > MAX_ATOMS:
        leading = p.in_order()[0][1]
        return leading, ((p.scaled(1 / leading).as_term(), 1),)
    polynomials = ring([f"x{place}" for place in range(len(atoms))], QQ)[0]
    exponents = {tuple(map(m.count, atoms)): QQ(*c.as_integer_ratio()) for m, c in p.coefficients.items()}
    content, found = polynomials(exponents).factor_list()
    number, factors = _fraction(content), []
    for factor, count in found:
        ours = _from_sympy(factor, atoms)
        leading = ours.in_order()[0][1]
        number *= leading**count
        factors.append((ours.scaled(1 / leading).as_term(), count))
    return number, tuple(factors)


@lru_cache(maxsize=10_000)
def as_product(u: Term) -> tuple[Fraction, Factors]:
    """The same over a common denominator, whose factors get negative powers. It is u where u is defined."""
    summands = []
    for monomial, c in polynomial(u).coefficients.items():
        powers: Counter[Term] = Counter()
        for atom in monomial:
            number, factors = (
                as_product(atom.parts[0]) if is_reciprocal(atom) else (Fraction(1), ((atom, -1),))
            )
            c /= number or 1
            powers.subtract(dict(factors))
        summands.append((c, powers))
    keys = dict.fromkeys(factor for _, powers in summands for factor in powers)
    shared = Counter({factor: min(powers[factor] for _, powers in summands) for factor in keys})
    top = total(
        product([constant(c), *(polynomial(factor) ** (powers[factor] - shared[factor]) for factor in keys)])
        for c, powers in summands
    )
    number, factors = factored(top.as_term())
    shared.update(dict(factors))
    return number, tuple((factor, count) for factor, count in shared.items() if count and number)


def tidy(u: Term) -> Term:
    """A short form of u, wherever it is defined."""
    number, factors = as_product(u)
    return times(number, *(factor**count for factor, count in factors))


def cancelled(u: Term) -> Term:
    """The normal form, with x / x taken for 1 in each of its terms."""
    return add(*(tidy(times(c, *monomial)) for monomial, c in polynomial(u).in_order()))


def quotient(p: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """p / divisor, if that is a polynomial."""
    if not divisor:
        return None
    (lead, leading), found = divisor.in_order()[0], []
    while p:
        monomial, c = p.in_order()[0]
        if Counter(lead) - Counter(monomial):
            return None
        found.append(Polynomial({tuple((Counter(monomial) - Counter(lead)).elements()): c / leading}))
        p -= found[-1] * divisor
    return total(found)


def root_of(u: Term, x: Term) -> Term | None:
    """The value of the atom x at which u is 0, if u is linear in it."""
    parts = polynomial(u).by_power_of(x)
    return tidy(-parts[0].as_term() / parts[1].as_term()) if len(parts) == 2 else None


def prime_powers(number: Fraction) -> list[tuple[Term, Term]]:
    """Of a positive number. A factor that is hard to find stays whole."""
    powers: Counter[int] = Counter()
    for rest, sign in zip(number.as_integer_ratio(), (1, -1), strict=True):
        for divisor in range(2, 100):
            while rest % divisor == 0:
                rest //= divisor
                powers[divisor] += sign
        powers[rest] += sign
    return [(term(prime), term(count)) for prime, count in powers.items() if prime > 1]


def _from_sympy(p: PolyElement, atoms: list[Term]) -> Polynomial:
    coefficients = {}
    for exponents, c in p.items():
        monomial = [atom for atom, count in zip(atoms, exponents, strict=True) for _ in range(count)]
        coefficients[tuple(sorted(monomial, key=by_digest))] = _fraction(c)
    return Polynomial(coefficients)


def _fraction(number: Fraction) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
