"""Numbers, matrices and formulas, as frozen trees. Equal trees are one object, so `is` compares them."""

from __future__ import annotations

import hashlib
import itertools
import re
import weakref
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import final

MAX_SIZE, MAX_DEPTH = 200_000, 120  # Of one term, written out.
MAX_LENGTH = 400_000  # In bits, of a product. Without it a short certificate could fill the memory.

# For each head: the sort that it makes, and a pattern for the sorts of its parts.
# The sorts are n for a number, f for a formula, m for a matrix and l for a function of one number.
# A head that is not listed is a function of numbers, such as exp.
SIGNATURES = {
    "number": ("n", ""),  # Its label is a Fraction.
    "real": ("n", "n*"),  # A variable or, with parts, a term of a sequence. Its label is its name.
    "whole": ("n", "n*"),  # The same, with integer values.
    "bound": ("n", ""),  # An index. Its label counts the binders between it and its own.
    "^": ("n", "nn"),
    "if": ("n", "fnn"),
    **dict.fromkeys(("sum", "product", "max_over", "min_over"), ("n", "nnn")),  # First, last and term.
    **dict.fromkeys(("<=", "<", "==", "!="), ("f", "nn")),
    **dict.fromkeys(("and", "or"), ("f", "f*")),
    "implies": ("f", "ff"),
    **dict.fromkeys(("all", "some"), ("f", "nnf")),  # Over the integers from first to last.
    **dict.fromkeys(("every", "any"), ("f", "f")),  # Over the real numbers.
    "lambda": ("l", "[nf]"),
    **dict.fromkeys(("matrix", "zeros"), ("m", "nn")),  # Rows and columns. A matrix's label is its name.
    **dict.fromkeys(("identity", "ones"), ("m", "n")),
    "unit": ("m", "nn"),  # Size and index.
    **dict.fromkeys(("plus", "@"), ("m", "m+")),
    "scaled": ("m", "nm"),
    **dict.fromkeys(("transpose", "inverse"), ("m", "m")),
    "matrix_power": ("m", "mn"),
    "entry": ("n", "mnn"),
    **dict.fromkeys(("trace", "det"), ("n", "m")),
    **dict.fromkeys(("same", "not_same"), ("f", "mm")),
    **dict.fromkeys(("definite", "not_definite", "semidefinite", "not_semidefinite"), ("f", "m")),
}
TOTALS = ("sum", "product", "max_over", "min_over")
BINDERS = (*TOTALS, "all", "some", "every", "any", "lambda")  # Each binds one index in its last part.
RELATIONS = ("<=", "<", "==", "!=")
SYMBOLS = ("real", "whole")
PROPERTIES = ("same", "definite", "semidefinite")  # Of matrices.

Label = Fraction | str | int | None


class Refused(Exception):
    """The kernel does not accept this term or step."""


@final
class Term:
    __slots__ = ("__weakref__", "depth", "digest", "head", "label", "loose", "parts", "shape", "size", "sort")
    head: str
    parts: tuple[Term, ...]
    label: Label
    sort: str
    shape: tuple[Term, ...]  # The rows and columns of a matrix, and otherwise empty.
    size: int
    depth: int
    loose: int  # Bit k is set if the index bound k binders further out occurs in it.
    digest: bytes  # It orders terms, in the same way in every process.

    def __new__(cls, head: str, parts: tuple[Term, ...] = (), label: Label = None) -> Term:
        key = head, parts, label
        return _made.get(key) or _made.setdefault(key, _build(head, parts, label))

    def __reduce__(self) -> tuple[type[Term], tuple[str, tuple[Term, ...], Label]]:
        return Term, (self.head, self.parts, self.label)

    def __repr__(self) -> str:
        name = self.head if self.label is None else str(self.label)
        return f"{name}({', '.join(map(repr, self.parts))})" if self.parts else name

    def with_parts(self, *parts: Term) -> Term:
        return Term(self.head, parts, self.label)

    @property
    def value(self) -> Fraction | None:
        """What it is, if it is a plain number."""
        return self.label if isinstance(self.label, Fraction) else None

    def __add__(self, other: Operand) -> Term:
        return add(self, other)

    def __radd__(self, other: Operand) -> Term:
        return add(other, self)

    def __sub__(self, other: Operand) -> Term:
        return add(self, times(-1, other))

    def __rsub__(self, other: Operand) -> Term:
        return add(other, -self)

    def __neg__(self) -> Term:
        return times(-1, self)

    def __mul__(self, other: Operand) -> Term:
        return times(self, other)

    def __rmul__(self, other: Operand) -> Term:
        return times(other, self)

    def __truediv__(self, other: Operand) -> Term:
        return times(self, power(other, -1))

    def __rtruediv__(self, other: Operand) -> Term:
        return times(other, power(self, -1))

    def __pow__(self, other: Operand) -> Term:
        return power(self, other)


