"""Where a function of one real symbol changes its sign."""

import contextlib
from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from verify.proofs.analysis.identities import can_expand, is_zero
from verify.proofs.analysis.smoothness import Hypotheses, is_smooth
from verify.proofs.orders.constants import Constants, symbol_with
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.side_conditions import eq, follows, is_defined
from verify.proofs.orders.signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE, Signs

MAX_OPERATIONS, MAX_DEGREE = 60, 2  # Of what sympy is asked to factor or to solve.


class Algebra:
    """Signs under some hypotheses, and sympy's algebra on symbols that carry those signs."""

    def __init__(self, x: sp.Symbol, given: Hypotheses) -> None:
        self.x, self.given = x, tuple(given)
        self._constants = Constants(given)
        self._names: dict[Expr, Expr] = {}

    def signs(self, e: Expr) -> Signs:
        with contextlib.suppress(Unsettled):
            return self._constants.signs(e)
        return ANY

    def named(self, e: Expr) -> Expr:
        """With a positive symbol for each constant, such as log K, that only a hypothesis shows to be so."""
        is_plain = e.is_Mul or (e.is_Pow and e.exp.is_Rational) or e.is_number
        if not e.has(self.x) and not is_plain and not (e.is_Symbol and e.is_positive):
            for sign, signs in ((1, POSITIVE), (-1, NEGATIVE)):
                if self.signs(e) == signs:
                    return sign * self._names.setdefault(sign * e, symbol_with(POSITIVE, "c"))
        return (
            e.func(*map(self.named, e.args))
            if isinstance(e, sp.Add | sp.Mul | sp.Pow | sp.exp | sp.log)
            else e
        )

    def meant(self, e: Expr) -> Expr:
        return e.xreplace({name: part for part, name in self._names.items()})

    def are_equal(self, a: Expr, b: Expr) -> bool:
        """Of two named expressions, wherever they are defined."""
        if is_zero(a - b):
            return True
        if self.signs(self.meant(a)) == self.signs(self.meant(b)) == POSITIVE:
            return is_zero(sp.expand_log(sp.log(a) - sp.log(b), factor=True))
        return False

    def tidied(self, e: Expr, at: Expr | None = None) -> Expr:
        """The shortest form that is shown to equal it, with `at` for x."""
        plain = self.named(e) if at is None else self.named(e).xreplace({self.x: self.named(at)})
        if sp.count_ops(plain) > MAX_OPERATIONS or plain.has(sp.Min, sp.Max) or not can_expand(plain):
            return self.meant(plain)
        forms = [sp.expand_mul(plain), factored(plain), sp.simplify(sp.expand_mul(plain))]
        for form in sorted([plain, *forms], key=lambda form: len(str(self.meant(form)))):
            if form == plain or (self.are_equal(form, plain) and is_defined(self.meant(form), self.given)):
                break
        return self.meant(form)

    def vanishes(self, g: Expr, root: Expr) -> bool:
        """Whether the named g is defined and 0 at the named root."""
        terms = [term.xreplace({self.x: root}) for term in sp.Add.make_args(g)]
        if not all(is_defined(self.meant(part), self.given) for part in (root, *terms)):
            return False
        first, rest = terms[0], -sp.Add(*terms[1:])
        if self.are_equal(first, rest) or self.are_equal(-first, -rest):
            return True
        return follows(eq(self.meant(first), self.meant(rest)), self.given)

    def roots(self, g: Expr) -> Iterator[Expr]:
        """Some points at which the named g is shown to be 0."""
        tried = set()
        for root in _proposals(g, self.x):
            if root not in tried and not root.has(sp.I, sp.zoo, sp.nan, sp.oo, -sp.oo, self.x):
                tried.add(root)
                if self.vanishes(g, root):
                    yield root


def with_the_same_sign(e: Expr, outer: Algebra, inner: Algebra) -> Iterator[Expr]:
    """Multiples of the named e by what is positive. `inner` knows the range of x, and `outer` the names."""

    def sign_of(part: Expr) -> int:
        return {POSITIVE: 1, NEGATIVE: -1}.get(inner.signs(outer.meant(part)), 0)

    def stripped(product: Expr) -> Expr:
        return sp.Mul(*(sign_of(factor) or factor for factor in sp.Mul.make_args(product)))

    core = stripped(sp.factor_terms(e))
    yield core
    for term in core.args if core.is_Add else ():
        if term.has(inner.x) and (sign := sign_of(term)):
            yield sp.Add(*(sp.powsimp(sign * other / term) for other in core.args))
    if sp.count_ops(core) <= MAX_OPERATIONS and can_expand(core):
        yield stripped(sp.factor(core) if core.is_rational_function(inner.x) else sp.together(core))


def rises(g: Expr, inner: Algebra) -> bool:
    """Whether it is smooth and never falls, on the interval that `inner` knows x to be in."""
    slope = g.diff(inner.x)
    forms = (form(slope) for form in (sp.S, sp.factor_terms, factored))
    return is_smooth(g, inner.x, inner.given) and any(inner.signs(form) <= NONNEGATIVE for form in forms)


def factored(e: Expr) -> Expr:
    """As far as that is cheap."""
    return sp.factor(e) if sp.count_ops(e) <= MAX_OPERATIONS and e.is_rational_function() else sp.together(e)


def _proposals(g: Expr, x: sp.Symbol) -> Iterator[Expr]:
    """Guesses at its roots."""
    multiples: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(g):
        multiple, part = sp.powsimp(term).as_independent(x, as_Add=False)
        multiples[part] = multiples.get(part, 0) + multiple
    if len(multiples) == 2:
        (p, a), (q, b) = multiples.items()
        yield from _inverses(sp.powsimp(p / q), -b / a, x)
    if sp.count_ops(g) <= MAX_OPERATIONS and _has_low_degree(g, x):
        with contextlib.suppress(NotImplementedError):
            yield from sp.solve(g, x, check=False, simplify=False)


def _has_low_degree(g: Expr, x: sp.Symbol) -> bool:
    """The roots of a cubic are of no use to a reader, and those of a power with a symbol are slow to find."""
    above, _ = g.as_numer_denom()
    if above.is_polynomial(x):
        return bool(sp.degree(above, x) <= MAX_DEGREE)
    return all(power.exp.is_Rational for power in g.atoms(sp.Pow) if power.base.has(x))


def _inverses(e: Expr, value: Expr, x: sp.Symbol) -> Iterator[Expr]:
    """Guesses at the x for which e takes the value, by undoing its functions from the outside in."""
    offset, e = e.as_independent(x, as_Add=True)
    multiple, e = e.as_independent(x, as_Add=False)
    value = (value - offset) / multiple
    base, exponent = e.as_base_exp()
    powers = [factor.as_base_exp() for factor in e.args] if e.is_Mul else []
    if e == x:
        yield value
    elif isinstance(e, sp.log):
        yield from _inverses(e.args[0], sp.exp(value), x)
    elif not base.has(x):
        yield from _inverses(exponent, sp.log(value) / sp.log(base), x)
    elif exponent != 1 and not exponent.has(x):
        yield from _inverses(base, value ** sp.factor(1 / exponent), x)
    elif len(powers) == 2 and powers[0][1] == -powers[1][1] and not powers[0][1].has(x):
        (p, power), (q, _) = powers
        for sign in (1, -1):
            difference = sp.expand_mul(p - sign * value ** (1 / power) * q)
            if difference.is_polynomial(x) and sp.degree(difference, x) == 1:
                yield sp.factor(-difference.xreplace({x: sp.S.Zero}) / difference.diff(x))
