"""The symbols of a goal, and what its hypotheses say of each by itself."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from hcb.maths.arrays import Floats
from verify.proofs.kernel.functions import floor
from verify.proofs.kernel.terms import (
    RELATIONS,
    SYMBOLS,
    TOTALS,
    Term,
    conjuncts,
    eq,
    is_whole,
    ne,
    subterms,
)
from verify.proofs.refuting.estimates import Estimate, Layout, Name, has_entries, name_of

LARGEST = 1e300
_CLEARANCE = 1e-12  # From an end that is left out, or that floats only come near.


@dataclass
class Unknown:
    """A variable, or a sequence whose terms all have this range."""

    use: Term
    low: float = -LARGEST
    high: float = LARGEST
    parity: int | None = None
    is_nonzero: bool = False
    is_index: bool = False  # Whether its values pick the terms of a sequence.
    is_size: bool = False  # Whether it counts the terms of a sequence, or the rows of a matrix.
    has_real_indices: bool = False
    landmarks: list[float] = field(default_factory=lambda: [0.0, 1.0])  # What it is compared with.

    @property
    def is_whole(self) -> bool:
        return self.use.head == "whole"

    def clipped(self, values: Floats) -> Floats:
        """The nearest values in its range."""
        step, offset = (1, 0) if self.parity is None else (2, self.parity)
        if self.is_whole:
            low, high = np.ceil((self.low - offset) / step), np.floor((self.high - offset) / step)
            values = step * np.clip(np.round((values - offset) / step), low, high) + offset
        else:
            values = np.clip(values, self.low, self.high)
        return np.where(values == 0, step if self.high > 0 else -step, values) if self.is_nonzero else values

    def folded(self, values: Floats) -> Floats:
        """Values outside its range are spread over it, so that a sample does not pile up at an end."""
        if self.low >= 0 or self.high <= 0:
            values = abs(values) if self.low >= 0 else -abs(values)
        distance = np.where(values == 0, 1.0 - self.is_whole, abs(values))
        if self.high - self.low < LARGEST / 2:
            distance = (self.high - self.low) / (1 + distance)
        inside = np.where(values < self.low, self.low + distance, self.high - distance)
        return self.clipped(np.where((values < self.low) | (values > self.high), inside, values))


def unknowns_of(claim: Term, given: Sequence[Term]) -> tuple[dict[Name, Unknown], list[Term]]:
    """Its symbols, and the hypotheses that are left to test once each symbol is in its range."""
    parts = subterms(claim, *given)
    uses = sorted((u for u in parts if u.head in (*SYMBOLS, "matrix")), key=name_of)
    unknowns = {name_of(u): Unknown(u) for u in uses}
    for u in parts:
        _note_roles(u, unknowns)
    rest = []
    for hypothesis in (part for formula in given for part in conjuncts(formula)):
        body = hypothesis
        while body.head == "every":
            body = body.parts[0]
        are_ranges = [_narrow(relation, unknowns) for relation in conjuncts(body)]
        if not all(are_ranges):
            rest.append(hypothesis)
    return unknowns, rest


def names_in(*terms: Term) -> frozenset[Name]:
    return frozenset[Name]().union(*map(_names, terms))


@lru_cache(maxsize=20_000)
def _names(u: Term) -> frozenset[Name]:
    inner = names_in(*u.parts)
    return inner | {name_of(u)} if u.head in (*SYMBOLS, "matrix") else inner


def sizes_of(u: Term) -> tuple[Term, ...]:
    """The ends of a range over the terms of a sequence, or the shape of a matrix."""
    is_range = u.head in (*TOTALS, "all", "some") and has_entries(u.parts[-1])
    return u.parts[:2] if is_range else u.shape


def _note_roles(u: Term, unknowns: dict[Name, Unknown]) -> None:
    for name in names_in(*sizes_of(u)):
        unknown = unknowns[name]
        unknown.is_size |= unknown.is_whole and not unknown.use.parts
        unknown.is_index |= unknown.is_whole
    indices = u.parts if u.head in SYMBOLS else u.parts[1:] if u.head in ("entry", "unit") else ()
    for name in names_in(*indices):
        unknowns[name].is_index |= unknowns[name].is_whole
    if u.head in SYMBOLS:
        unknowns[name_of(u)].has_real_indices |= not all(map(is_whole, u.parts))
    if u.head in RELATIONS:
        for x, constant, _ in _against_constants(u):
            unknowns[name_of(x)].landmarks.append(constant)


def _narrow(relation: Term, unknowns: dict[Name, Unknown]) -> bool:
    """Narrow a range by this relation, if it says no more than that."""
    if relation.head == "==" and _is_general(x := relation.parts[0]):
        for parity in (0, 1):
            if relation is eq(x, 2 * floor(x / 2) + parity) and x.head == "whole":
                unknowns[name_of(x)].parity = parity
                return True
    if relation.head == "!=" and _is_general(x := relation.parts[0]) and relation is ne(x, 0):
        unknowns[name_of(x)].is_nonzero = True
        return True
    if relation.head not in ("<", "<="):
        return False
    for x, constant, is_upper in _against_constants(relation):
        if _is_general(x):
            unknown, is_exact = unknowns[name_of(x)], relation.parts[is_upper].value is not None
            clearance = max(abs(constant) * _CLEARANCE, 1 / LARGEST) * (relation.head == "<" or not is_exact)
            if is_upper:
                unknown.high = min(unknown.high, constant - clearance)
            else:
                unknown.low = max(unknown.low, constant + clearance)
            return True
    return False


def _is_general(x: Term) -> bool:
    """Whether it is a variable, or stands for every term of its sequence."""
    indices = {part for part in x.parts if part.head == "bound"}
    return x.head in SYMBOLS and len(indices) == len(x.parts)


def _against_constants(relation: Term) -> Iterator[tuple[Term, float, bool]]:
    """The symbol that it compares with a constant, that constant, and whether that is the right side."""
    for place, (x, other) in enumerate((relation.parts[::-1], relation.parts)):
        if x.head in SYMBOLS and not other.loose and not names_in(other):
            with np.errstate(all="ignore"):
                constant = float(Estimate(np.zeros((0, 1)), Layout({}, {}))(other)[0, 0])
            if math.isfinite(constant):
                yield x, constant, bool(place)