Operand = Term | Fraction | int
_made: weakref.WeakValueDictionary[tuple[str, tuple[Term, ...], Label], Term] = weakref.WeakValueDictionary()
_placeholders = itertools.count()


def _build(head: str, parts: tuple[Term, ...], label: Label) -> Term:
    new = object.__new__(Term)
    new.head, new.parts, new.label = head, parts, label
    new.sort = _sort(head, "".join(part.sort for part in parts))
    if (head == "number") != isinstance(label, Fraction):
        raise Refused("a number, and nothing else, is labelled with a fraction")
    new.shape = _shape(new)
    new.size = 1 + sum(part.size for part in parts)
    new.depth = 1 + max((part.depth for part in parts), default=0)
    if new.size > MAX_SIZE or new.depth > MAX_DEPTH:
        raise Refused(f"a term passes the limit of {MAX_SIZE:,} parts or {MAX_DEPTH} levels")
    new.loose = 1 << label if head == "bound" and isinstance(label, int) else 0
    for part, crossed in _under(new):
        new.loose |= part.loose >> crossed
    name = f"{label.numerator:x}/{label.denominator:x}" if isinstance(label, Fraction) else ascii(label)
    content = [ascii(head).encode(), name.encode(), *(part.digest for part in parts)]
    new.digest = hashlib.blake2b(b" ".join(content), digest_size=8).digest()
    return new


@cache
def _sort(head: str, sorts: str) -> str:
    made, pattern = SIGNATURES.get(head, ("n", "n*"))
    if not re.fullmatch(pattern, sorts):
        raise Refused(f"{head!r} has parts of the wrong kind or number")
    return made


def _shape(node: Term) -> tuple[Term, ...]:
    """Sizes match only if they are one term."""
    if node.head in ("matrix", "zeros"):
        return node.parts
    if node.head in ("identity", "ones", "unit"):
        return node.parts[0], node.parts[0] if node.head == "identity" else ONE
    shapes = [part.shape for part in node.parts if part.shape]
    if not shapes or node.head == "entry":
        return ()
    (rows, columns), last = shapes[0], shapes[-1]
    if node.head == "@":
        fits = all(left[1] is right[0] for left, right in itertools.pairwise(shapes))
    elif node.head in ("plus", "scaled", "transpose", "same", "not_same"):
        fits = len(set(shapes)) == 1
    else:
        fits = rows is columns
    if not fits:
        raise Refused(f"the shapes do not suit {node.head!r}")
    if node.sort != "m":
        return ()
    return (columns, rows) if node.head == "transpose" else (rows, last[1])


def _under(node: Term) -> Iterator[tuple[Term, int]]:
    """Each part, and how many binders are crossed on the way into it."""
    body = len(node.parts) - 1 if node.head in BINDERS else None
    return ((part, int(place == body)) for place, part in enumerate(node.parts))


# Numbers. These constructors only fold what is plain, such as 0 + x.


