"""Run a symbolic claim's function, so that what comes back is the statement that its author wrote."""

import contextlib
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.claims.assumptions import Undecided, collecting_hypotheses
from verify.claims.chains import Chain, links_in
from verify.claims.comparison import Comparison, Symbolic
from verify.claims.places import Malformed, is_theirs
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import Refused
from verify.proofs.reading import indices
from verify.proofs.reading.expressions import shape_of
from verify.proofs.reading.parts import free_in
from verify.proofs.reading.sources import require_nothing_decided
from verify.proofs.reading.statement import implication
from verify.proofs.reading.watching import Watch, indices_kept_bound, watching

LARGE = 10**9  # What a growing symbol is taken to pass, when a range is checked.

Hypotheses = Mapping[Boolean, str]  # Each with the file:line of its `assume`.
Prover = Callable[[Goal], bool]


class Stated(NamedTuple):
    comparisons: list[Comparison]  # Each symbolic one holds the hypotheses.
    hypotheses: tuple[Boolean, ...]
    places: Hypotheses


def stated(call: Callable[[], list[Comparison]], function: Callable[..., object], follows: Prover) -> Stated:
    """`call` runs the claim's `function`. Raises Malformed if it cannot be read as it was meant."""
    require_nothing_decided(function)
    with collecting_hypotheses() as assumed, watching() as watch:
        comparisons = _with_shapes_explained(call)
    links = [part for link in links_in(comparisons) for part in _symbolic_parts(link)]
    with indices_kept_bound():
        hypotheses = _as_meant(assumed, links)
        hypotheses |= _still_needed(watch, comparisons, hypotheses, follows)
        for link in links:
            _check(link, hypotheses, watch, follows)
    given = tuple(hypotheses)
    return Stated([_under(given, comparison) for comparison in comparisons], given, hypotheses)


def _with_shapes_explained(call: Callable[[], list[Comparison]]) -> list[Comparison]:
    try:
        return call()
    except (sp.ShapeError, TypeError) as error:
        mixed = "Mix of Matrix and Scalar" in str(error)
        if not (mixed or isinstance(error, sp.ShapeError)):
            raise
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_theirs(frame.filename)]
        place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
        mend = (
            "Write [0, 0] after a 1 by 1 product, or multiply a number by sp.Identity."
            if mixed
            else "Is a .T missing?"
        )
        raise Malformed(f"the shapes do not match ({str(error).rstrip('.')}). {mend}", place) from None


def _symbolic_parts(link: Comparison) -> Iterator[Symbolic]:
    if isinstance(link, Symbolic):
        yield link
        for reason in links_in(getattr(link, "because", None) or ()):
            yield from _symbolic_parts(reason)


def _sides(*links: Symbolic) -> list[sp.Basic]:
    return [side for link in links for side in (link.left, link.right, *getattr(link, "growing", ()))]


def _as_meant(assumed: Hypotheses, links: Sequence[Symbolic]) -> dict[Boolean, str]:
    sides, meant = _sides(*links), {}
    for hypothesis, place in assumed.items():
        meant[indices.for_every_index(hypothesis, place, sides, list(assumed))] = place
    if shared := free_in(*meant) & free_in(*sides):  # A hypothesis must not mean one thing in each link.
        for link in links:
            free_elsewhere = sp.Tuple(*(shared - free_in(*_sides(link))))
            indices.require_bound_or_free([*_sides(link), free_elsewhere], list(meant), link.place)
    return meant


def _cancelled(
    watch: Watch, links: Sequence[Symbolic], hypotheses: Hypotheses
) -> Iterator[tuple[Boolean, str]]:
    """The conditions that sympy lost, but for those of symbols that are gone or that a Piecewise tests."""
    sides = _sides(*links)
    everything = sp.Tuple(*sides, *hypotheses)
    tests = sp.Tuple(*(test for node in everything.atoms(sp.Piecewise) for _, test in node.args))
    for condition, place in watch.lost.items():
        is_left = all(map(everything.has, condition.atoms(sp.Symbol, sp.MatrixSymbol)))
        if is_left and not tests.has(*condition.free_symbols):
            with contextlib.suppress(Malformed):  # It is not known which sum it was a part of.
                yield indices.for_every_index(condition, place, sides, list(hypotheses)), place


def _still_needed(
    watch: Watch, comparisons: Sequence[Comparison], hypotheses: Hypotheses, follows: Prover
) -> Hypotheses:
    """A lost condition is a hypothesis of the one comparison or chain that it must have been a part of."""
    links = [link for link in links_in(comparisons) if isinstance(link, Symbolic) and link.relation != "O"]
    is_plain = len(comparisons) == 1 and not sp.Tuple(*_sides(*links)).has(sp.Piecewise)
    shown, needed = partial(_follows, follows, list(hypotheses)), {}
    for condition, place in _cancelled(watch, links, hypotheses):
        lacking = [link for link in links if not shown(_sides(link), condition)]
        if lacking and is_plain:
            needed[condition] = place
        elif not all(shown(_sides(link), _as_a_relation(link)) for link in lacking):
            raise Malformed(
                f"sympy has cancelled a part that needs `{condition}`. Assume that, or leave the part out.",
                place,
            )
    return needed


def _as_a_relation(link: Symbolic) -> Boolean:
    return sp.Rel(link.left, link.right, link.relation, evaluate=False)


def _check(link: Symbolic, hypotheses: Hypotheses, watch: Watch, follows: Prover) -> None:
    placed = [*((side, link.place) for side in _sides(link)), *hypotheses.items()]
    indices.require_one_meaning_for_each_name(placed)
    indices.require_suitable_shapes(placed)
    shape_of(link.left, link.right, place=link.place)
    indices.require_bound_or_free(_sides(link), list(hypotheses), link.place)
    given = [*hypotheses, *(symbol >= LARGE for symbol in getattr(link, "growing", ()))]
    for whole, place in [*placed, *watch.evaluated.items()]:
        others = [hypothesis for hypothesis in given if hypothesis is not whole]
        indices.require_ranges_within_assumptions(whole, place, partial(_follows, follows, others, ()))


def _follows(
    follows: Prover,
    hypotheses: Sequence[Boolean],
    sides: Sequence[sp.Basic],
    claim: Boolean,
    more: Sequence[Boolean] = (),
) -> bool:
    """Wherever the hypotheses hold and the sides are defined."""
    try:
        return claim is sp.true or follows(implication([*hypotheses, *more], sides, claim))
    except (Undecided, Refused):
        return False


def _under(hypotheses: tuple[Boolean, ...], comparison: Comparison) -> Comparison:
    if isinstance(comparison, Chain):
        return Chain(
            tuple(_under(hypotheses, link) for link in comparison.links), _under(hypotheses, comparison.ends)
        )
    return replace(comparison, hypotheses=hypotheses) if isinstance(comparison, Symbolic) else comparison
