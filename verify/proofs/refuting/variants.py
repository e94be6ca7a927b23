"""Variants of a claim that a search can follow further. A failure of one is a doubt, and never a witness."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from verify.proofs.kernel.terms import (
    BINDERS,
    SYMBOLS,
    Term,
    at,
    call,
    le,
    replaced,
    rewritten,
    subterms,
    term,
)
from verify.proofs.printing import text
from verify.proofs.refuting import trends
from verify.proofs.refuting.estimates import name_of
from verify.proofs.refuting.search import SECOND, Search
from verify.proofs.refuting.unknowns import names_in

_HUGE_SIZE = term(10**100)
_UNDEFINED = call("log", -1)
# What a range comes to, from its count and its term, if the term is the same throughout.
_OF_EQUAL_TERMS: dict[str, Callable[[Term, Term], Term]] = {
    "sum": lambda count, each: count * each,
    "product": lambda count, each: call("^", each, count),
    "max_over": lambda count, each: Term("if", (le(1, count), each, _UNDEFINED)),
    "min_over": lambda count, each: Term("if", (le(1, count), each, _UNDEFINED)),
    "all": lambda _, each: each,
}


def between_the_integers(search: Search) -> str | None:
    """A claim that fails between the integers may fail at a rare combination of them."""
    parts = subterms(search.claim, *search.statement.hypotheses)
    ends = names_in(*(end for u in parts if u.head in BINDERS for end in u.parts[:-1]))
    names = {name for name, x in search.space.unknowns.items() if x.is_whole and not x.is_index} - ends
    if not names:
        return None

    def as_real(u: Term, _: int) -> Term | None:
        return Term("real", u.parts, u.label) if u.head == "whole" and name_of(u) in names else None

    relaxed = _variant(search, lambda u: rewritten(u, as_real))
    smallest = relaxed.space.small_sizes[:2] if relaxed.space.sizes else []  # A glance does not climb there.
    climbs = (relaxed.climb(sizes, relaxed.claim, SECOND // 8) for sizes in smallest)
    if any(batch.height > 0 for batch in chain(relaxed.glance(), climbs)):
        return "It seems to fail between the integers, so it may fail at isolated ones."
    return None


def with_constant_sequences(search: Search) -> str | None:
    """A constant sequence needs no table, so its length may be anything up to 1e300."""
    parts = subterms(search.claim, *search.statement.hypotheses)
    # A branch on an index picks single terms, which the estimate of a long sum would step over.
    picks_terms = any(u.head == "if" and _with_equal_terms(u.parts[0]).loose for u in parts)
    if not search.space.sizes or search.space.shapes or picks_terms:
        return None
    constant = _variant(search, _with_equal_terms)
    for batch in chain(constant.glance(), () if constant.has_long_sums else constant.climbs()):
        # Underflow misleads floats, so intervals have the last word where they are cheap.
        if batch.height > trends.SUMMED_ROUNDING and (constant.has_long_sums or constant.confirmed(batch)):
            return "It seems to fail for constant sequences that are too long for a witness."
        constant.note(batch)
    if beyond := trends.fails_beyond_floats(constant):
        return f"Intervals suggest a failure for constant sequences at `{beyond}`, too far out for a witness."
    return between_the_integers(constant) if len(search.space.sizes) > 1 else None


def with_slow_terms_grown(search: Search) -> str | None:
    """A logarithm or a small power of a size hardly moves within a search. Here it alone is moved far out."""
    huge = {size.use: _HUGE_SIZE for size in search.space.sizes if size.high > 1e100}
    sizes = names_in(*huge)
    slow = [u for u in subterms(search.claim) if is_slow(u) and not u.loose and set() < names_in(u) <= sizes]
    if not slow:
        return None
    grown = {u: replaced(u, huge) for u in slow}
    logarithms = {u: _HUGE_SIZE * grown[u] for u in slow if u.head == "log"}  # No float is large enough.
    for claim in dict.fromkeys(replaced(search.claim, values) for values in (grown, logarithms)):
        if any(batch.region.scores(claim, batch.points).relative.max() > 0 for batch in search.seen.values()):
            return f"It may hold only while `{text(slow[0])}` is near its values at the sizes searched."
    return None


def _variant(search: Search, change: Callable[[Term], Term]) -> Search:
    old = search.statement
    ranges, hypotheses = (tuple(map(change, formulas)) for formulas in (old.ranges, old.hypotheses))
    left, right = change(old.left), change(old.right)
    return Search(replace(old, left=left, right=right, ranges=ranges, hypotheses=hypotheses))


def _with_equal_terms(u: Term) -> Term:
    if u.head in SYMBOLS and u.parts:
        return Term(u.head, label=f"{u.label}#{len(u.parts)}")
    u = u.with_parts(*map(_with_equal_terms, u.parts))
    if u.head in _OF_EQUAL_TERMS and not u.parts[-1].loose & 1:
        first, last = u.parts[:2]
        return _OF_EQUAL_TERMS[u.head](call("max", 0, last - first + 1), at(u, 0))
    return u


def is_slow(u: Term) -> bool:
    """A logarithm, a small power, or a sum such as the harmonic one."""
    if u.head == "sum":
        powers = (part for part in subterms(u.parts[-1]) if part.head == "^" and part.loose)
        return any((power.parts[1].value or 0) <= -1 for power in powers)
    exponent = u.parts[1].value if u.head == "^" else None
    return u.head == "log" or (exponent is not None and abs(exponent) < Fraction(1, 2))