def term(value: Operand) -> Term:
    if isinstance(value, str):  # Fraction would parse it, and "1e999999999" takes hours.
        raise Refused("text is given for a term")
    return value if isinstance(value, Term) else Term("number", label=Fraction(value))


def length(value: Fraction) -> int:
    """In bits."""
    return max(abs(value.numerator), value.denominator).bit_length()


def moderate(value: Fraction) -> Fraction:
    if length(value) > MAX_LENGTH:
        raise Refused(f"a number passes the limit of {MAX_LENGTH:,} bits")
    return value


ZERO, ONE = term(0), term(1)


def real(name: str, *indices: Operand) -> Term:
    return Term("real", tuple(map(term, indices)), name)


def whole(name: str, *indices: Operand) -> Term:
    return Term("whole", tuple(map(term, indices)), name)


def call(function: str, *arguments: Operand) -> Term:
    return Term(function, tuple(map(term, arguments)))


def add(*summands: Operand) -> Term:
    parts = _flattened("+", summands)
    constant = sum(part.value or 0 for part in parts)
    rest = [part for part in parts if part.value is None]
    return _joined("+", [*rest, term(constant)] if constant or not rest else rest)


def times(*factors: Operand) -> Term:
    constant, rest = Fraction(1), []
    for part in _flattened("*", factors):
        if part.value is None:
            rest.append(part)
        else:
            constant = moderate(constant * part.value)
    if constant == 0 or not rest:
        return term(constant)
    return _joined("*", rest if constant == 1 else [term(constant), *rest])


def power(base: Operand, exponent: Operand) -> Term:
    """For a negative base it is defined if the exponent is an integer. 0^0 is 1."""
    base, exponent = term(base), term(exponent)
    if base.value and exponent.value == -1:
        return term(1 / base.value)
    if exponent is ZERO or base is ONE:
        return ONE
    return base if exponent is ONE else Term("^", (base, exponent))


def _flattened(head: str, operands: tuple[Operand, ...]) -> list[Term]:
    return [part for u in map(term, operands) for part in (u.parts if u.head == head else (u,))]


def _joined(head: str, parts: list[Term]) -> Term:
    return parts[0] if len(parts) == 1 else Term(head, tuple(parts))


# Formulas.

TRUE, FALSE = Term("and"), Term("or")


def le(a: Operand, b: Operand) -> Term:
    return call("<=", a, b)


def lt(a: Operand, b: Operand) -> Term:
    return call("<", a, b)


def eq(a: Operand, b: Operand) -> Term:
    return call("==", a, b)


def ne(a: Operand, b: Operand) -> Term:
    return call("!=", a, b)


def both(*formulas: Term) -> Term:
    parts = list(dict.fromkeys(_flattened("and", formulas)))
    return FALSE if FALSE in parts else _joined("and", parts)


def either(*formulas: Term) -> Term:
    parts = list(dict.fromkeys(_flattened("or", formulas)))
    return TRUE if TRUE in parts else _joined("or", parts)


def implies(premise: Term, conclusion: Term) -> Term:
    return conclusion if TRUE in (premise, conclusion) else Term("implies", (premise, conclusion))


def conjuncts(formula: Term) -> tuple[Term, ...]:
    if formula.head != "and":
        return (formula,)
    return tuple(inner for part in formula.parts for inner in conjuncts(part))


_OPPOSITE = {"<=": "<", "==": "!=", "and": "or", "all": "some", "every": "any"}
_OPPOSITE |= {name: f"not_{name}" for name in PROPERTIES}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}


def negation(formula: Term) -> Term:
    if formula.head == "implies":
        return both(formula.parts[0], negation(formula.parts[1]))
    if formula.head not in _OPPOSITE:
        raise Refused("only a formula can be denied")
    if formula.head in ("<=", "<"):
        return Term(_OPPOSITE[formula.head], formula.parts[::-1])
    parts = (negation(part) if part.sort == "f" else part for part in formula.parts)
    return Term(_OPPOSITE[formula.head], tuple(parts))


