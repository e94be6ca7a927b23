"""The least constant c for which left <= c right."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count, islice

import sympy as sp
from sympy import E, Expr, log, pi, sqrt

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Symbolic
from verify.proofs.analysis.closing import closed
from verify.proofs.deriving.asking import Given, answered, is_proved, scalar
from verify.proofs.deriving.ratios import largest_ratio, likely_ratio, magnitude
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.side_conditions import follows, le, lt
from verify.proofs.reading import floats
from verify.proofs.reading.watching import indices_kept_bound

GAP = Fraction(1, 100)  # Between the largest ratio and the constant, as a share of the ratio.
# Where nothing within the gap is proved, these are tried in turn. A looser constant is often easier.
WIDER_GAPS = (Fraction(1, 10), Fraction(1, 2), Fraction(4))
# The prover's work on one constant. More would prove a few more, and delay every `sp.oo`.
QUICK_WORK, PATIENT_WORK = 400_000, 1_200_000
MAX_GLANCES, FAR = 3, Fraction(1000)  # A ratio so many times the expected one is found only roughly.
ROUNDING = Fraction(1, 10**9)  # Of a ratio in floats.
MAX_SERVING = 1000  # A claim that is off by more is seldom off by a constant.

# A ratio that agrees so closely with a small fraction times one of these may be just that.
AGREEMENT, MAX_SMALL = 1e-6, 16
_IRRATIONALS = [sqrt(2), sqrt(3), E, sqrt(E), sqrt(2 * E), log(2), log(3), pi, pi**2, sqrt(pi), sqrt(2 * pi)]
_IRRATIONALS += [E - 1, E - 2, 1 - 1 / E]


def best_constant(left: Expr | float, right: Expr | float, given: Given = ()) -> tuple[Expr, Expr]:
    """`(low, high)` around the least c with left <= c right, wherever right is not negative.

    left, right: sympy expressions, which may hold sums of any size.
    given: A list of hypotheses.

    `low` is the ratio at a point, rounded down, so no smaller constant serves. `high` is proved to serve, and
    is `sp.oo` if no constant was. They aim to be within 1% of each other.

    >>> import sympy as sp, verify
    >>> a, b = sp.symbols("a b", positive=True)
    >>> low, high = verify.best_constant((a + b) ** 2, a**2 + b**2)
    >>> round(float(low), 6), high
    (2.0, 2)
    """
    question = Symbolic("<=", scalar("best_constant", left), scalar("best_constant", right), None)
    return answered("best_constant", question, given, _bracket)


@indices_kept_bound()
def serving_constant(refuted: Symbolic) -> Expr | None:
    """A c for which the comparison is proved with c times its right side, if a little work finds one."""
    sides = refuted.left, refuted.right
    if refuted.relation not in ("<=", "<", ">=", ">") or any(side.is_Matrix or side == 0 for side in sides):
        return None
    if not sp.Tuple(*sides).free_symbols:  # The two numbers say it already.
        return None
    with contextlib.suppress(Undecided):
        if refuted.relation in ("<=", "<"):
            return _serving(_without_integrals(refuted))
        mirrored = replace(
            refuted, relation=refuted.relation.replace(">", "<"), left=sides[1], right=sides[0]
        )
        constant = _serving(_without_integrals(mirrored))
        return None if constant is None else 1 / constant
    return None


def _serving(question: Symbolic) -> Expr | None:
    ratio = likely_ratio(question)
    if not 1 <= ratio <= MAX_SERVING:
        return None
    low = Fraction(ratio) * (1 - ROUNDING)
    tight = [constant for constant in _close_to(low) if constant != 1]
    return _first_proved(question, [*tight[:2], _roundest(low, WIDER_GAPS[1], above=GAP)], QUICK_WORK)


def _bracket(question: Symbolic) -> tuple[Expr, Expr]:
    question = _without_integrals(question)
    searched = _where(lt(0, question.right), question)
    claimed = _where(le(0, question.right), question)
    low = _glanced(searched)
    if low is not None and (high := _first_proved(claimed, _close_to(low), QUICK_WORK)) is not None:
        return sp.Rational(low), high

    ratios = [low, largest_ratio(searched, low or Fraction(1), thoroughly=True)]
    low = max((ratio for ratio in ratios if ratio is not None), default=None)
    if low is None:
        raise Unsettled("no point was found that meets the hypotheses, with a positive right side.")
    narrower = (GAP, *WIDER_GAPS)
    wider = [_roundest(low, gap, above) for above, gap in zip(narrower, WIDER_GAPS, strict=False)]
    high = _first_proved(claimed, [*_close_to(low), *wider], PATIENT_WORK)
    return sp.Rational(low), sp.oo if high is None else high


def _without_integrals(question: Symbolic) -> Symbolic:
    given = [floats.exact(hypothesis) for hypothesis in question.hypotheses]
    left, right = (closed(floats.exact(side), given) for side in (question.left, question.right))
    hypotheses = (*given, *left.conditions, *right.conditions)
    return replace(question, left=left.value, right=right.value, hypotheses=hypotheses)


def _where(sign: sp.Rel, question: Symbolic) -> Symbolic:
    """A needless hypothesis on a sum would stand in the way of an induction."""
    if follows(le(0, question.right), question.hypotheses):
        return question
    return replace(question, hypotheses=(*question.hypotheses, sign))


def _glanced(question: Symbolic) -> Fraction | None:
    """Each look starts from the last one's ratio, until it finds one of about that size."""
    low = None
    for _ in range(MAX_GLANCES):
        near = low or Fraction(1)
        found = largest_ratio(question, near, thoroughly=False)
        if found is None or (low is not None and found <= low):
            break
        low = found
        if 1 / FAR < found / near < FAR:
            break
    return low


def _first_proved(question: Symbolic, constants: list[Expr], work: int) -> Expr | None:
    for constant in dict.fromkeys(constants):
        if is_proved(replace(question, right=constant * question.right), work):
            return constant
    return None


def _close_to(low: Fraction) -> list[Expr]:
    """Constants within the gap above it: what it may be exactly, and a round number with some room."""
    exact = list(islice(_closed_forms(low), 1))
    return list(dict.fromkeys([*exact, _roundest(low, GAP), _roundest(low, GAP, above=GAP / 2)]))


def _closed_forms(low: Fraction) -> Iterator[Expr]:
    if abs(magnitude(low or Fraction(1))) > 2:
        return
    for unit in (sp.S.One, *_IRRATIONALS, *(1 / number for number in _IRRATIONALS)):
        multiple = (low / Fraction(float(unit))).limit_denominator(MAX_SMALL)
        if abs(float(multiple) * float(unit) - low) <= AGREEMENT * abs(low):
            yield sp.Rational(multiple) * unit


def _roundest(low: Fraction, gap: Fraction, above: Fraction = Fraction(0)) -> Expr:
    """The number with the fewest digits that passes it by a share between `above` and `gap`."""
    size = abs(low) or Fraction(1)
    least, most = low + above * size, low + gap * size
    if least <= 0 <= most:
        return sp.S.Zero
    units = (Fraction(10) ** power / part for power in count(magnitude(size) + 1, -1) for part in (1, 2, 4))
    ceilings = (-(-least // unit) * unit for unit in units)
    return sp.Rational(next(number for number in ceilings if number <= most))
