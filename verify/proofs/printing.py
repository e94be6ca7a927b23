"""Terms as plain text in sympy's notation, which the report typesets. It needs no sympy."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, count

from mpmath import mpf, nstr

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import ONE, RELATIONS, SYMBOLS, Term, add, at, real, subterms, term, times

SUM, PRODUCT, POWER, ATOM = range(4)  # How tightly each binds.
_SPELLINGS = {"abs": "Abs", "max": "Max", "min": "Min", "mod": "Mod", "sum": "Sum", "product": "Product"}
_SPELLINGS |= {
    "all": "for_all",
    "some": "for_some",
    "every": "for_every",
    "any": "for_any",
    "lambda": "Lambda",
}
_SPELLINGS |= {"identity": "Identity", "zeros": "ZeroMatrix", "same": "Eq", "not_same": "Ne"}
_SPELLINGS |= {"definite": "positive_definite", "semidefinite": "positive_semidefinite"}
_SPELLINGS |= {f"not_{name}": f"~positive_{name}" for name in ("definite", "semidefinite")}
_LONGEST_NUMBER = 10**60


class Printer:
    def __init__(self, indices: Mapping[Term, str] | None = None) -> None:
        self.indices = dict(indices or {})  # What the author calls an index, by the end of its range.
        self.names: dict[Term, str] = {}  # For the variables that a proof brings in.

    def __call__(self, u: Term) -> str:
        return self._text(u)[0]

    def introduce(self, variable: Term, around: Iterable[Term]) -> str:
        """Give it a name that no symbol around it has. Its label starts with the name that it would like."""
        self.names[variable] = self._unused([str(variable.label).partition("#")[0]], around)
        return self.names[variable]

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Names that are given inside it end with it. A subproof may use an outer variable afresh."""
        outer = dict(self.names)
        yield
        self.names = outer

    def goal(self, goal: Goal) -> str:
        given = ", ".join(f"`{self(hypothesis)}`" for hypothesis in goal.given)
        return f"`{self(goal.claim)}`, given {given}" if given else f"`{self(goal.claim)}`"

    def _unused(self, wishes: list[str], around: Iterable[Term]) -> str:
        taken = {self.names.get(u, u.label) for u in subterms(*around) if u.head in (*SYMBOLS, "matrix")}
        numbered = (f"{wishes[0]}_{number}" for number in count(1))
        return next(name for name in chain(wishes, numbered) if name not in taken)

    def _tight(self, u: Term, least: int) -> str:
        text, binding = self._text(u)
        return text if binding >= least else f"({text})"

    def _text(self, u: Term) -> tuple[str, int]:
        if u.value is not None:
            return _number(u.value)
        if u.head == "matrix":
            return str(u.label), ATOM
        if u.head in SYMBOLS:
            name = self.names.get(u) or str(u.label).partition("#")[0]
            return (f"{name}[{', '.join(map(self, u.parts))}]" if u.parts else name), ATOM
        if u.head in RELATIONS:
            left, right = map(self, u.parts)
            spelled = {"==": f"Eq({left}, {right})", "!=": f"Ne({left}, {right})"}
            return (spelled[u.head], ATOM) if u.head in spelled else (f"{left} {u.head} {right}", SUM)
        return _FORMS.get(u.head, Printer._call)(self, u)

    def _call(self, u: Term) -> tuple[str, int]:
        if u.head == "exp" and u.parts == (ONE,):
            return "E", ATOM
        name = _SPELLINGS.get(u.head, u.head)
        return (f"{name}({', '.join(map(self, u.parts))})" if u.parts else name), ATOM

    def _sum(self, u: Term) -> tuple[str, int]:
        if u.head == "+" and (flat := add(*u.parts)) is not u:
            return self._text(flat)
        texts = [self(part) for part in u.parts]
        first = next((text for text in texts if not text.startswith("-")), texts[0])
        texts.remove(first)
        return first + "".join(f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in texts), SUM

    def _product(self, u: Term) -> tuple[str, int]:
        flat = times(*u.parts) if u.head == "*" else u
        if flat.head not in ("*", "^"):
            return self._text(flat)
        coefficient, above, below = Fraction(1), [], []
        for factor in flat.parts if flat.head == "*" else [flat]:
            if factor.value is not None:
                coefficient *= factor.value
            elif divisor := _divisor(factor):
                below.append(divisor)
            else:
                above.append(factor)
        top, bottom = abs(coefficient).as_integer_ratio()
        above = [term(top)] * (top != 1 or not above) + above
        below = [term(bottom)] * (bottom != 1) + below
        text = "*".join(self._tight(factor, PRODUCT) for factor in above)
        if below:
            under = "*".join(self._tight(factor, POWER) for factor in below)
            text += f"/({under})" if len(below) > 1 else f"/{under}"
        return (f"-{text}", SUM) if coefficient < 0 else (text, PRODUCT)

    def _power(self, u: Term) -> tuple[str, int]:
        base, exponent = u.parts
        if _divisor(u):
            return self._product(u)
        if exponent.value == Fraction(1, 2):
            return f"sqrt({self(base)})", ATOM
        return f"{self._tight(base, ATOM)}**{self._tight(exponent, ATOM)}", POWER

    def _branch(self, u: Term) -> tuple[str, int]:
        condition, then, otherwise = map(self, u.parts)
        return f"Piecewise(({then}, {condition}), ({otherwise}, True))", ATOM

    def _junction(self, u: Term) -> tuple[str, int]:
        if not u.parts:
            return str(u.head == "and"), ATOM
        return (" & " if u.head == "and" else " | ").join(self._tight(part, ATOM) for part in u.parts), SUM

    def _implication(self, u: Term) -> tuple[str, int]:
        return f"Implies({', '.join(map(self, u.parts))})", ATOM

    def _binder(self, u: Term) -> tuple[str, int]:
        ends = u.parts[:-1]
        wished = [self.indices[end] for end in ends[1:] if end in self.indices]
        index = real(self._unused([*wished, *("ijkl" if ends else "xyz")], [u]))
        body, limits = self(at(u, index)), ", ".join(map(self, (index, *ends)))
        return f"{_SPELLINGS.get(u.head, u.head)}({body}, {f'({limits})' if ends else limits})", ATOM

    def _matrix_product(self, u: Term) -> tuple[str, int]:
        if u.head == "scaled" and (factor := self(u.parts[0])).startswith("-") and u.parts[0].head != "+":
            rest = self._tight(u.parts[1], PRODUCT)
            return f"-{rest}" if factor == "-1" else f"{factor}*{rest}", SUM
        return "*".join(self._tight(part, PRODUCT) for part in u.parts), PRODUCT

    def _matrix_power(self, u: Term) -> tuple[str, int]:
        base, exponent = (*u.parts, term(-1))[:2]
        return f"{self._tight(base, ATOM)}**{self._tight(exponent, ATOM)}", POWER

    def _transpose(self, u: Term) -> tuple[str, int]:
        return f"{self._tight(u.parts[0], ATOM)}.T", ATOM

    def _entry(self, u: Term) -> tuple[str, int]:
        m, row, column = u.parts
        return f"{self._tight(m, ATOM)}[{self(row)}, {self(column)}]", ATOM

    def _trace(self, u: Term) -> tuple[str, int]:
        """That of a 1 by 1 product is shown as the product."""
        return self._text(u.parts[0]) if u.parts[0].shape == (ONE, ONE) else self._call(u)