def is_whole(u: Term) -> bool:
    """Whether its form shows that it is an integer. A bound index counts as one, as it is inside a sum."""
    if u.value is not None:
        return u.value.denominator == 1
    if u.head == "^":
        exponent = u.parts[1].value
        return exponent is not None and exponent >= 0 and all(map(is_whole, u.parts))
    if u.head in ("if", *TOTALS):
        return all(map(is_whole, u.parts[1:] if u.head == "if" else u.parts[2:]))
    if u.head in ("+", "*", "max", "min") or (u.head == "abs" and len(u.parts) == 1):
        return all(map(is_whole, u.parts))
    return u.head in ("whole", "bound") or (u.head in ("floor", "ceiling") and len(u.parts) == 1)


def integers(*numbers: Term) -> Term:
    """The formula that says that each is an integer."""
    return both(*(eq(call("floor", u), u) for u in numbers if not is_whole(u)))


def within(index: Term, first: Term, last: Term) -> Term:
    return both(le(first, index), le(index, last), integers(index))


# Binders.


def over(head: str, first: Operand, last: Operand, body: Callable[[Term], Term]) -> Term:
    """A sum, product, extremum or quantifier over the integers from first to last."""
    index = Term("whole", label=next(_placeholders))
    return Term(head, (term(first), term(last), abstracted(index, body(index))))


def over_reals(head: str, body: Callable[[Term], Term]) -> Term:
    x = Term("real", label=next(_placeholders))
    return Term(head, (abstracted(x, body(x)),))


def function_of(x: Term, body: Term) -> Term:
    return Term("lambda", (abstracted(x, body),))


def at(binder: Term, index: Operand) -> Term:
    """The body of a binder, with this in place of its index."""
    if binder.head not in BINDERS:
        raise Refused("that term binds no index")
    index = term(index)

    def filled(node: Term, depth: int) -> Term | None:
        if not node.loose >> depth:
            return node
        if node.head != "bound":
            return None
        return shifted(index, depth) if node.label == depth else shifted(node, -1)

    return rewritten(binder.parts[-1], filled)


def abstracted(x: Term, body: Term) -> Term:
    """The body of a new binder, whose index stands where x stood. No index may be loose in either."""
    return rewritten(body, lambda node, depth: Term("bound", label=depth) if node is x else None)


def shifted(u: Term, by: int) -> Term:
    """The same term, moved under that many more binders."""

    def moved(node: Term, depth: int) -> Term | None:
        if not node.loose >> depth:
            return node
        return Term("bound", label=node.loose.bit_length() - 1 + by) if node.head == "bound" else None

    return rewritten(u, moved)


def replaced(u: Term, values: Mapping[Term, Term]) -> Term:
    """Each key is replaced by its value, under binders too. No index may be loose in a key or a value."""
    return rewritten(u, lambda node, _: values.get(node))


def rewritten(u: Term, change: Callable[[Term, int], Term | None]) -> Term:
    """From the outside in. `change` gets a part and the count of binders above it, and may decline."""

    @cache
    def visit(node: Term, depth: int) -> Term:
        changed = change(node, depth)
        return changed or node.with_parts(*(visit(part, depth + crossed) for part, crossed in _under(node)))

    return visit(u, 0)


def subterms(*terms: Term) -> list[Term]:
    """Each once, after its own parts. Those inside a binder may have loose indices."""
    found: dict[Term, None] = {}

    def visit(node: Term) -> None:
        if node not in found:
            for part in node.parts:
                visit(part)
            found[node] = None

    for u in terms:
        visit(u)
    return list(found)


def occurs(part: Term, *terms: Term) -> bool:
    return any(_contains(u, part) for u in terms)


@lru_cache(maxsize=200_000)
def _contains(u: Term, part: Term) -> bool:
    return u is part or (u.size > part.size and any(_contains(inner, part) for inner in u.parts))
