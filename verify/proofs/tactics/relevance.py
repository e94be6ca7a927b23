"""Which hypotheses may bear on a claim. With fewer, the solver is faster and more work is shared."""

from collections.abc import Callable
from functools import lru_cache

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import FALSE, SYMBOLS, TOTALS, Term, subterms
from verify.proofs.tactics.arithmetic.solver import relations_in

Names = frozenset[object]


def relevant(goal: Goal) -> Goal:
    """Without the hypotheses that no chain of shared symbols ties to the claim."""
    return goal if goal.claim is FALSE else _tied(goal, _symbols)


def plain(goal: Goal) -> Goal:
    """Also without those that have a function which the claim lacks."""
    own = set(subterms(goal.claim))
    return relevant(Goal(goal.claim, tuple(h for h in goal.given if own.issuperset(_functions(h)))))


def about_terms(goal: Goal) -> Goal:
    """For a claim about indices or the terms of a sum: nothing on other sequences, indices or whole sums."""
    light = [h for h in goal.given if not has_totals(h) or (h.head == "all" and has_totals(goal.claim))]
    kept = _tied(Goal(goal.claim, tuple(light)), _varying)
    return relevant(kept)


@lru_cache(maxsize=50_000)
def has_totals(u: Term) -> bool:
    return u.head in TOTALS or any(map(has_totals, u.parts))


@lru_cache(maxsize=50_000)
def has_sequences(u: Term) -> bool:
    return (u.head in SYMBOLS and bool(u.parts)) or any(map(has_sequences, u.parts))


def is_new_variable(u: Term) -> bool:
    """Whether the proof brought it in."""
    return u.head in SYMBOLS and "#" in str(u.label)


def _tied(goal: Goal, names: Callable[[Term], Names]) -> Goal:
    reached, kept = set(names(goal.claim)), set()
    while tied := [h for h in goal.given if h not in kept and (names(h) & reached or not names(h))]:
        kept.update(tied)
        reached.update(*map(names, tied))
    return Goal(goal.claim, tuple(h for h in goal.given if h in kept))


@lru_cache(maxsize=50_000)
def _symbols(u: Term) -> Names:
    return frozenset(part.label for part in subterms(u) if isinstance(part.label, str))


@lru_cache(maxsize=50_000)
def _varying(u: Term) -> Names:
    """Its sequences, and the indices that the proof has named."""
    symbols = (part for part in subterms(u) if part.head in SYMBOLS)
    return frozenset(part.label for part in symbols if part.parts or is_new_variable(part))


@lru_cache(maxsize=50_000)
def _functions(formula: Term) -> list[Term]:
    numbers = subterms(*(side for relation in relations_in(formula) for side in relation.parts))
    applied = (u for u in numbers if u.parts and not u.loose and u.head not in ("+", "*", *SYMBOLS))
    return [u for u in applied if not _is_polynomial_power(u)]


def _is_polynomial_power(u: Term) -> bool:
    exponent = u.parts[1].value if u.head == "^" else None
    return exponent is not None and exponent.denominator == 1 and exponent > 0
