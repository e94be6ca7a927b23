"""What a claim's function returns."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from verify.claims.places import calling_line

Relation = Literal["<", "<=", "==", ">=", ">"]
Side: TypeAlias = ArrayLike | Fraction | sp.Basic | sp.MatrixBase
Details = Mapping[str, Any] | Callable[[], Mapping[str, Any]] | None
_SYMPY, _EXACT = (sp.Basic, sp.MatrixBase), (float, int, Fraction)
_SMALL, _WHOLE = (float, np.float32, np.bool_), (int, np.integer)


class Comparison:
    """What `at_most`, `at_least`, `equal` and `big_o` return. It is for annotations, and has no truth value.

    A claim returns one, or a list of them that must all hold.

    >>> isinstance(at_most(1, 2), Comparison)
    True
    """

    def __bool__(self) -> NoReturn:
        raise TypeError("a comparison has no truth value: to require several, return a list of them")


@dataclass(slots=True, eq=False)
class Numeric(Comparison):
    """Two sides at their worst element."""

    relation: str  # A Relation, or "O".
    left: float
    right: float
    atol: float = 0.0
    rtol: float = 0.0
    details: Details = None
    index: tuple[int, ...] | None = None
    size: int = 1  # The number of elements compared.
    difference: float | None = None  # left - right, where it is known better than the floats show.
    sides: tuple[Any, Any] | None = None  # As the claim gave them, for a symbolic claim to read exactly.
    inequality: "Numeric | None" = (
        None  # The closest that holds, in a list whose worst fails or is an equality.
    )
    failing: tuple[int, ...] = ()  # Of a list of several, the places of those that fail.
    parts: int = 1  # The length of that list.
    fails_at_tie: bool = False  # Whether it is strict, and its sides are exact.

    def __post_init__(self) -> None:
        if math.isnan(self.left) or math.isnan(self.right):
            where = f" at index {list(self.index)}" if self.index else ""
            raise FloatingPointError(f"the {'left' if math.isnan(self.left) else 'right'} side is NaN{where}")

    @property
    def slack(self) -> float:
        """The excess that rounding may explain."""
        size = max(abs(self.left), abs(self.right))
        return self.atol + self.rtol * size if size < math.inf else 0.0

    @property
    def excess(self) -> float:
        difference = self.difference or (0.0 if self.left == self.right else self.left - self.right)
        return difference if self.relation == "<=" else float(_excess(self.relation, difference))

    @property
    def fails(self) -> bool:
        excess = self.excess
        return excess >= 0 if self.fails_at_tie else excess > 0 and excess > self.slack

    @property
    def telling(self) -> bool:
        """Whether the sides are finite, and large enough for the tolerance to let them differ."""
        size = max(abs(self.left), abs(self.right))
        return self.size > 0 and size < math.inf and (size > self.slack or self.atol == self.rtol == 0)

    @property
    def closeness(self) -> float:
        """left / right where both are positive; 1 at equality; -1 where both are 0 or lost in rounding."""
        size = max(abs(self.left), abs(self.right))
        if size <= self.slack:
            return -1.0
        if self.relation == "==" or math.isinf(size):
            return 2.0 if self.fails else float(self.relation == "==")
        return max(0.0, 1 + self.excess / size)


@dataclass(eq=False)
class Symbolic(Comparison):
    relation: str
    left: Any
    right: Any
    details: Details
    atol: float = 0.0
    rtol: float = 0.0
    hypotheses: tuple[Any, ...] = ()  # What the claim assumed, as sympy relations.
    place: str = ""  # Where it was stated, as file:line.
    written: str = ""  # Its LaTeX, if it was read from a paper.


def at_most(
    a: Any, b: Any, *, atol: float = 1e-12, rtol: float = 1e-9, details: Details = None
) -> Comparison:
    """The comparison a <= b. It fails where a passes b by more than atol + rtol * max(|a|, |b|).

    a, b: Numbers, arrays or sympy expressions. Arrays are compared by element, but for masked ones.
    atol, rtol: The tolerances. With both at 0 the claim is about the floats, and rounding can refute it.
    details: A mapping, or a function that returns one, for a witness's page. A value in it may be text,
        numbers, or a mapping of equally long columns, which is shown as a table.

    >>> import verify
    >>> claim = verify.always("demo.at-most")(lambda: verify.at_most([1, 5], 4))
    >>> verify.audit(claim)[0].reason
    'The left side is 5 and the right 4 at index [1].'
    """
    return compared("<=", a, b, atol, rtol, details)


def at_least(
    a: Any, b: Any, *, atol: float = 1e-12, rtol: float = 1e-9, details: Details = None
) -> Comparison:
    """The comparison a >= b. It fails where a falls short by more than atol + rtol * max(|a|, |b|).

    The sides `a` and `b`, the tolerances `atol` and `rtol`, and `details` are as for `at_most`.

    >>> import verify
    >>> verify.audit(verify.always("demo.at-least")(lambda: verify.at_least(3, 2)))[0].verdict
    'supported'
    """
    return compared(">=", a, b, atol, rtol, details)


def equal(a: Any, b: Any, *, atol: float = 1e-12, rtol: float = 1e-9, details: Details = None) -> Comparison:
    """The comparison a == b. It fails where the sides differ by more than atol + rtol * max(|a|, |b|).

    The sides `a` and `b`, the tolerances `atol` and `rtol`, and `details` are as for `at_most`.

    >>> import verify
    >>> verify.audit(verify.always("demo.equal")(lambda: verify.equal(0.1 + 0.2, 0.3)))[0].verdict
    'supported'
    """
    return compared("==", a, b, atol, rtol, details)


def less_than(
    a: Side, b: Side, *, atol: float = 1e-12, rtol: float = 1e-9, details: Details = None
) -> Comparison:
    """The comparison a < b. Exact sides fail at a tie. In floats, a tie within the tolerance is no failure.

    The sides `a` and `b`, the tolerances `atol` and `rtol`, and `details` are as for `at_most`.

    >>> import sympy as sp, verify
    >>> x = sp.Symbol("x", real=True)
    >>> verify.audit(verify.symbolic("demo.less")(lambda: verify.less_than(0, x**2)))[0].verdict
    'refuted'
    """
    return compared("<", a, b, atol, rtol, details)


def greater_than(
    a: Side, b: Side, *, atol: float = 1e-12, rtol: float = 1e-9, details: Details = None
) -> Comparison:
    """The comparison a > b. The sides `a` and `b`, `atol`, `rtol` and `details` are as for `less_than`.

    >>> import verify
    >>> verify.audit(verify.always("demo.greater")(lambda: verify.greater_than(3, 2)))[0].verdict
    'supported'
    """
    return compared(">", a, b, atol, rtol, details)


def compared(relation: Relation, a: Any, b: Any, atol: float, rtol: float, details: Details) -> Comparison:
    if not (0 <= atol < math.inf and 0 <= rtol < math.inf):
        raise ValueError("atol and rtol must be finite and at least 0")
    if relation in ("<", ">") and not (isinstance(a, _SYMPY) or isinstance(b, _SYMPY)):
        return _strictly(relation, a, b, atol, rtol, details)
    if _fits_a_float(a) and _fits_a_float(b):
        return Numeric(relation, float(a), float(b), atol, rtol, details, None, 1, None, (a, b))
    if isinstance(a, _SYMPY) or isinstance(b, _SYMPY):
        left, right = sp.sympify(a, strict=True), sp.sympify(b, strict=True)
        return Symbolic(relation, left, right, details, atol, rtol, place=calling_line())
    compare = exactly if isinstance(a, _EXACT) and isinstance(b, _EXACT) else _by_element
    found = compare(relation, a, b, atol, rtol, details)
    found.sides = a, b
    return found


def _strictly(relation: Relation, a: Any, b: Any, atol: float, rtol: float, details: Details) -> Numeric:
    """A tie fails where no rounding could have made it, or where there is no tolerance."""
    fails_at_tie = atol == rtol == 0 or (_is_exact(a) and _is_exact(b))
    slack = (0.0, 0.0) if fails_at_tie else (atol, rtol)
    found = compared("<=" if relation == "<" else ">=", a, b, *slack, details)
    assert isinstance(found, Numeric)
    if fails_at_tie and found.index is not None and not found.fails:
        ties = np.argwhere(np.ma.filled(np.ma.asarray(a) == np.ma.asarray(b), False))
        if len(ties):  # Two zeros are not the closest pair, but here they fail.
            index = tuple(ties[0].tolist())
            side = np.broadcast_arrays(a, b)[0].item(index)
            found = replace(exactly(relation, side, side, 0, 0, details), index=index, size=found.size)
    return replace(
        found, relation=relation, atol=atol, rtol=rtol, fails_at_tie=fails_at_tie and found.size > 0
    )


def _is_exact(side: Any) -> bool:
    array = np.asarray(side)
    if array.dtype == object:
        return all(isinstance(x, int | Fraction) for x in array.flat)
    return array.dtype.kind in "biu"


def _by_element(relation: str, a: Any, b: Any, atol: float, rtol: float, details: Details) -> Numeric:
    left, right = _numbers(a), _numbers(b)
    if left.shape != right.shape:
        shapes = left.shape, right.shape
        if np.broadcast_shapes(*shapes) not in shapes:
            raise ValueError(f"the two sides have shapes {left.shape} and {right.shape}")
        left, right = (np.full(np.broadcast(left, right).shape, side) for side in (left, right))
    size = left.size
    if hasattr(a, "mask") or hasattr(b, "mask"):
        hidden = np.broadcast_to(np.ma.getmask(a) | np.ma.getmask(b), left.shape)
        left, right, size = np.where(hidden, 0, left), np.where(hidden, 0, right), size - int(hidden.sum())
    if not size:
        return Numeric(relation, 0.0, 0.0, size=0)
    if left.dtype == object or right.dtype == object:
        return replace(_one_by_one(relation, left, right, atol, rtol, details), size=size)
    at = _worst(relation, left.ravel(), right.ravel(), atol, rtol)
    index = (at,) if left.ndim == 1 else tuple(map(int, np.unravel_index(at, left.shape))) or None
    return Numeric(relation, float(left.item(at)), float(right.item(at)), atol, rtol, details, index, size)


def exactly(relation: str, a: Any, b: Any, atol: float, rtol: float, details: Details) -> Numeric:
    """Integers and fractions may differ by less than floats can show, or be larger than any float."""
    finite = [not isinstance(side, float) or math.isfinite(side) for side in (a, b)]
    largest = max((abs(side) for side, fine in zip((a, b), finite, strict=True) if fine), default=0)
    digits = int(math.log10(int(largest))) if largest > 1e308 else 0
    left, right = (Fraction(x) / 10**digits if fine else x for x, fine in zip((a, b), finite, strict=True))

    def scaled_details() -> dict[str, Any]:
        given = details() if callable(details) else details
        return {"Both sides are shown divided by": f"10^{digits}", **(given or {})}

    found = Numeric(relation, float(left), float(right), atol, rtol, details)
    if found.left == found.right and left != right:
        found.difference = float(left - right) or math.ulp(0.0) * (1 if left > right else -1)
    return replace(found, atol=0.0, details=scaled_details) if digits else found


def worst(comparisons: Sequence[Numeric]) -> Numeric:
    """The first that fails or, with none, the one that comes closest."""
    filled = [comparison for comparison in comparisons if comparison.size]
    if not filled:
        return Numeric("<=", 0.0, 0.0, size=0)
    failing = tuple(i for i, comparison in enumerate(comparisons) if comparison.fails)
    chosen = comparisons[failing[0]] if failing else max(filled, key=_nearness)
    inequalities = [c for c in filled if c.relation != "==" and not c.fails]
    inequalities = inequalities if failing or chosen.relation == "==" else []
    size = sum(comparison.size for comparison in filled)
    nearest = max(inequalities, key=_nearness, default=None)
    failing = failing if len(comparisons) > 1 else ()
    return replace(chosen, size=size, inequality=nearest, failing=failing, parts=len(comparisons))


def _nearness(found: Numeric) -> tuple[bool, float, float]:
    return found.telling, found.closeness, found.excess


def _excess(relation: str, difference: Any) -> Any:
    """How far left - right goes the wrong way."""
    return abs(difference) if relation == "==" else -difference if relation in (">=", ">") else difference


def _numbers(side: Any) -> Any:
    array = np.asarray(side)
    if array.dtype.kind not in "biufO" or side is None:
        raise TypeError(f"a side must be real numbers, not {type(side).__name__} of {array.dtype}")
    if array.dtype.kind in "iu" and array.size and max(-int(array.min()), int(array.max())) > 2**53:
        return array.astype(object)
    return array if array.dtype == object else array.astype(float, copy=False)


def _fits_a_float(side: Any) -> bool:
    return isinstance(side, _SMALL) or (isinstance(side, _WHOLE) and bool(-(2**53) <= side <= 2**53))


def _one_by_one(relation: str, left: Any, right: Any, atol: float, rtol: float, details: Details) -> Numeric:
    parts = []
    for index in np.ndindex(left.shape):
        a, b = (x if isinstance(x, int | Fraction) else float(x) for x in (left[index], right[index]))
        parts.append(replace(exactly(relation, a, b, atol, rtol, details), index=index or None))
    return max(parts, key=lambda part: (part.fails, part.fails and part.excess, _nearness(part)))


def _worst(relation: str, left: Any, right: Any, atol: float, rtol: float) -> int:
    """The flat index of a NaN; or else of the largest failing excess; or else of the closest element."""
    with np.errstate(all="ignore"):
        excess, size = _excess(relation, left - right), np.maximum(abs(left), abs(right))
        at = (ratios := excess / size).argmax()
        if -1 < ratios[at] < rtol and size[at] > atol + rtol * size[at]:  # All hold, as they mostly do.
            return int(at)
        if not size.max() < np.inf:  # Equal infinities meet any relation, and others get no tolerance.
            excess[left == right], size[size == np.inf] = 0, 0
        slack = atol + rtol * size
        if not (holds := excess <= slack).all():
            return int(np.where(holds, -np.inf, excess).argmax())  # argmax puts NaN first.
        if not (telling := size > slack).any():
            return int((np.isfinite(left) & np.isfinite(right)).argmax() if not size.any() else size.argmax())
        ratios = np.where(telling, excess / size, -3.0)
        # Against a side of 0, or of the other sign, the ratio says nothing of how near it came.
        at = ratios.argmax()
        return int(at if ratios[at] > -1 else np.where(telling, excess, -np.inf).argmax())
