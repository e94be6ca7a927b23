"""Decide any comparison. Orders, limits, integrals and complex numbers go by rules, not by the kernel."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import sympy as sp

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Comparison, Numeric, Symbolic, exactly, worst
from verify.proofs import deciding
from verify.proofs.analysis.closing import closed
from verify.proofs.deciding import Decision, Look, Open, Proof, Refutation, Values
from verify.proofs.orders import big_o
from verify.proofs.orders.statement import BigO
from verify.proofs.reading import elements, floats
from verify.proofs.reading.watching import indices_kept_bound
from verify.proofs.rearranging import by_rearranging

_INFINITIES = sp.oo, -sp.oo


@indices_kept_bound()
def decision(comparison: Comparison) -> Decision:
    try:
        if isinstance(comparison, BigO):
            found = big_o.decide(comparison, _settled)
            return found if isinstance(found, Proof) else Refutation(found)
        if not isinstance(comparison, Symbolic):
            return deciding.decision(comparison)
        if comparison.left in _INFINITIES or comparison.right in _INFINITIES:
            return _with_infinity(comparison)
        return _of_expressions(comparison)
    except Undecided as undecided:
        return Open(str(undecided))


@indices_kept_bound()
def glance(comparison: Comparison, look: Look) -> Refutation | bool:
    """A failure that a look finds, with no advice on how to mend it. Or else False."""
    with contextlib.suppress(Undecided):
        if isinstance(comparison, BigO):
            found = big_o.decide(comparison, _settled, seeks_a_regime=False)
            return isinstance(found, Numeric) and Refutation(found)
        if isinstance(comparison, Symbolic):
            return deciding.glance(comparison, look) or False
    return False


@indices_kept_bound()
def at_point(comparison: Comparison, values: Values) -> Refutation | bool:
    """The failure at a stored point, or else whether that point could be examined."""
    if isinstance(comparison, Symbolic) and not isinstance(comparison, BigO):
        with contextlib.suppress(Undecided):
            found = deciding.at_point(_closed(comparison)[0], values)
            return _as_written(found, comparison) if isinstance(found, Refutation) else found
    return False


def to_numbers(comparison: Comparison) -> Numeric:
    """For claims that are sampled, but compute with sympy. Their floats are the numbers that were drawn."""
    if isinstance(comparison, Numeric):
        return comparison
    assert isinstance(comparison, Symbolic)
    if comparison.relation == "O":
        raise TypeError("big_o belongs in a symbolic claim: a simulation cannot test an order of growth")
    sides = comparison.left, comparison.right
    if any(side.is_Matrix for side in sides) and elements.has_elements(comparison):
        return worst([to_numbers(part) for part in elements.elements(comparison)])
    if sp.Tuple(*sides).free_symbols:
        drawn = {number: sp.Rational(str(number)) for side in sides for number in side.atoms(sp.Float)}
        exact = replace(comparison, left=sides[0].xreplace(drawn), right=sides[1].xreplace(drawn))
        if isinstance(found := _settled(exact), Numeric):
            return replace(found, atol=comparison.atol, rtol=comparison.rtol)
        return Numeric(comparison.relation, 0.0, 0.0)
    left, right = (_without_empty_ranges(side).doit() for side in sides)
    terms = comparison.atol, comparison.rtol, comparison.details
    if left.is_Rational and right.is_Rational:
        found = exactly(comparison.relation, Fraction(left.p, left.q), Fraction(right.p, right.q), *terms)
        return replace(found, fails_at_tie=comparison.relation in ("<", ">"))
    return Numeric(comparison.relation, _value(left), _value(right), *terms)


def _settled(comparison: Comparison) -> Proof | Numeric:
    return deciding.settled(decision(comparison))


def _of_expressions(comparison: Symbolic) -> Decision:
    plain, rules = _closed(comparison)
    try:
        found = deciding.decision(plain)
    except Undecided as unreadable:
        found = _with_small_matrices(plain) or Open(str(unreadable))
    if isinstance(found, Open) and found.unmet is None:
        found = by_rearranging(plain) or found
    if plain is comparison or isinstance(found, Open):
        return found
    return (
        _as_written(found, comparison) if isinstance(found, Refutation) else deciding.joined([rules, found])
    )


def _closed(comparison: Symbolic) -> tuple[Symbolic, Proof]:
    """With values in place of its integrals, series, limits and derivatives, and how they were found."""
    parts = sp.Tuple(comparison.left, comparison.right, *comparison.hypotheses)
    if not parts.has(sp.Integral, sp.Limit, sp.Derivative, *_INFINITIES):
        return comparison, Proof("algebra")
    left, right, *hypotheses = map(floats.exact, parts)
    values = [closed(part, hypotheses) for part in (left, right, *hypotheses)]
    if not (sentences := tuple(sentence for each in values for sentence in each.sentences)):
        return comparison, Proof("algebra")
    conditions = list(dict.fromkeys(condition for each in values for condition in each.conditions))
    left, right, *hypotheses = (each.value for each in values)
    plain = replace(comparison, left=left, right=right, hypotheses=(*hypotheses, *conditions))
    return plain, Proof("closed forms", sentences, conditions=tuple(map(str, conditions)))


def _as_written(found: Refutation, comparison: Symbolic) -> Refutation:
    details = found.failure.details
    shown = details() if callable(details) else details
    sides = {"Left": f"`{comparison.left}`", "Right": f"`{comparison.right}`"}
    if found.failure.index is not None:
        return found
    return replace(found, failure=replace(found.failure, details={**(shown or {}), **sides}))


def _with_small_matrices(comparison: Symbolic) -> Refutation | None:
    """Written out at a small size, a matrix may have a value that the kernel has no term for."""
    for small in _small_cases(comparison):
        with contextlib.suppress(Undecided):
            if isinstance(found := deciding.decision(small), Refutation):
                return found
    return None


def _small_cases(comparison: Symbolic) -> Iterator[Symbolic]:
    sides = sp.Tuple(comparison.left, comparison.right)
    sizes = {x for m in sides.atoms(sp.MatrixExpr) for size in m.shape for x in sp.S(size).free_symbols}
    is_any_size = all(x.is_odd is None and x.is_prime is None for x in sizes)
    for size in (1, 2) if sizes and is_any_size and not comparison.hypotheses else ():
        left, right = sides.xreplace(dict.fromkeys(sizes, sp.Integer(size)))
        yield replace(comparison, left=left, right=right)


def _with_infinity(comparison: Symbolic) -> Decision:
    finite = [side for side in (comparison.left, comparison.right) if side not in _INFINITIES]
    plain = _closed(replace(comparison, left=finite[0], right=sp.S.Zero))[0] if finite else None
    if plain is None or (point := deciding.example(plain.hypotheses, plain.left)) is None:
        return Open("Neither side is known to be finite.")
    signs = [int(sp.sign(side)) if side in _INFINITIES else 0 for side in (comparison.left, comparison.right)]
    if not Numeric(comparison.relation, signs[0], signs[1]).fails:
        return Proof("algebra", ("One side is infinite, so the claim holds wherever the other is finite.",))
    value = _without_empty_ranges(plain.left.subs(point)).doit()
    left, right = (sign * float("inf") if sign else float(value if value.is_number else 0) for sign in signs)
    details = {"At": ", ".join(f"{x} = {value}" for x, value in point.items())} if point else {}
    return Refutation(Numeric(comparison.relation, left, right, details=details))


def _without_empty_ranges(number: sp.Expr) -> sp.Expr:
    """To sympy, a sum that ends well before it starts is negative."""

    def emptied(total: sp.Sum) -> sp.Expr:
        is_empty = any((last - first).is_negative for _, first, last in total.limits)
        return sp.Integer(isinstance(total, sp.Product)) if is_empty else total

    return number.replace(lambda e: isinstance(e, sp.Sum | sp.Product), emptied)


def _value(number: sp.Expr) -> float:
    try:
        return float(number.evalf(20, strict=True, maxn=1000))
    except sp.PrecisionExhausted:  # Its terms cancel to a thousand digits: it is 0, unless they were huge.
        if abs(rest := float(number.evalf(20, maxn=1000))) < 1e-100:
            return rest
        raise
