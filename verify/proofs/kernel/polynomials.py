"""The normal form of a number: a polynomial in atoms, such as x, 1 / (1 + x) or a sum over t.

Every law used here holds for all real numbers, with 1 / 0 = 0. So x / x is not 1: that takes a fact.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter

from verify.proofs.kernel.functions import branch, unfolded
from verify.proofs.kernel.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Refused,
    Term,
    add,
    moderate,
    shifted,
    term,
    times,
)

MAX_POWER, MAX_ROOT = 60, 12  # A higher power or root is an atom.
MAX_PRODUCTS, MAX_DEGREE, MAX_BITS = 500_000, 400, 100_000  # Of one multiplication.

Monomial = tuple[Term, ...]  # Its atoms in order, each as often as its power.
by_digest = attrgetter("digest")


class Polynomial:
    __slots__ = ("coefficients",)

    def __init__(self, coefficients: Mapping[Monomial, Fraction]) -> None:
        self.coefficients = {monomial: c for monomial, c in coefficients.items() if c}

    def __add__(self, other: Polynomial) -> Polynomial:
        return total([self, other])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return total([self, other.scaled(Fraction(-1))])

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(self.coefficients) * len(other.coefficients) > MAX_PRODUCTS:
            raise Refused("a product is too large to multiply out")
        if self.degree + other.degree > MAX_DEGREE:
            raise Refused(f"a product passes the limit of degree {MAX_DEGREE}")
        product: dict[Monomial, Fraction] = {}
        for first, c in self.coefficients.items():
            for second, d in other.coefficients.items():
                monomial = tuple(sorted(first + second, key=by_digest))
                product[monomial] = product[monomial] + c * d if monomial in product else c * d
        return Polynomial({monomial: moderate(c) for monomial, c in product.items()})

    def __pow__(self, exponent: int) -> Polynomial:
        return product([self] * exponent)

    def __bool__(self) -> bool:
        return bool(self.coefficients)

    def scaled(self, factor: Fraction) -> Polynomial:
        return Polynomial({monomial: factor * c for monomial, c in self.coefficients.items()})

    @property
    def degree(self) -> int:
        return max(map(len, self.coefficients), default=0)

    @property
    def value(self) -> Fraction | None:
        """What it is, if it is a constant."""
        return None if self.degree else self.coefficients.get((), Fraction(0))

    def in_order(self) -> list[tuple[Monomial, Fraction]]:
        return sorted(self.coefficients.items(), key=lambda pair: (-len(pair[0]), [*map(by_digest, pair[0])]))

    def atoms(self) -> list[Term]:
        """The smallest first."""
        found = {atom for monomial in self.coefficients for atom in monomial}
        return sorted(found, key=attrgetter("size", "digest"))

    def by_power_of(self, atom: Term) -> list[Polynomial]:
        """p_0, p_1, ... with this = p_0 + p_1 atom + ..."""
        highest = max((monomial.count(atom) for monomial in self.coefficients), default=0)
        parts: list[dict[Monomial, Fraction]] = [{} for _ in range(highest + 1)]
        for monomial, c in self.coefficients.items():
            parts[monomial.count(atom)][tuple(factor for factor in monomial if factor is not atom)] = c
        return [Polynomial(part) for part in parts]

    def as_term(self) -> Term:
        return add(*(times(c, *_with_powers(monomial)) for monomial, c in self.in_order()))


def constant(value: Fraction | int) -> Polynomial:
    return Polynomial({(): Fraction(value)})


def of_atom(atom: Term) -> Polynomial:
    return Polynomial({(atom,): Fraction(1)})


def total(summands: Iterable[Polynomial]) -> Polynomial:
    result: dict[Monomial, Fraction] = {}
    for summand in summands:
        for monomial, c in summand.coefficients.items():
            result[monomial] = result[monomial] + c if monomial in result else c
    return Polynomial(result)


def product(factors: Iterable[Polynomial]) -> Polynomial:
    result, *others = list(factors) or [constant(1)]
    for factor in others:
        result *= factor
    return result


def margin(relation: Term) -> Polynomial:
    """The right side less the left."""
    left, right = relation.parts
    return polynomial(right) - polynomial(left)


@lru_cache(maxsize=100_000)
def normal(u: Term) -> Term:
    """Numbers with one normal form are equal, and formulas with one are equivalent."""
    if u.sort == "n":
        return polynomial(u).as_term()
    if u.head in RELATIONS:
        gap = margin(u)
        flipped = u.head in ("==", "!=") and gap and gap.in_order()[0][1] < 0
        return u.with_parts(ZERO, gap.scaled(Fraction(-1 if flipped else 1)).as_term())
    return u.with_parts(*map(normal, u.parts))


@lru_cache(maxsize=100_000)
def polynomial(u: Term) -> Polynomial:
    if u.sort != "n":
        raise Refused("only a number has a polynomial")
    if u.value is not None:
        return constant(u.value)
    if u.head in ("+", "*"):
        return (total if u.head == "+" else product)(map(polynomial, u.parts))
    if u.head == "^":
        return _power(*map(polynomial, u.parts))
    if u.head == "if":
        then, otherwise = map(polynomial, u.parts[1:])
        return otherwise + (then - otherwise) * of_atom(branch(normal(u.parts[0]), ONE, ZERO))
    if u.head == "sum":
        return _sum(*u.parts)
    if definition := unfolded(u):
        return polynomial(definition)
    parts = list(map(normal, u.parts))
    return of_atom(u.with_parts(*(sorted(parts, key=by_digest) if u.head in ("max", "min") else parts)))


def _power(base: Polynomial, exponent: Polynomial) -> Polynomial:
    """b^(p/q) is the p-th power of a root, and for p < 0 of that root's reciprocal."""
    if base.value == 1:
        return base
    atom = Term("^", (base.as_term(), exponent.as_term()))
    if exponent.value is None:
        return of_atom(atom)
    p, q = exponent.value.as_integer_ratio()
    longest = max((max(map(abs, c.as_integer_ratio())) for c in base.coefficients.values()), default=0)
    if longest.bit_length() * abs(p) > MAX_BITS:
        return of_atom(atom)
    if base.value and q == 1:
        return constant(base.value**p)
    if abs(p) > MAX_POWER or q > MAX_ROOT:
        return of_atom(atom)
    root = base if q == 1 else of_atom(atom.with_parts(atom.parts[0], term(Fraction(1, q))))
    return root**p if p >= 0 else _reciprocal(root) ** -p


