"""Methods that use derivatives. Each moves one variable along a stretch of the real line."""

import contextlib
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, permutations
from typing import NamedTuple

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.derivatives import derivative
from verify.proofs.kernel.functions import defined, exp, log
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import normal, polynomial
from verify.proofs.kernel.terms import (
    ONE,
    RELATIONS,
    SYMBOLS,
    TOTALS,
    ZERO,
    Refused,
    Term,
    conjuncts,
    function_of,
    le,
    occurs,
    replaced,
    term,
    times,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.factoring import as_product, cancelled, tidy
from verify.proofs.tactics.proof import Fact, Proof, Script, apply
from verify.proofs.tactics.reshaping import edges, is_algebraic
from verify.proofs.tactics.rewriting import via, whether
from verify.proofs.tactics.search import Search, closed_parts, fresh

MAX_ANCHORS = 12


class Curve(NamedTuple):
    x: Term
    f: Term  # It has the sign of the claim's margin.
    slope: Term

    def at(self, value: Term) -> Term:
        return replaced(self.f, {self.x: value})


def monotone(goal: Goal, search: Search) -> Proof | None:
    """f(x) >= 0 if f(a) >= 0, and f does not fall on the way from a to x."""
    for curve in _curves(goal, search):
        for anchor in islice(_anchors(curve, goal), MAX_ANCHORS):
            start = le(0, curve.at(anchor))
            needs = le(0, (curve.x - anchor) * curve.slope), defined(start), start
            if any(search.looks_false(goal.instead(need)) for need in needs):
                continue
            if proof := _from(anchor, curve, goal, search):
                return proof
    return None


def _from(anchor: Term, curve: Curve, goal: Goal, search: Search) -> Proof | None:
    x, script = curve.x, Script(goal)
    on_the_curve, start = (goal.claim.with_parts(ZERO, u) for u in (curve.f, curve.at(anchor)))
    # A strict claim needs a strict start, or else a strict slope.
    strictly = start.head == "<" and not search.holds(start, goal)
    start = le(*start.parts) if strictly else start
    rest = search.follows(goal.assuming(on_the_curve))
    if not (rest and search.holds(defined(start), goal)):
        return None
    if not script.have(start, lambda _: _simply(_without(x, goal.instead(start)), search)):
        return None

    def going(way: int, case: Goal) -> Proof | None:
        steps, (low, high) = Script(case), (anchor, x)[::way]
        fact = facts.strictly_rising if strictly else facts.rising
        order = _theorem(fact, steps, curve, search, function_of(x, way * curve.f), low, high)
        compared = order and steps.conclude(order, search.follows)
        return compared and steps.finish(lambda last: linear(last, [start, compared]))

    def both_sides(here: Goal) -> Proof | None:
        here = Goal(here.claim, (*goal.given, start))
        if search.holds(le(x, anchor), goal):
            return going(-1, here)
        return whether(here, le(anchor, x), search, lambda case: going(1, case), lambda case: going(-1, case))

    return script.then(rest) if script.have(on_the_curve, both_sides) else None


def between_ends(goal: Goal, search: Search) -> Proof | None:
    """On an interval, a function is least at an end or at a local minimum, and a concave one at an end."""
    for curve in _curves(goal, search):
        for low, high in permutations(edges(curve.x, goal), 2):
            if proof := _between(low, high, curve, goal, search):
                return proof
    return None


def _between(low: Term, high: Term, curve: Curve, goal: Goal, search: Search) -> Proof | None:
    x, on_the_curve = curve.x, goal.claim.with_parts(ZERO, curve.f)
    ends = [goal.claim.with_parts(ZERO, curve.at(end)) for end in (low, high)]
    if any(search.looks_false(goal.instead(end)) for end in ends):
        return None
    if not all(search.holds(need, goal) for need in (le(low, x), le(x, high), *map(defined, ends))):
        return None

    def at_an_end(end: Goal) -> Proof | None:
        return _simply(_without(x, goal.instead(end.claim)), search)

    for fact in (facts.concave, facts.no_local_minimum):
        script = Script(goal)
        least = _theorem(fact, script, curve, search, function_of(x, curve.f), low, high, x)
        options = least and script.conclude(least, search.follows)
        if options and all(script.have(end, at_an_end) for end in ends):
            script.cut(on_the_curve, _at_either_end(options, ends, script.goal.instead(on_the_curve)))
            rest = search.follows(goal.assuming(on_the_curve))
            return rest and script.then(rest)
    return None


def _at_either_end(options: Term, ends: list[Term], goal: Goal) -> Proof:
    proof = apply(rules.cases, goal, options, each=lambda case: linear(case, [*ends, case.given[-1]]))
    if proof is None:
        raise Refused("the ends coincide")
    return proof


def _theorem(fact: Fact, script: Script, curve: Curve, search: Search, *arguments: Term) -> Term | None:
    """What a theorem of calculus concludes, once its premises are shown at each point of the stretch."""
    goal, x = script.goal, curve.x
    s = fresh("real", "s", goal, arguments[0])

    def at_a_point(every: Goal) -> Proof | None:
        return apply(rules.fix, Goal(every.claim, goal.given), s, each=on_the_stretch)

    def on_the_stretch(point: Goal) -> Proof | None:
        if point.claim.head != "implies":
            return linear(point)
        return apply(rules.split, point, each=lambda inside: _moved(x, s, inside, search))

    return script.use(lambda premise: apply(rules.split, premise, each=at_a_point), fact, *arguments)


def _moved(x: Term, s: Term, goal: Goal, search: Search) -> Proof | None:
    """A claim at s, from those hypotheses on x that hold of s too. Its last part is the hard one."""
    script = Script(goal)
    *conditions, shape = conjuncts(goal.claim)
    is_open = any(h.head == "<" and s in h.parts for h in goal.given)
    if not is_open:
        return search.follows(goal)
    lasting = [
        replaced(h, {x: s}) for h in goal.given if h.head in RELATIONS and occurs(x, h) and not occurs(s, h)
    ]
    if not all(
        script.have(condition, lambda c: search.follows(goal.instead(c.claim))) for condition in conditions
    ):
        return None
    for hypothesis in lasting:
        script.have(hypothesis, lambda c: search.follows(goal.instead(c.claim)))
    if not script.have(shape, lambda hard: _simply(_without(x, hard), search)):
        return None
    return script.finish(linear)


def _without(x: Term, goal: Goal) -> Goal:
    """With no word of x, unless the claim has it."""
    if occurs(x, goal.claim):
        return goal
    return Goal(goal.claim, tuple(h for h in goal.given if not occurs(x, h)))


def _simply(goal: Goal, search: Search) -> Proof | None:
    """A derivative has many terms that cancel."""
    if goal.claim.head == "implies":
        return apply(rules.split, goal, each=lambda inner: _simply(inner, search))
    if goal.claim.head not in ("<=", "<"):
        return search.prove(goal)
    short = _shortest(goal.claim.parts[1] - goal.claim.parts[0])
    return via(goal, goal.claim.with_parts(ZERO, short), search) or search.prove(goal)


def _shortest(u: Term) -> Term:
    forms = tidy(u), cancelled(u)
    return min(forms, key=lambda form: (sum(part.head == "log" for part in closed_parts(form)), form.size))


def _curves(goal: Goal, search: Search) -> list[Curve]:
    """For each variable that is under a function, forms of the margin. The simplest slope comes first."""
    if goal.claim.head not in ("<=", "<"):
        return []
    gap, curves = goal.claim.parts[1] - goal.claim.parts[0], []
    for x in _variables(gap):
        with contextlib.suppress(Refused):  # It has a kink or a jump.
            for f in dict.fromkeys(_forms(gap, x, goal, search)) if _transcendental(gap, x) else ():
                curves.append(Curve(x, f, _shortest(derivative(f, x))))
    return sorted(curves, key=lambda curve: (len(_transcendental(curve.slope, curve.x)), curve.slope.size))


def _variables(u: Term) -> list[Term]:
    """Its symbols, and the terms of sequences and the sums, which count as variables here."""
    if u.head in (*SYMBOLS, *TOTALS):
        return [u]
    return list(dict.fromkeys(x for part in u.parts if part.sort == "n" for x in _variables(part)))


def _transcendental(u: Term, x: Term) -> list[Term]:
    functions = (part for part in closed_parts(normal(u)) if part.parts and part.head not in ("+", "*"))
    return [part for part in functions if part is not x and occurs(x, part) and not is_algebraic(part)]


def _forms(f: Term, x: Term, goal: Goal, search: Search) -> Iterator[Term]:
    """The function, and the function scaled so that no denominator is left, or one logarithm stands alone."""
    derivative(f, x)
    yield f
    number, factors = as_product(f)
    bottom = times(*(factor**-count for factor, count in factors if count < 0))
    logs = [part for part in _transcendental(f, x) if part.head == "log"]
    if _transcendental(bottom, x) and (sign := search.sign(bottom, goal)):
        yield times(sign * number, *(factor**count for factor, count in factors if count > 0))
    elif len(logs) == 1 and len(parts := polynomial(f).by_power_of(logs[0])) == 2:
        rest, factor = (part.as_term() for part in parts)
        if occurs(x, tidy(factor)) and (sign := search.sign(factor, goal)):
            yield sign * (logs[0] + tidy(rest / factor))


def _anchors(curve: Curve, goal: Goal) -> Iterator[Term]:
    """Where f may be least: at a root of its slope, at an end of the range, or where a logarithm is 0."""
    x = curve.x
    zeros = [factor for factor, count in as_product(curve.slope)[1] if count > 0]
    zeros += [u.parts[-1] - (1 if u.head == "log" else 0) for u in _transcendental(curve.f, x)]
    factors = [factor for zero in zeros for factor, count in as_product(zero)[1] if count > 0]
    roots = [_solved(factor, x) for factor in factors]
    others = [u for u in _variables(curve.f) if u is not x]
    candidates = (*roots, *edges(x, goal), ZERO, ONE, *others, term(Fraction(1, 2)))
    return iter(dict.fromkeys(anchor for anchor in candidates if anchor and not occurs(x, anchor)))


def _solved(u: Term, x: Term) -> Term | None:
    """A root of a w + b, where w is x, a power of it, its logarithm or an exponential."""
    inside = [atom for atom in polynomial(u).atoms() if occurs(x, atom)]
    if len(inside) != 1:
        return None
    (w,) = inside
    lowest, *between, highest = polynomial(u).by_power_of(w)
    if any(between):
        return None
    value = tidy(-lowest.as_term() / highest.as_term()) ** Fraction(1, len(between) + 1)
    if w is x:
        return value
    if w.head in ("log", "exp"):
        return _solved(_top(w.parts[0] - (exp if w.head == "log" else log)(value)), x)
    if w.head != "^":
        return None
    base, exponent = w.parts
    undone = exponent * log(base) - log(value) if occurs(x, exponent) else base - value ** (1 / exponent)
    return None if occurs(x, base) and occurs(x, exponent) else _solved(_top(undone), x)


def _top(u: Term) -> Term:
    return times(*(factor for factor, count in as_product(u)[1] if count > 0))
