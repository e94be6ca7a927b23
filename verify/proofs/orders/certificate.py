"""Prove |f| <= C g, in steps that a reader can follow, and find a regime in which that can be done."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import Any

import sympy as sp

from verify.proofs.orders.constants import NONNEGATIVE, POSITIVE, Constants, Undefined, Unknown
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.orders import Orders
from verify.proofs.orders.posynomial import Monomial, Sum, times, written
from verify.proofs.orders.question import Question

MAX_CASES = 16


def steps(question: Question) -> list[str]:
    """The steps of a proof. Raises Unknown if none is found."""
    constants = question.constants()
    cases = list(islice(_cases(question.regime), MAX_CASES + 1))
    if len(cases) > MAX_CASES:
        raise Unknown("the regime has too many cases")
    found = []
    for case in cases:
        found += [f"Take the case `{sp.And(*case)}`."] if len(cases) > 1 else []
        found += _prove(question.f, question.g, list(question.variables), constants, case)
    own = sp.Tuple(question.f, question.g).free_symbols
    rewritten = [
        f"By {rule}, `{e}` is `{value}`."
        for e, (rule, value) in constants.rewritten.items()
        if e.free_symbols - constants.moving <= own and e.free_symbols & set(question.variables)
    ]
    if re.search(r"\b_(theta|C)\b", " ".join([*rewritten, *found])):
        rewritten.append(
            "Each `theta` stands for some bounded quantity, and each `C` for some finite constant."
        )
    return [question.shown(re.sub(r"\b_(?=[A-Za-z])", "", step)) for step in (*rewritten, *found)]


def _cases(regime: Sequence[Any]) -> Iterator[list[Any]]:
    """Lists of relations, of which one holds in full wherever the regime does."""
    if not regime:
        yield []
        return
    first, *rest = regime
    if isinstance(first, sp.Or | sp.And):
        for parts in [[part] for part in first.args] if isinstance(first, sp.Or) else [first.args]:
            yield from _cases([*parts, *rest])
    else:
        yield from ([first, *case] for case in _cases(rest))


def _prove(f: Any, g: Any, variables: list[Any], constants: Constants, regime: list[Any]) -> list[str]:
    held = [x for x in variables if x in sp.Tuple(f, g).free_symbols] or variables[:1]
    obstacle = None
    if len(held) == 1:
        try:
            return _by_series(f, g, Expansion(held[0], constants))
        except Undefined:
            raise
        except Unknown as unknown:
            obstacle = unknown
    orders = Orders(variables, constants, regime)
    try:
        return _by_orders(f, g, orders)
    except Undefined:
        raise
    except Unknown as unknown:
        obstacle = obstacle or unknown
    if all(abs(power.exp) <= 12 for power in sp.Tuple(f, g).atoms(sp.Pow) if power.exp.is_Rational):
        expanded = sp.expand(f), sp.expand(g)
        with contextlib.suppress(Unknown):
            if expanded != (f, g):
                return ["Multiply out both sides, so that terms cancel.", *_by_orders(*expanded, orders)]
        with contextlib.suppress(Unknown):
            signs, fresh = orders.signs(g), Orders(variables, constants, regime)
            found = _by_orders(ratio := sp.powsimp(sp.expand(f / g)), sp.S.One, fresh)
            # Where g may be 0, the quotient must still be defined there, so that f is 0 as well.
            if signs == POSITIVE or (signs == NONNEGATIVE and not fresh.doubts):
                return [f"The right side is not negative, so divide by it, which leaves `{ratio}`.", *found]
    raise obstacle


def _by_series(f: Any, g: Any, along: Expansion) -> list[str]:
    left, signs = along.of(f), along.signs(g)
    if left.size is None and signs <= NONNEGATIVE:
        return [f"For large `{along.variable}` the left side is 0, and the right side is not negative."]
    if signs != POSITIVE:
        raise Unknown(f"the right side, led by `{along.leading(g)}`, is not known to be positive")
    if along.arithmetic.compare(left.size or frozenset(), along.of(g).terms[0][1]) > 0:
        raise Unknown("the bound on the left side grows faster than the right side")
    return [
        f"As `{along.variable}` grows, the left side is `O({along.leading(f)})`.",
        f"The right side's leading term, `{along.leading(g)}`, is positive and grows at least as fast.",
    ]


def _by_orders(f: Any, g: Any, orders: Orders) -> list[str]:
    left, right = orders.of(f), orders.of(g)
    if right.sign != 1 or right.lower is None:
        raise Unknown("the right side is not known to stay positive")
    found = [
        f"Up to constant factors, the left side is at most `{left.upper.expression}` in size, "
        f"and the right side is at least `{right.lower.expression}`."
    ]
    small, large = left.upper.across(right.lower)
    if left.upper.below != right.lower.below or len(left.upper.below) > 1:
        found.append(f"Clearing the denominators leaves `{_sum(small)}` against `{_sum(large)}`.")
    if small & large:
        found.append(
            f"Both have `{_sum(small & large)}`."
            if small - large
            else "The second has every term of the first."
        )
    for term in sorted(small - large):
        if (argument := orders.facts.argument(term, large)) is None:
            raise Unknown(f"the term `{written(term)}` is not known to be `O({_sum(large)})`")
        total = sum(argument.weights.values())
        means = [f"({written(m)})**({weight / total})" for m, weight in argument.weights.items()]
        bound = _sum(frozenset(argument.weights) or large)
        mean = f", by way of the weighted geometric mean `{'*'.join(means)}`" if len(means) > 1 else ""
        facts = " and ".join(f"`{written(m)} = O({_sum(s)})`" for m, s in sorted(argument.facts, key=_rank))
        found.append(f"`{written(term)}` is `O({bound})`{mean}{f', since {facts}' if facts else ''}.")
    return found


def _sum(terms: Sum) -> Any:
    return sp.Add(*map(written, terms))


def _rank(fact: tuple[Monomial, Sum]) -> Any:
    return fact[0], sorted(fact[1])


def narrowed(question: Question, hides_logs: bool) -> Iterator[tuple[Any, ...]]:
    """Further hypotheses on the variables, under which the claim is proved."""
    try:
        orders = Orders(list(question.variables), question.constants(), question.regime)
        right = orders.of(question.g)
        if right.sign != 1 or right.lower is None:
            return
        small, large = orders.of(question.f).upper.across(right.lower)
    except Unknown:
        return
    options = [
        [
            relation
            for other in sorted(large)
            if (relation := _at_least_one(times(other, term, -1), hides_logs)) is not None
        ]
        for term in sorted(small)
        if orders.facts.argument(term, large) is None
    ]
    choices = (list(dict.fromkeys(choice)) for choice in islice(product(*options), 32))
    for needed in sorted(choices, key=lambda choice: sum(map(sp.count_ops, choice)))[:3]:
        if not is_empty(replace(question, regime=(*question.regime, *needed))) and _proved(question, needed):
            for relation in list(needed) if len(needed) > 1 else ():
                if _proved(question, fewer := [other for other in needed if other != relation]):
                    needed = fewer
            yield tuple(needed)


def is_empty(question: Question) -> bool:
    """Whether the regime's orders contradict each other: it would have 1 tend to 0."""
    facts = Orders(list(question.variables), question.constants(), question.regime).facts
    return facts.argument((), frozenset([()]), vanishing=True) is not None


def _proved(question: Question, also: list[Any]) -> bool:
    try:
        return bool(steps(replace(question, regime=(*question.regime, *also))))
    except Unknown:
        return False


def _at_least_one(ratio: Monomial, hides_logs: bool) -> Any:
    """ratio >= 1, solved for its fastest factor. None unless that is a variable itself."""
    ratio = tuple(pair for pair in ratio if pair[0].level <= 0 or not hides_logs)
    rising = [(factor, exponent) for factor, exponent in ratio if exponent > 0]
    if not any(factor.level == 0 for factor, _ in rising) or any(factor.level < 0 for factor, _ in ratio):
        return None
    factor, exponent = min(rising, key=lambda pair: (pair[0].level, -pair[1]))
    return factor.expression >= written(times(((factor, exponent / exponent),), ratio, -1 / exponent))
