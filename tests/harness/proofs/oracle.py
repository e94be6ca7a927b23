"""A judge of inequalities that shares no code with the prover: mpmath at 80 digits, on a dense sample."""

import operator
from fractions import Fraction
from functools import reduce
from random import Random

import mpmath
import sympy as sp

mp = mpmath.mp.clone()
mp.dps = 80
_NAMES = {"Abs": "fabs", "ceiling": "ceil"}
_FOLDS = {sp.Add: operator.add, sp.Mul: operator.mul, sp.Min: min, sp.Max: max}
_CLOSE = mp.mpf(10) ** -45


class Outside(Exception):
    """A subexpression is undefined or not real."""


class TooLarge(Outside):
    """A sum is too long for this oracle, or an exponent too large."""


def value(node, point):
    if node.is_Symbol:
        return point[node]
    if node.is_Rational:
        return mp.mpf(node.p) / node.q
    if node.is_NumberSymbol:
        return mp.mpf(node.evalf(mp.dps + 5))
    if isinstance(node, sp.Piecewise):
        return next(value(branch, point) for branch, when in node.args if holds(when, point))
    if isinstance(node, sp.Sum):
        return _sum(node, point)
    if not node.args:
        raise Outside
    arguments = [value(part, point) for part in node.args]
    if node.func is sp.Add:  # What is left of terms that cancel is rounding, and may hide a pole.
        total = mp.fsum(arguments)
        return total if abs(total) > max(map(abs, arguments)) * mp.eps * 2**16 else mp.zero
    if node.func in _FOLDS:
        return reduce(_FOLDS[node.func], arguments)
    if abs(arguments[-1]) > 1e15 and node.func not in (sp.log, sp.Abs, sp.floor, sp.ceiling):
        raise TooLarge
    name = "power" if node.is_Pow else _NAMES.get(node.func.__name__, node.func.__name__)
    try:
        result = getattr(mp, name)(*arguments)
    except (ZeroDivisionError, ValueError):
        raise Outside from None
    if not (isinstance(result, mp.mpf) and mp.isfinite(result)):
        raise Outside
    return result


def _sum(node, point):
    ((t, *limits),) = node.limits
    first, last = (int(value(limit, point)) for limit in limits)
    if last < first - 1:
        raise Outside
    if last - first < 150:
        return mp.fsum(value(node.function, {**point, t: mp.mpf(k)}) for k in range(first, last + 1))
    factor, rest = node.function.as_independent(t, as_Add=False)
    base, power = rest.as_base_exp()
    if not (base - t).has(t) and not power.has(t):
        shift, p = value(base - t, point), -value(power, point)
        if first + shift > 0 and abs(p) < 20:
            tail = (lambda u: -mp.digamma(u)) if p == 1 else (lambda u: mp.zeta(p, u))
            if p == 1 or p > 0:
                return value(factor, point) * (tail(first + shift) - tail(last + 1 + shift))
    if (
        not base.has(t)
        and not (power / t).has(t)
        and (ratio := value(base ** (power / t), point)) not in (0, 1)
    ):
        return value(factor, point) * (ratio ** (last + 1) - ratio**first) / (ratio - 1)
    if last - first < 2000 and point.get("is a witness"):
        return mp.fsum(value(node.function, {**point, t: mp.mpf(k)}) for k in range(first, last + 1))
    raise TooLarge


def excess(left, right, point):
    """left - right, as a share of their size if that is above 1."""
    a, b = value(left, point), value(right, point)
    return (a - b) / max(1, abs(a), abs(b))


def holds(relation, point):
    if not relation.args:
        return bool(relation)
    if isinstance(relation, sp.And | sp.Or):
        return (all if isinstance(relation, sp.And) else any)(holds(part, point) for part in relation.args)
    gap = value(relation.lhs - relation.rhs, point)
    return bool(relation.func(int(mp.sign(gap)), 0))


def counterexample(left, right, hypotheses, count=250):
    """A point of the sample at which left > right, or None. Also the number of points that could tell."""
    symbols = sorted(sp.Tuple(left, right, *hypotheses).free_symbols, key=str)
    numbers = {abs(Fraction(r.p, r.q)) for r in sp.Tuple(left, right, *hypotheses).atoms(sp.Rational)}
    landmarks = sorted(
        {sign * u for n in numbers | {1} if n for u in (n, 1 / Fraction(n), 0) for sign in (1, -1)}
    )
    random, inside = Random(0), 0
    for _ in range(4 * count):
        point = {}
        for symbol in symbols:
            point[symbol] = _draw(symbol, landmarks + list(point.values()), random)
        exact = {symbol: mp.mpf(u.numerator) / u.denominator for symbol, u in point.items()}
        try:
            if all(holds(hypothesis, exact) for hypothesis in hypotheses):
                if excess(left, right, exact) > _CLOSE:
                    return point, inside
                inside += 1
        except Outside:
            continue
        if inside == count:
            break
    return None, inside


def _draw(symbol, landmarks, random):
    """Poles and ends of the domain lie at the claim's own numbers, so go to them and just beside them."""
    sign = random.choice((1, -1))
    u = random.choice(
        [
            random.choice(landmarks),
            random.choice(landmarks) + sign * Fraction(1, 10 ** random.randint(1, 12)),
            Fraction(random.randint(-1000, 1000), 1000),
            Fraction(random.randint(-1000, 1000), 100),
            sign * Fraction(10) ** random.randint(-12, 12) * random.randint(1, 9),
        ]
    )
    u = Fraction(round(u)) if symbol.is_integer else Fraction(u)
    return (abs(u) or Fraction(1)) if symbol.is_positive else u


def confirms(at, left, right, hypotheses):
    """Whether a witness's point meets the assumptions and hypotheses, and breaks left <= right."""
    given = dict(part.split(" = ") for part in at.split(", ") if part)
    exact = {x: sp.S(given[x.name]) for x in sp.Tuple(left, right, *hypotheses).free_symbols}
    if any(
        (x.is_integer and not u.is_integer) or (x.is_positive and not u.is_positive) for x, u in exact.items()
    ):
        return False
    with mp.workdps(80 + 2 * min(len(at), 400)):
        point = {"is a witness": True, **{x: value(u, {}) for x, u in exact.items()}}
        return all(holds(hypothesis, point) for hypothesis in hypotheses) and excess(left, right, point) > 0
