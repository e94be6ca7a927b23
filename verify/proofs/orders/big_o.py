"""Decide |f| <= C g: prove it by the rules, or refute it by a path along which |f| / g grows.

Both rest on a rule for each function in f and g. sympy's `limit` and `Order` are not used, since they accept
false claims, and every budget counts steps, so the verdict is the same on any machine.
"""

import contextlib
import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Numeric
from verify.proofs.deciding import Proof
from verify.proofs.orders import arguments, paths, premise, table
from verify.proofs.orders.arguments import Argument
from verify.proofs.orders.enclosure import enclosure
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.itinerary import t
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.paths import Path
from verify.proofs.orders.question import ANY_POWER, Question
from verify.proofs.orders.regimes import sufficient_regime
from verify.proofs.orders.scope import truth
from verify.proofs.orders.series import growth_at
from verify.proofs.orders.signs import POSITIVE
from verify.proofs.orders.statement import BigO
from verify.proofs.reading import floats

REGIME = "It would hold where"
# A witness shows the sides at the last few of these powers of 10 at which floats can show them.
DIGITS_OF_T, MAX_ROWS = (1, 2, 4, 8, 16, 32, 64), 6
LARGEST_SHOWN, WIDEST_SHOWN = 1e300, 1e-9


class Row(NamedTuple):
    t: str
    left: float
    right: float
    ratio: float


def decide(claim: BigO, decide_a_reason: premise.Decider, seeks_a_regime: bool = True) -> Proof | Numeric:
    """A proof, or the failure along a path. Raises Undecided otherwise."""
    question = Question.of(claim, premise.own_hypotheses(claim))
    premises = premise.confirmed(claim, decide_a_reason) if claim.is_measured else {}
    argument, obstacle = _argument(claim, question)

    # A proof needs a path too, to show that it is about something, and that path must bear it out.
    wanted = 0 if paths.is_empty(question) else 1 if argument else None
    is_met = False
    for path in islice(paths.inside(question), wanted):
        is_met = True
        if _refutes(path, claim, question):
            if argument:
                raise RuntimeError("big_o found both a proof and a path that refutes it, which is a bug")
            regime = _regime(claim, question) if seeks_a_regime and not premises else None
            return _failure(claim, question, path, premises, regime)

    advice = f" {floats.advice(question.floats)}" if question.floats else ""
    if not is_met:
        raise Undecided(
            "No large point was found that meets the hypotheses, with both sides real. "
            f"The symbols that are not listed as growing stay fixed.{advice}"
        )
    if argument is None:
        raise Undecided(f"No path was found along which the ratio grows, and no proof: {obstacle}.{advice}")
    if claim.is_measured:
        raise Undecided("This family of instances does not outgrow the stated order, which proves nothing.")
    return _proof(question, argument)


def _argument(claim: BigO, question: Question) -> tuple[Argument | None, str]:
    """A proof, or else what stood in its way."""
    prove = arguments.prove_up_to_logarithms if claim.hides_logs else arguments.prove
    try:
        return prove(question), ""
    except NotReal as obstacle:
        raise Undecided(question.shown(f"The claim says nothing at large values: {obstacle}.")) from None
    except Unsettled as obstacle:
        return None, question.shown(str(obstacle))


def _refutes(path: Path, claim: BigO, question: Question) -> bool:
    if not paths.fails(question.with_logarithms(ANY_POWER) if claim.hides_logs else question, path):
        return False
    # A negative lower bound on a measured quantity says nothing of its size.
    return not claim.is_measured or path.along.signs(path.put(question.f)) == POSITIVE


def _proof(question: Question, argument: Argument) -> Proof:
    fixed = question.fixed_in(sp.Tuple(question.f, question.g, *question.regime))
    names = tuple(sorted(symbol.name for symbol in fixed))
    conditions = (question.shown(str(condition)) for condition in _conditions(question, argument))
    return Proof("orders", tuple(argument.steps), names, conditions=tuple(dict.fromkeys(conditions)))


def _conditions(question: Question, argument: Argument) -> Iterator[sp.Basic]:
    """Those under which both sides are real, and that may fail at large points of the regime."""
    if not argument.doubts:
        return
    scope, sides = question.magnitudes(), sp.Tuple(question.f, question.g)
    for part in paths.partial_parts(sides):
        for condition in table.domain(part):
            with contextlib.suppress(Unsettled):
                if truth(condition, scope):
                    continue
            yield condition.canonical
    yield from (sp.Q.real(doubt) for doubt in argument.doubts if sides.has(doubt) and not table.domain(doubt))


def _failure(
    claim: BigO, question: Question, path: Path, premises: dict[str, object], regime: sp.Basic | None
) -> Numeric:
    def text(e: Expr) -> str:
        return question.shown(str(e.xreplace({t: sp.Symbol("t", positive=True)})))

    f, g = path.put(question.f), path.put(question.g)
    orders = [_order(side, path) for side in (f, g)]
    left = text(orders[0])
    right = f"is `O({text(orders[1])})`" if 1 in path.along.signs(g) else "is not positive"
    details: dict[str, object] = {
        "f": str(claim.left),
        "g": str(claim.right),
        "Path": ", ".join(f"{x.name} = {text(way)}" for x, way in {**path.ways, **path.values}.items()),
        "Along it": f"As the whole number `t` grows, `|f|` has the order `{left}`, and `g` {right}.",
    }
    if claim.hides_logs:
        details["Logarithms"] = f"No power of `{question.logarithm}` makes up the difference."
    if rows := _rows(question, path, f, g):
        details["As t grows"] = dict(zip(("t", "|f|", "g", "|f| / g"), zip(*rows, strict=True), strict=True))
    elif rows := _rows(question, path, *orders):
        place = rows[-1].t.replace("1e", "10^")
        details["The sides shown"] = f"They are those two orders at `t = {place}`, without constants."
    if regime is not None:
        details[REGIME] = str(regime)
    last = rows[-1] if rows else Row("", math.inf, 0.0, math.inf)
    return Numeric("O", last.left, last.right, details={**details, **premises, **premise.details_of(claim)})


def _order(side: Expr, path: Path) -> Expr:
    size = path.along.of(side).size
    return sp.S.Zero if size is None else growth_at(size, t)


def _regime(claim: BigO, question: Question) -> sp.Basic | None:
    if len(question.variables) == 1:
        return None
    if claim.hides_logs:
        question = question.with_logarithms(arguments.ample_logarithms(question))
    return sufficient_regime(question, claim.hides_logs)


def _rows(question: Question, path: Path, f: Expr, g: Expr) -> list[Row]:
    """The two sides at some values of t, where the regime holds and interval arithmetic pins them down."""
    rows = []
    for digits in DIGITS_OF_T:
        here = Expansion(sp.Dummy(), question.constants(assuming=False))
        here.constants.ranges[t] = (sp.Integer(10) ** digits,) * 2
        left, right = (_pinned_down(side, here) for side in (f, g))
        if left and right is not None:
            with contextlib.suppress(Unsettled):
                if all(truth(path.put(hypothesis), here) for hypothesis in question.regime):
                    rows.append(
                        Row(f"1e{digits}", abs(left), right, abs(left) / right if right else math.inf)
                    )
    return rows[-MAX_ROWS:]


def _pinned_down(e: Expr, here: Expansion) -> float | None:
    low, high = enclosure(e, here.constants.ranges)
    size = max(abs(low), abs(high))
    return float((low + high) / 2) if size < LARGEST_SHOWN and high - low <= WIDEST_SHOWN * size else None
