"""What it means that a search found no counterexample. It is support only where a failure could not hide."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.proofs.kernel.functions import function, unfolded
from verify.proofs.kernel.terms import (
    PROPERTIES,
    SIGNATURES,
    SYMBOLS,
    Term,
    call,
    is_whole,
    le,
    subterms,
)
from verify.proofs.printing import text
from verify.proofs.reading import floats
from verify.proofs.refuting import places, trends, variants
from verify.proofs.refuting.climbs import Tried
from verify.proofs.refuting.estimates import Estimate, Layout, name_of
from verify.proofs.refuting.points import snapped
from verify.proofs.refuting.search import MOST_TERMS, RUNGS, SECOND, Found, Search
from verify.proofs.refuting.unknowns import names_in

_FEWEST_POINTS, _FEWEST_AT_A_SIZE = 200, 10  # That meet the hypotheses.
_LARGEST_CONSTANT = 1000  # One this large, or as small, can make a failure finer or farther than is searched.
_TIGHT = 1e-6  # A smaller share of the sides is no margin.
_TIGHTENING = Fraction(1, 100)  # How far the control goes past the best point, as a share of the sides.
_JUMPS = ("floor", "sin", "cos")


@dataclass(frozen=True)
class Support:
    sizes: dict[str, tuple[int, int]]
    ranges: dict[str, tuple[float, float]]  # Of the values at the points that met the hypotheses.
    points: int
    tightness: float | None
    control: str


def assess(search: Search) -> Support | Found | str:
    """After a thorough search: its support, a counterexample that lay further out, or what could hide one."""
    if search.space.solved and (reason := _doubtful_points(search)):
        return reason  # Equations that defeat intervals at these sizes only cost more at larger ones.
    long, far = list(trends.toward_large_sizes(search)), list(trends.toward_the_ends(search))
    paths = [*long, *far]
    for batch in (batch for path in paths for batch in path.batches):
        if batch.region.terms <= 4 * MOST_TERMS and (found := search.confirmed(batch)):
            return found
    for hiding_place in _HIDING_PLACES:
        if reason := hiding_place(search):
            return reason
    for path in paths:
        if any(batch.height > trends.SUMMED_ROUNDING for batch in path.batches):
            return f"Floats suggest a failure as {path.edge}, too far out to confirm."
    for path in paths if _has_a_tuned_constant(search) else far:
        if search.claim.head != "==" and trends.is_closing(search, path):
            return f"Its margin is still closing as {path.edge}, so it may fail beyond the search."
    if beyond := trends.fails_beyond_floats(search):
        return f"Intervals suggest a failure at `{beyond}`, which is too far out for a witness."
    best = search.best()
    assert best is not None
    if (control := _control(search, best)) is None:
        return (
            "A second search did not refute it with its bound tightened, so the first may have missed more."
        )
    return _support(search, best, control)


def _unseen_parts(search: Search) -> str | None:
    for u in _parts(search):
        is_known = u.head in SIGNATURES or function(u).enclosure
        if not is_known or (u.head in SYMBOLS and search.space.unknowns[name_of(u)].has_real_indices):
            return f"No search covers all that `{u.label or u.head}` may do."
    if any(batch.region.wraps for batch in search.seen.values()):
        return "Its indices are too far apart for the search to vary every term."
    return None


def _doubtful_points(search: Search) -> str | None:
    is_tight = max(batch.height for batch in search.seen.values()) > -_TIGHT
    if search.statement.inexact and is_tight:
        return floats.advice(search.statement.inexact)
    if any(batch.height > 0 for batch in search.seen.values()):
        if search.examiner.is_tolerant:
            return "It seems to fail by less than its tolerance, which is no proof."
        return "Floats suggest a failure that intervals could not confirm."
    is_near = max(batch.absolute.max() for batch in search.seen.values()) > -_TIGHT
    if search.claim.head == "<" and (is_tight or is_near):
        return "Its sides come very close, so they may be equal at an isolated point."
    return None


def _isolated_points(search: Search) -> str | None:
    for u in _parts(search):
        if u.head in _JUMPS and (u.loose or names_in(u)):
            return f"With `{u.head}` in it, it may fail at isolated points that no search meets."
        tests = subterms(u.parts[0]) if u.head == "if" else u.parts if u.head == "or" else ()
        if any(
            test.head in ("==", "!=", *PROPERTIES) and not all(map(is_whole, test.parts)) for test in tests
        ):
            return "An equation between real numbers decides a branch, so it may fail at isolated points."
    return None


def _extreme_constants(search: Search) -> str | None:
    estimate = Estimate(np.zeros((0, 1)), Layout({}, {}))
    for u in _parts(search):
        is_constant = u.sort == "n" and not (u.loose or names_in(u)) and u.value != 0
        if is_constant and not 1 / _LARGEST_CONSTANT < abs(estimate(u)[0, 0]) < _LARGEST_CONSTANT:
            return f"With a constant such as `{text(u)}`, a failure may be too fine or too far to find."
    return None


def _few_points(search: Search) -> str | None:
    if not any(batch.region.dimension for batch in search.seen.values()):
        return "Its sides are too close to tell apart."
    if sum(map(_count, search.seen.values())) < _FEWEST_POINTS:
        return "Too few of the points that were tried meet the hypotheses."
    for ladder in search.space.ladders(RUNGS):
        for sizes in search.rungs(ladder, MOST_TERMS) or ladder[:1]:
            if sizes not in search.seen or _count(search.seen[sizes]) < _FEWEST_AT_A_SIZE:
                return f"Too few points meet the hypotheses at {_named(search, sizes)}."
    return None


def _closing_with_size(search: Search) -> str | None:
    """The nearest approach came at the largest sizes, and by more than the climbs differ."""
    if search.claim.head == "==":
        return None
    for ladder in search.space.ladders(RUNGS):
        top = search.rungs(ladder, MOST_TERMS)[-1]
        below = [batch for sizes, batch in search.seen.items() if max(sizes) <= max(top) // 2 + 1]
        grows = [size for size, n in zip(search.space.sizes, top, strict=True) if n == max(top) < size.high]
        if not (below and grows):
            continue
        kind = "relative" if max(batch.height for batch in below) > -1 + _TIGHT else "absolute"
        before, now = (max(getattr(b, kind).max() for b in part) for part in (below, [search.seen[top]]))
        if before < -_TIGHT and now > before * (1 - 1e-3):
            return f"Its margin is still closing at {_named(search, top)}, so it may fail beyond the search."
    return None


def _slow_terms(search: Search) -> str | None:
    return variants.with_slow_terms_grown(search) if _has_a_tuned_constant(search) else None


_HIDING_PLACES: tuple[Callable[[Search], str | None], ...] = (
    _unseen_parts,
    _doubtful_points,
    _isolated_points,
    _few_points,
    _extreme_constants,
    places.unreached_branches,
    places.narrow_places,
    _closing_with_size,
    _slow_terms,
    variants.between_the_integers,
    variants.with_constant_sequences,
)


def _control(search: Search, best: Tried) -> str | None:
    """Tighten the claim past its best point, and have an independent search refute that."""
    left, right = search.claim.parts
    size = call("abs", left) + call("abs", right)
    if search.claim.head == "==":
        control, change = (
            call("==", left + _TIGHTENING**3 * (1 + size), right),
            "one side moved by a millionth",
        )
    elif best.height > -1 + _TIGHT:
        share = Fraction(f"{-best.height + float(_TIGHTENING):.3g}")
        control, change = le(left + share * size, right), "its bound tightened 2% past the best ratio seen"
    else:
        least = -np.sinh(1000 * max(batch.absolute.max() for batch in search.seen.values()))
        shift = snapped(float(f"{least * 1.02 + float(_TIGHTENING):.3g}"))
        control, change = le(left + shift, right), f"its bound tightened by {float(shift):g}"
    second = Search(search.statement, seed=1)
    found = second.confirmed(second.climb(best.region.sizes, control, SECOND // 3), control)
    return found and f"A second search refutes it with {change}."


def _support(search: Search, best: Tried, control: str) -> Support:
    met = {sizes: batch for sizes, batch in search.seen.items() if _count(batch)}
    sizes = {
        text(size.use): (min(each), max(each))
        for size, each in zip(search.space.sizes, zip(*met, strict=True), strict=True)
    }
    ranges = {}
    for name in best.region.layout.blocks:
        values = np.concatenate(
            [b.inside().points[b.region.layout.blocks[name].span].ravel() for b in met.values()]
        )
        ranges[name[0]] = float(f"{values.min():.3g}"), float(f"{values.max():.3g}")
    estimate = Estimate(best.points, best.region.layout)
    excess = estimate.gap(search.claim).excess[0, 0]
    larger = max(abs(estimate(side)[0, 0]) for side in search.claim.parts)
    tightness = float(np.clip(1 + excess / larger, 0, 1)) if best.height > -1 else None
    return Support(sizes, ranges, sum(map(_count, met.values())), tightness, control)


def _parts(search: Search) -> list[Term]:
    """Of the claim and the user's hypotheses, and of the definitions of their functions."""
    parts = subterms(search.claim, *search.statement.hypotheses)
    for u in parts:
        if definition := unfolded(u):
            parts += subterms(definition)
    return [u for u in parts if not unfolded(u)]


def _has_a_tuned_constant(search: Search) -> bool:
    """Such as 30 or 1.99, or a slow function of a logarithm. It takes one to put off a failure to huge sizes.

    Without one, a single sequence that nears the bound says little: true bounds have those too.
    """
    parts = _parts(search)
    numbers = [abs(n) for u in parts if u.value is not None for n in u.value.as_integer_ratio()]
    logarithms = [u for u in subterms(*(u.parts[0] for u in parts if variants.is_slow(u))) if u.head == "log"]
    return max(numbers, default=0) > places.PLAIN or bool(logarithms)


def _count(batch: Tried) -> int:
    return int((batch.relative >= -1).sum())


def _named(search: Search, sizes: tuple[int, ...]) -> str:
    pairs = zip(search.space.sizes, sizes, strict=True)
    return f"`{', '.join(f'{text(size.use)} = {value}' for size, value in pairs)}`"
