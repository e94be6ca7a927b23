"""Prove |f| <= C g, in steps that a reader can follow."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from verify.proofs.orders.constants import Constants
from verify.proofs.orders.dominance import Reason
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.magnitudes import Magnitudes
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.posynomial import Monomial, Posynomial, written
from verify.proofs.orders.question import Question
from verify.proofs.orders.series import STEADY
from verify.proofs.orders.side_conditions import le
from verify.proofs.orders.signs import NONNEGATIVE, POSITIVE

MAX_CASES = 16
MAX_POWER = 12  # In sides that are multiplied out.
SPARE_LOGARITHMS = 20  # For those that sums and special functions hide.
TIDY_POWERS = range(5)  # A proof of `big_o_tilde` names the first of these that serves.


class Argument(NamedTuple):
    steps: list[str]
    doubts: list[Expr]  # It holds wherever these are real.

    def after(self, step: str) -> "Argument":
        return self._replace(steps=[step, *self.steps])


def prove(question: Question) -> Argument:
    """Raises Unsettled if no proof is found."""
    constants = question.constants()
    cases = list(islice(_cases(question.regime), MAX_CASES + 1))
    if len(cases) > MAX_CASES:
        raise Unsettled("the regime has too many cases")
    steps, doubts = [], []
    for case in cases:
        found = _Case(list(question.variables), constants, case).prove(question.f, question.g)
        steps += found.after(f"Take the case `{sp.And(*case)}`.").steps if len(cases) > 1 else found.steps
        doubts += found.doubts
    rewritings = _rewritings(question, constants)
    if re.search(r"\b_(theta|C)\b", " ".join([*rewritings, *steps])):
        rewritings.append(
            "Each `theta` stands for some bounded quantity, and each `C` for some finite constant."
        )
    without_marks = (re.sub(r"\b_(?=[A-Za-z])", "", step) for step in (*rewritings, *steps))  # Of dummies.
    return Argument([question.shown(step) for step in without_marks], doubts)


def is_proved(question: Question) -> bool:
    try:
        prove(question)
    except Unsettled:
        return False
    return True


def prove_up_to_logarithms(question: Question) -> Argument:
    power = ample_logarithms(question)
    found = prove(question.with_logarithms(power))
    for fewer in TIDY_POWERS:
        with contextlib.suppress(Unsettled):
            power, found = fewer, prove(question.with_logarithms(fewer))
            break
    return found.after(f"Multiply the right side by `{question.logarithm}` to the power {power}.")


def ample_logarithms(question: Question) -> Expr:
    """A power of the logarithm that should serve if any does."""
    powers = [power for power in sp.Tuple(question.f, question.g).atoms(sp.Pow) if power.base.has(sp.log)]
    fixed = [power.exp for power in powers if power.exp.free_symbols <= set(question.fixed)]
    return sp.Add(SPARE_LOGARITHMS, *map(abs, fixed))


def _cases(regime: Sequence[Boolean]) -> Iterator[list[Boolean]]:
    """Lists of relations, of which one holds in full wherever the regime does."""
    if not regime:
        yield []
        return
    first, *rest = regime
    if isinstance(first, sp.And):
        yield from _cases([*first.args, *rest])
    elif isinstance(first, sp.Or):
        for option in first.args:
            yield from _cases([option, *rest])
    else:
        yield from ([first, *case] for case in _cases(rest))


def _rewritings(question: Question, constants: Constants) -> list[str]:
    """Those of the claim's own parts that grow."""
    own = sp.Tuple(question.f, question.g).free_symbols | constants.moving
    return [
        f"By {rule}, `{e}` is `{value}`."
        for e, (rule, value) in constants.rewritten.items()
        if e.free_symbols <= own and e.free_symbols & set(question.variables)
    ]


