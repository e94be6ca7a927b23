"""Solve a relation for one of its symbols, as a formula. It guides the search, and is never evidence."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import zip_longest

from verify.proofs.kernel.functions import branch, exp, log, sqrt
from verify.proofs.kernel.terms import BINDERS, ONE, SYMBOLS, ZERO, Term, add, le, term, times
from verify.proofs.refuting.estimates import Name, name_of
from verify.proofs.refuting.unknowns import names_in


def entries_in(u: Term) -> Iterator[Term]:
    """The variables and terms of sequences in it, but for those inside a sum or an index."""
    if u.head in SYMBOLS:
        yield u
    elif u.head not in BINDERS:
        for part in u.parts:
            yield from entries_in(part)


def root(relation: Term, x: Term) -> Term | None:
    """A value of x at which the two sides are equal. Of two, it is the one on the side where x is."""
    left, right = relation.parts
    if _occurs(x, left) and _occurs(x, right):
        return _undone(left - right, ZERO, x)
    return _undone(left, right, x) if _occurs(x, left) else _undone(right, left, x)


def degree(u: Term, name: Name) -> Fraction | None:
    """The k for which u grows by c^k when all of this sequence grows by c, if there is one."""
    if name not in names_in(u):
        return Fraction(0)
    if u.head in SYMBOLS:
        return Fraction(1) if name_of(u) == name and name not in names_in(*u.parts) else None
    degrees = [degree(part, name) for part in u.parts]
    known = [k for k in degrees if k is not None]
    if len(known) < len(degrees):
        return None
    if u.head == "^":
        return None if (exponent := u.parts[1].value) is None else known[0] * exponent
    if u.head in ("sum", "max_over", "min_over"):
        return known[-1]
    if u.head in ("+", "abs", "max", "min"):
        return known[0] if len(set(known)) == 1 else None
    return sum(known, Fraction(0)) if u.head == "*" else None


def coefficients(u: Term, x: Term) -> list[Term] | None:
    """Of 1, x and x^2, as far as they go, if it is such a polynomial in x."""
    if u is x or not _occurs(x, u):
        return [ZERO, ONE] if u is x else [u]
    factors = (u.parts[0],) * 2 if u.head == "^" and u.parts[1].value == 2 else u.parts
    if u.head not in ("+", "*") and factors is u.parts:
        return None
    found: list[Term] = [ZERO] if u.head == "+" else [ONE]
    for part in factors:
        if (other := coefficients(part, x)) is None:
            return None
        found = _sum(found, other) if u.head == "+" else _product(found, other)
    return found if len(found) <= 3 else None


def _undone(u: Term, value: Term, x: Term) -> Term | None:
    """The x at which u has this value."""
    if u is x:
        return value
    holders = [place for place, part in enumerate(u.parts) if _occurs(x, part)]
    if len(holders) == 1 and u.head in _INVERSES:
        (place,) = holders
        others = u.parts[:place] + u.parts[place + 1 :]
        return _undone(u.parts[place], _INVERSES[u.head](u, place, others, value), x)
    match coefficients(u - value, x):
        case [c, b]:
            return -c / b
        case [c, b, a]:
            vertex = -b / (2 * a)
            return vertex + _side(x - vertex) * sqrt(vertex**2 - c / a)
    return None


def _undone_power(u: Term, place: int, others: tuple[Term, ...], value: Term) -> Term:
    base, exponent = u.parts
    if place == 1:
        return log(value) / log(base)
    if exponent.value is None or exponent.value.denominator > 1:
        return value ** (1 / exponent)
    if exponent.value % 2 == 0:
        return _side(base) * value ** (1 / exponent)
    return _side(value) * (_side(value) * value) ** (1 / exponent)


def _side(u: Term) -> Term:
    return branch(le(0, u), 1, -1)


def _occurs(x: Term, u: Term) -> bool:
    if not x.parts:
        return name_of(x) in names_in(u)
    return x in entries_in(u)


def _sum(first: list[Term], second: list[Term]) -> list[Term]:
    return [a + b for a, b in zip_longest(first, second, fillvalue=ZERO)]


def _product(first: list[Term], second: list[Term]) -> list[Term]:
    found = [term(0)] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            found[i + j] += a * b
    return found


# From a term, the place of the part to solve for, the other parts and the term's value, to that part's value.
_INVERSES: dict[str, Callable[[Term, int, tuple[Term, ...], Term], Term]] = {
    "+": lambda u, place, others, value: value - add(*others),
    "*": lambda u, place, others, value: value / times(*others),
    "^": _undone_power,
    "exp": lambda u, place, others, value: log(value),
    "log": lambda u, place, others, value: exp(value),
    "abs": lambda u, place, others, value: _side(u.parts[0]) * value,
}
