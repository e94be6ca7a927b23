"""Places in a claim that a search can step over: a piece that it never met, and poles, cusps and peaks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from verify.proofs.kernel.functions import unfolded
from verify.proofs.kernel.terms import SYMBOLS, TOTALS, Term, both, either, eq, le, lt, negation
from verify.proofs.printing import Printer
from verify.proofs.refuting.estimates import Estimate
from verify.proofs.refuting.search import Search
from verify.proofs.refuting.unknowns import names_in

PLAIN = 4  # The largest numerator or denominator of a plain constant.

Ranges = tuple[Term, ...]  # The binders around a part, the innermost first.


def unreached_branches(search: Search) -> str | None:
    for u, ranges in _parts(search):
        for piece in _PIECES[u.head](*u.parts) if u.head in _PIECES else ():
            if not _is_met(search, branch := _somewhere(piece, ranges)):
                return f"The search met no point at which `{Printer(search.statement.indices)(branch)}`."
    return None


def narrow_places(search: Search) -> str | None:
    """Where terms cancel inside a steep function, it can take values that it has nowhere near."""
    for u, ranges in _parts(search):
        for total, signs in _cancellations(u) if _is_steep(u) else ():
            if not _is_plain(total) and all(_is_met(search, _somewhere(sign, ranges)) for sign in signs):
                place = Printer(search.statement.indices)(_somewhere(eq(total, 0), ranges))
                return f"It may have a pole, a cusp or a narrow peak where `{place}`."
    return None


def _parts(search: Search) -> Iterable[tuple[Term, Ranges]]:
    """Those that vary, each with the ranges that it is in."""

    def visit(u: Term, ranges: Ranges) -> Iterator[tuple[Term, Ranges]]:
        if u.head in (*TOTALS, "all", "some"):
            yield from visit(u.parts[-1], (u, *ranges))
        elif definition := unfolded(u):
            yield from visit(definition, ranges)
        elif u.loose or names_in(u):
            yield from (found for part in u.parts for found in visit(part, ranges))
            yield u, ranges

    return dict.fromkeys(visit(both(search.claim, *search.statement.hypotheses), ()))


def _somewhere(formula: Term, ranges: Ranges) -> Term:
    for binder in ranges:
        formula = Term("some", (*binder.parts[:2], formula))
    return formula


def _is_met(search: Search, formula: Term) -> bool:
    """At some point of the search that met the hypotheses."""
    inside = (batch.inside() for batch in search.seen.values() if batch.height >= -1)
    estimates = (Estimate(batch.points, batch.region.layout) for batch in inside)
    return any((estimate.violation(formula, lenient=True) == 0).any() for estimate in estimates)


def _attained(extremum: str, *parts: Term) -> list[Term]:
    """For each part, that it is the largest, or the least."""
    sign = 1 if extremum == "max" else -1
    return [both(*(le(sign * other, sign * part) for other in parts if other is not part)) for part in parts]


# Formulas that each hold where one piece is in effect.
_PIECES: dict[str, Callable[..., Sequence[Term]]] = {
    "if": lambda test, *_: (test, negation(test)),
    "or": lambda *options: options,
    "max": partial(_attained, "max"),
    "min": partial(_attained, "min"),
    "abs": lambda u: (le(u, 0), le(0, u)),
    "exp": lambda u: (le(-5, u),),  # Below that, it is as flat as 0.
}


def _is_steep(u: Term) -> bool:
    if u.head == "^":
        return u.parts[1].value is None or u.parts[1].value < Fraction(1, 2)
    return u.head in ("log", "exp")


def _cancellations(steep: Term) -> Iterator[tuple[Term, Sequence[Term]]]:
    """Sums in its argument, each with the formulas that, if all are met, show that it may pass through 0."""
    argument = steep.parts[0]
    if steep.head == "^" and argument.head == "+":
        yield argument, (lt(argument, 0), lt(0, argument))
    for total in _folded_sums(argument):
        yield (
            total,
            [both(either(*(lt(u, 0) for u in total.parts)), either(*(lt(0, u) for u in total.parts)))],
        )


def _folded_sums(u: Term) -> Iterator[Term]:
    """Those whose sign an absolute value or an even power hides. A sum over a range evens them out."""
    is_even_power = u.head == "^" and (u.parts[1].value or 1) % 2 == 0
    if (is_even_power or u.head == "abs") and u.parts[0].head == "+":
        yield u.parts[0]
    if u.head not in TOTALS and u.sort == "n":
        yield from (total for part in u.parts for total in _folded_sums(part))


def _is_plain(total: Term) -> bool:
    """Such as x - y or x - 1, whose zeros are among the round points of a sample."""

    def is_plain(u: Term) -> bool:
        if u.value is not None:
            return max(map(abs, u.value.as_integer_ratio())) <= PLAIN
        factors = [part for part in u.parts if part.value is None] if u.head == "*" else []
        return u.head in SYMBOLS or (len(factors) == 1 and all(map(is_plain, u.parts)))

    return all(map(is_plain, total.parts)) or not (total.loose or names_in(total))