class _Case:
    """The ways to prove a bound, in a regime with no Or."""

    def __init__(self, variables: list[sp.Symbol], constants: Constants, regime: list[Boolean]) -> None:
        self.variables, self.constants, self.regime = variables, constants, regime

    def prove(self, f: Expr, g: Expr) -> Argument:
        """If every way fails, the first one's obstacle is raised."""
        held = [x for x in self.variables if x in sp.Tuple(f, g).free_symbols] or self.variables[:1]
        ways: list[Callable[[], Argument]] = [lambda: _by_magnitudes(f, g, self._scope())]
        if len(held) == 1:
            ways.insert(0, lambda: _by_series(f, g, Expansion(held[0], self.constants)))
        obstacles = []
        for way in ways:
            try:
                return way()
            except NotReal:
                raise
            except Unsettled as obstacle:
                obstacles.append(obstacle)
            except ValueError as error:  # From sympy, which evaluates numbers as it builds an expression.
                raise (obstacles[0] if obstacles else Unsettled(f"sympy fails on it: {error}")) from None
        for rearranged in (self._multiplied_out, self._divided) if can_multiply_out(f, g) else ():
            with contextlib.suppress(Unsettled):
                return rearranged(f, g)
        with contextlib.suppress(Unsettled):
            return self._long_or_short(f, g)
        raise obstacles[0]

    def _scope(self) -> Magnitudes:
        return Magnitudes(self.variables, self.constants, self.regime)

    def _multiplied_out(self, f: Expr, g: Expr) -> Argument:
        left, right = sp.expand(f), sp.expand(g)
        if (left, right) == (f, g):
            raise Unsettled("there is nothing to multiply out")
        found = _by_magnitudes(left, right, self._scope())
        return found.after("Multiply out both sides, so that terms cancel.")

    def _long_or_short(self, f: Expr, g: Expr) -> Argument:
        """A sum from K to T has its usual order if T >= 2 K. Otherwise T has the order of K."""
        ranges = sorted({limits[1:] for total in g.atoms(sp.Sum) for limits in total.limits}, key=str)
        moving = [ends for ends in ranges if all(end.free_symbols & set(self.variables) for end in ends)]
        if not moving or not sp.Tuple(*moving[0]).free_symbols <= g.free_symbols:
            raise Unsettled("no sum on the right has two ends that grow")
        low, high = moving[0]
        steps, doubts = [], []
        for case in (le(2 * low, high), le(high, 2 * low)):
            found = _by_magnitudes(f, g, Magnitudes(self.variables, self.constants, [*self.regime, case]))
            steps += found.after(f"Take the case `{case}`.").steps
            doubts += found.doubts
        return Argument(steps, doubts)

    def _divided(self, f: Expr, g: Expr) -> Argument:
        of_the_divisor = self._scope()
        signs = of_the_divisor.signs(g)
        ratio = sp.powsimp(sp.expand(f / g))
        found = _by_magnitudes(ratio, sp.S.One, self._scope())
        # Where g may be 0, the quotient must still be defined there, so that f is 0 as well.
        if signs != POSITIVE and (signs != NONNEGATIVE or found.doubts):
            raise Unsettled("the right side may be negative or 0")
        found.doubts.extend(of_the_divisor.doubts)
        return found.after(f"The right side is not negative, so divide by it, which leaves `{ratio}`.")


def can_multiply_out(*expressions: Expr) -> bool:
    """A series that diverges must not be split into parts that cancel."""
    sides = sp.Tuple(*expressions)
    powers = [power.exp for power in sides.atoms(sp.Pow) if power.exp.is_Rational]
    is_endless = any(total.has(sp.oo, -sp.oo) for total in sides.atoms(sp.Sum, sp.Integral))
    return all(abs(power) <= MAX_POWER for power in powers) and not is_endless


def _by_series(f: Expr, g: Expr, along: Expansion) -> Argument:
    size, signs = along.of(f).size, along.signs(g)
    if size is None and signs <= NONNEGATIVE:
        step = f"For large `{along.variable}` the left side is 0, and the right side is not negative."
        return Argument([step], along.doubts)
    if signs != POSITIVE:
        raise Unsettled(f"the right side, led by `{along.leading(g)}`, is not known to be positive")
    if along.arithmetic.compare(size or STEADY, along.of(g).terms[0].growth) > 0:
        raise Unsettled("the bound on the left side grows faster than the right side")
    steps = [
        f"As `{along.variable}` grows, the left side is `O({along.leading(f)})`.",
        f"The right side's leading term, `{along.leading(g)}`, is positive and grows at least as fast.",
    ]
    return Argument(steps, along.doubts)


def _by_magnitudes(f: Expr, g: Expr, scope: Magnitudes) -> Argument:
    upper, (_, sign, lower) = scope.of(f).upper, scope.of(g)
    if sign != 1 or lower is None:
        raise Unsettled("the right side is not known to stay positive")
    steps = [
        f"Up to constant factors, the left side is at most `{upper.expression}` in size, "
        f"and the right side is at least `{lower.expression}`."
    ]
    small, large = upper.across(lower)
    if upper.below != lower.below or len(upper.below) > 1:
        steps.append(f"Clearing the denominators leaves `{written(*small)}` against `{written(*large)}`.")
    if small and small <= large:
        steps.append("The second has every term of the first.")
    elif small & large:
        steps.append(f"Both have `{written(*small & large)}`.")
    for term in sorted(small - large):
        reason = scope.dominance.reason(term, large)
        if reason is None:
            raise Unsettled(f"the term `{written(term)}` is not known to be `O({written(*large)})`")
        steps.append(_explained(term, large, reason))
    return Argument(steps, scope.doubts)


def _explained(term: Monomial, large: Posynomial, reason: Reason) -> str:
    sentence = f"`{written(term)}` is `O({written(*(reason.weights or large))})`"
    if len(reason.weights) > 1:
        whole = sum(reason.weights.values())
        powers = [f"({written(other)})**({weight / whole})" for other, weight in reason.weights.items()]
        sentence += f", by way of the weighted geometric mean `{'*'.join(powers)}`"
    if reason.uses:
        bounds = sorted(f"`{written(small)} = O({written(*bound)})`" for small, bound in reason.uses)
        sentence += f", since {' and '.join(bounds)}"
    return f"{sentence}."