def _reciprocal(base: Polynomial) -> Polynomial:
    """1 / (c x y) = (1 / c) (1 / x) (1 / y), and 1 / (1 / x) = x."""
    if not base:
        return base
    (monomial, leading), *others = base.in_order()
    if others:
        return of_atom(base.scaled(1 / leading).as_term() ** -1).scaled(1 / leading)
    factors = (polynomial(atom.parts[0]) if is_reciprocal(atom) else of_atom(atom**-1) for atom in monomial)
    return product(factors).scaled(1 / leading)


def is_reciprocal(atom: Term) -> bool:
    return atom.head == "^" and atom.parts[1].value == -1


def _sum(first: Term, last: Term, body: Term) -> Polynomial:
    """A sum is linear: it splits over its term's monomials, and gives up each factor that lacks its index."""
    summands = []
    for monomial, c in polynomial(body).coefficients.items():
        inside = Polynomial({tuple(atom for atom in monomial if atom.loose & 1): Fraction(1)})
        outside = [polynomial(shifted(atom, -1)) for atom in monomial if not atom.loose & 1]
        atom = Term("sum", (normal(first), normal(last), inside.as_term()))
        summands.append(product([of_atom(atom), *outside]).scaled(c))
    return total(summands)


def _with_powers(monomial: Monomial) -> list[Term]:
    """A count that `_power` would not multiply out again stays a product."""
    counts = {atom: monomial.count(atom) for atom in monomial}
    return [atom**count if count <= MAX_POWER else times(*[atom] * count) for atom, count in counts.items()]