_FORMS = {"+": Printer._sum, "*": Printer._product, "^": Printer._power, "if": Printer._branch}
_FORMS |= {"and": Printer._junction, "or": Printer._junction, "implies": Printer._implication}
_FORMS |= dict.fromkeys(("sum", "product", "max_over", "min_over"), Printer._binder)
_FORMS |= dict.fromkeys(("all", "some", "every", "any", "lambda"), Printer._binder)
_FORMS |= {"plus": Printer._sum, "@": Printer._matrix_product, "scaled": Printer._matrix_product}
_FORMS |= {"inverse": Printer._matrix_power, "matrix_power": Printer._matrix_power}
_FORMS |= {"transpose": Printer._transpose, "entry": Printer._entry, "trace": Printer._trace}


def _divisor(u: Term) -> Term | None:
    """b^e for b^-e."""
    exponent = u.parts[1].value if u.head == "^" else None
    return u.parts[0] ** -exponent if exponent is not None and exponent < 0 else None


def _number(value: Fraction) -> tuple[str, int]:
    if max(abs(value.numerator), value.denominator) < _LONGEST_NUMBER:
        return str(value), SUM if value < 0 else PRODUCT if value.denominator > 1 else ATOM
    # It is too long to be read, so it is rounded.

    return nstr(mpf(value.numerator) / value.denominator, 12), SUM if value < 0 else ATOM


text = Printer()
