"""Theorems that are no facts of the kernel. A certificate that uses one carries its proof."""

from collections.abc import Callable
from functools import cache, partial

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.arithmetic import contradiction
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import (
    ONE,
    Term,
    at,
    both,
    function_of,
    implies,
    le,
    lt,
    negation,
    over,
    real,
    whole,
    within,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.proof import Proof, Script, by

FIRST, LAST, INDEX = whole("first#"), whole("last#"), whole("i#")
a, b, c = (partial(real, f"{name}#") for name in "abc")
A, B, C = (over("sum", FIRST, LAST, sequence) for sequence in (a, b, c))
_TERMS = over("all", FIRST, LAST, lambda i: both(le(0, a(i)), le(0, b(i)), le(c(i) ** 2, a(i) * b(i))))
CAUCHY_SCHWARZ = implies(_TERMS, le(C**2, A * B))
NAMES = {CAUCHY_SCHWARZ: "the Cauchy-Schwarz inequality"}


def cauchy_schwarz(script: Script, middle: Term, one: Term, other: Term, first: Term, last: Term) -> Term:
    """If middle^2 <= one * other at each index, and neither is negative, the same holds of their sums."""
    values = [(c(0), middle), (a(0), one), (b(0), other), (FIRST, first), (LAST, last)]
    return script.lemma(CAUCHY_SCHWARZ, _proof_of_cauchy_schwarz(), values)


@cache
def _proof_of_cauchy_schwarz() -> Proof:
    """The sum of x^2 a - 2 x y c + y^2 b is not negative. Take (x, y) = (B, C), or (C, A + 1) if B = 0."""
    script = Script(Goal(le(C**2, A * B), (_TERMS,)))
    b_sum = _summed(script, b(INDEX), lambda known: by(rules.assumption, known[1]))
    a_sum = _summed(script, a(INDEX), lambda known: by(rules.assumption, known[0]))
    usual, degenerate = _quadratic(script, B, C), _quadratic(script, C, A + 1)
    denied, positive = negation(script.goal.claim), lt(0, B)
    if_positive = by(contradiction, ((ONE, positive, denied), (ONE, usual)), ())
    zero = negation(positive)
    if_zero = [
        (ONE, degenerate),
        ((A + 1) ** 2, zero),
        (ONE + 1, denied),
        (ONE, denied, a_sum),
        (ONE + 1, a_sum, b_sum),
        (ONE, a_sum, a_sum, b_sum),
    ]
    cases = by(rules.whether, positive, then=[if_positive, by(contradiction, tuple(if_zero), ())])
    return by(rules.split, then=[script.then(by(rules.deny, then=[cases]))])


def _quadratic(script: Script, x: Term, y: Term) -> Term:
    """With u + v < w and u v >= w^2 / 4, (w - u - v) (w + u + v) + (u - v)^2 would be 0."""
    u, v, w = x**2 * a(INDEX), y**2 * b(INDEX), 2 * x * y * c(INDEX)
    denied = lt(u + v - w, 0)

    def pointwise(known: tuple[Term, ...]) -> Proof:
        one, other, middle = known
        summands = [
            (ONE, denied, denied),
            (2 * x**2, denied, one),
            (2 * y**2, denied, other),
            ((u - v) ** 2,),
            (4 * (x * y) ** 2, middle),
        ]
        return by(rules.deny, then=[by(contradiction, tuple(summands), ())])

    return _summed(script, u + v - w, pointwise)


def _summed(script: Script, summand: Term, pointwise: Callable[[tuple[Term, ...]], Proof]) -> Term:
    """0 <= the sum, from a proof at one index that may use what is known of a, b and c there."""
    inner = Script(script.goal.assuming(within(INDEX, FIRST, LAST)))
    inner.conclude(inner.instance(_TERMS, INDEX), linear)
    proof = by(rules.fix, INDEX, then=[inner.then(pointwise(at(_TERMS, INDEX).parts))])
    theorem = script.cite(facts.term_by_term, function_of(INDEX, summand), FIRST, LAST)
    script.conclude(theorem, lambda _: proof)
    return theorem.parts[1]
