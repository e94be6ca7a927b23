"""Decide |f| <= C g: prove it by a certificate, or refute it by a path along which |f| / g grows.

Both rest on a rule for each function in f and g. sympy's `limit` and `Order` are not used, since they accept
false claims, and every budget counts steps, so the verdict is the same on any machine.
"""

import contextlib
import math
from dataclasses import replace
from itertools import islice
from typing import Any

import sympy as sp

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Numeric
from verify.proofs.orders import certificate, paths, premise
from verify.proofs.orders.constants import POSITIVE, Undefined, Unknown, enclosure
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.paths import Path, t
from verify.proofs.orders.premise import RUNS as RUNS
from verify.proofs.orders.question import ANY_POWER, Question
from verify.proofs.orders.series import written
from verify.proofs.orders.special import truth
from verify.proofs.orders.statement import BigO
from verify.proving import floats
from verify.proving.proof import Proof

REGIME = "It would hold where"
_NAMED = {t: sp.Symbol("t", positive=True)}


def decide(claim: BigO) -> Proof | Numeric:
    """A proof, or the failure along a path. Raises Undecided otherwise."""
    question, runs = Question.of(claim, premise.own_hypotheses(claim)), premise.confirmed_runs(claim)
    measured = claim.runs is not None or claim.because is not None
    reasons = premise.proved_reasons(claim, decide) if measured else {}
    try:
        steps, obstacle = (_steps_with_logs if claim.hides_logs else certificate.steps)(question), ""
    except Undefined as undefined:
        raise Undecided(question.shown(f"The claim says nothing at large values: {undefined}.")) from None
    except Unknown as unknown:
        steps, obstacle = [], question.shown(str(unknown))

    # A proof needs a path too, to show that it is about something, and that path must bear it out.
    met = False
    for path in islice(paths.inside(question), 0 if certificate.is_empty(question) else 1 if steps else None):
        met = True
        if paths.fails(question.with_logs(ANY_POWER) if claim.hides_logs else question, path) and not (
            measured and path.along.signs(path.put(question.f)) != POSITIVE
        ):
            if steps:
                raise RuntimeError("big_o found both a proof and a path that refutes it, which is a bug")
            return _failure(claim, question, path, {**runs, **reasons})
    advice = f" {floats.advice(question.floats)}" if question.floats else ""
    if not met:
        raise Undecided(
            "No large point was found that meets the hypotheses, with both sides real. "
            f"The symbols that are not listed as growing stay fixed.{advice}"
        )
    if not steps:
        raise Undecided(f"No path was found along which the ratio grows, and no proof: {obstacle}.{advice}")
    if measured:
        raise Undecided("This family of instances does not outgrow the stated order, which proves nothing.")
    return Proof("orders", tuple(steps), _dependence(question))


def _steps_with_logs(question: Question) -> list[str]:
    powers = sp.Tuple(question.f, question.g).atoms(sp.Pow)
    ample = 20 + sum(abs(p.exp) for p in powers if p.base.has(sp.log) and not p.exp.has(*question.variables))
    power, steps = ample, certificate.steps(question.with_logs(ample))
    for fewer in range(5):
        with contextlib.suppress(Unknown):
            power, steps = fewer, certificate.steps(question.with_logs(fewer))
            break
    return [
        f"Multiply the right side by `{sp.log(sp.Mul(*question.variables))}` to the power {power}.",
        *steps,
    ]


def _dependence(question: Question) -> tuple[str, ...]:
    whole = sp.Tuple(question.f, question.g, *question.regime)
    symbols = {symbol for symbol in whole.free_symbols if isinstance(symbol, sp.Symbol)}
    return tuple(sorted(symbol.name for symbol in symbols - {*question.variables, *question.floats}))


def _failure(claim: BigO, question: Question, path: Path, premises: dict[str, Any]) -> Numeric:
    def text(e: Any) -> str:
        return question.shown(str(e.xreplace(_NAMED)))

    sides = [path.put(question.f), path.put(question.g)]
    sizes = [path.along.of(side).size for side in sides]
    orders = [sp.S.Zero if size is None else written(size, t) for size in sizes]
    details: dict[str, Any] = {
        "f": str(claim.left),
        "g": str(claim.right),
        "Path": ", ".join(f"{x.name} = {text(way)}" for x, way in {**path.ways, **path.values}.items()),
        "Along it": f"As the whole number `t` grows, `|f|` has the order `{text(orders[0])}`, and "
        + (f"`g` is `O({text(orders[1])})`." if 1 in path.along.signs(sides[1]) else "`g` is not positive."),
    }
    if rows := _rows(question, path, sides):
        details["As t grows"] = dict(zip(("t", "|f|", "g", "|f| / g"), zip(*rows, strict=True), strict=True))
    elif rows := _rows(question, path, orders):
        details["The sides shown"] = (
            f"They are those two orders at `t = 10^{rows[-1][0][2:]}`, without constants."
        )
    if len(question.variables) > 1 and not premises:
        for also in certificate.narrowed(
            question.with_logs(20) if claim.hides_logs else question, claim.hides_logs
        ):
            if any(paths.inside(replace(question, regime=(*question.regime, *also)), 40)):
                details[REGIME] = str(sp.And(*also))
                break
    given = claim.details() if callable(claim.details) else claim.details
    left, right = (rows or [("", math.inf, 0.0)])[-1][1:3]
    return Numeric("O", left, right, details={**details, **premises, **(given or {})})


def _rows(question: Question, path: Path, sides: list[Any]) -> list[tuple[Any, ...]]:
    """The two sides at some values of t, where the regime holds and interval arithmetic pins them down."""
    rows, constants = [], path.along.constants
    for power in (1, 2, 4, 8, 16, 32, 64):
        at = {t: (sp.Integer(10) ** power,) * 2, **constants.ranges}
        boxes = [enclosure(side, at) for side in sides]
        if all(abs(box).b < 1e300 and box.delta <= 1e-9 * abs(box).b for box in boxes):
            left, right = abs(float(boxes[0].mid)), float(boxes[1].mid)
            with contextlib.suppress(Unknown):
                here = Expansion(sp.Dummy(), question.constants(assuming=False))
                here.constants.ranges.update(at)
                if left and all(truth(path.put(hypothesis), here) for hypothesis in question.regime):
                    rows.append((f"1e{power}", left, right, left / right if right else math.inf))
    return rows[-6:]
