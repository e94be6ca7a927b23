"""What intervals show of one point: whether it meets the hypotheses, and whether the claim fails there."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from hcb.maths.arrays import Floats
from verify.claims.comparison import at_most
from verify.proofs.kernel.evaluation import PRECISIONS, Box
from verify.proofs.kernel.functions import FUNCTIONS
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.kernel.terms import SIGNATURES, Term, both, call, le, lt, subterms
from verify.proofs.reading.expressions import assumed
from verify.proofs.reading.statement import Statement
from verify.proofs.refuting.equations import Enclosed, Solver
from verify.proofs.refuting.estimates import name_of
from verify.proofs.refuting.exact import Exact, Point
from verify.proofs.refuting.regions import Region, Space

Source = Callable[[Term], Fraction]  # It gives the value of a variable or a term, or raises KeyError.

_USUAL = tuple(inspect.signature(at_most).parameters[name].default for name in ("atol", "rtol"))
# What sympy may assume of a symbol, beside its sign and parity, which the kernel has formulas for.
_KINDS = ("integer", "rational", "algebraic", "prime", "composite")
_TERM_WORK = 20_000  # What one exact operation costs, in elements of arrays.


@dataclass(frozen=True)
class Inside:
    """A point that meets the hypotheses. An irrational value is given by a tiny interval around it."""

    box: Box
    holds: bool | None  # Whether the claim does. None if the sides are too close to tell.

    @property
    def point(self) -> Point:
        return {x: v if isinstance(v, Fraction) else snapped(float(v[0])) for x, v in self.box.items()}


class _LazyBox(dict[Term, Enclosed]):
    def __init__(self, source: Source) -> None:
        self.source = source

    def __missing__(self, entry: Term) -> Enclosed:
        self[entry] = self.source(entry)
        return self[entry]


class Examiner:
    def __init__(self, statement: Statement, space: Space) -> None:
        self.statement, self.space, self.work = statement, space, 0
        comparison = statement.comparison
        written = sp.Tuple(comparison.left, comparison.right, *comparison.hypotheses)
        known = (FUNCTIONS.keys() | SIGNATURES.keys()) - {"zeta"}
        heads = {u.head for u in subterms(statement.claim, *statement.hypotheses)} - known
        functions = written.atoms(sp.Function) - written.atoms(AppliedUndef)
        self.functions = {name: f.func for f in functions if (name := type(f).__name__) in heads}
        has_gamma = written.has(sp.gamma, sp.factorial, sp.binomial, sp.beta, sp.loggamma, sp.zeta)
        self.precisions = PRECISIONS[:-1] if has_gamma or self.functions else PRECISIONS  # Those are slow.
        self.floats = {
            x: (Fraction(str(number.low)), Fraction(str(number.high)))
            for x, number in statement.inexact.items()
        }
        # Exact sides need no tolerance, unless the claim asks for one.
        has_floats = comparison.left.has(sp.Float) or comparison.right.has(sp.Float)
        self.is_tolerant = has_floats or (comparison.atol, comparison.rtol) not in (_USUAL, (0, 0))
        self.claim = self._with_tolerance(statement.claim) if self.is_tolerant else statement.claim

    def examine(self, source: Source, claim: Term | None = None) -> Inside | None:
        """None unless both sides are defined and the hypotheses hold, once their equations are solved."""
        for solver in self._solved(source):
            if inside := self._examine(solver, claim or self.claim):
                return inside
        return None

    def evaluation(self, inside: Inside, bits: int) -> Exact:
        return Exact({**inside.box, **self.floats}, self.functions, bits)

    def _solved(self, source: Source) -> Iterator[Solver]:
        """First by the symbols that the plan moves. Failing that, by any that are real."""
        stages = [stage for stage in self.space.stages if stage.equations]
        formulas = [[equation.formula for equation in stage.equations] for stage in stages]
        planned = [(own, stage.names) for own, stage in zip(formulas, stages, strict=True)]
        reals = {name for name, x in self.space.unknowns.items() if not x.is_whole} - self.space.settled
        for steps in (planned, [(list(chain(*formulas)), reals)])[: 1 + bool(stages)]:
            solver = Solver(_LazyBox(source), self.functions)
            solver.box.update(self.floats)
            try:
                for equations, names in steps:
                    solver.solve(equations, names)
            except Undefined:
                continue
            finally:
                self.work += _TERM_WORK // 2 * solver.operations
            yield solver

    def _examine(self, solver: Solver, claim: Term) -> Inside | None:
        found, given = None, both(*self.statement.ranges, *self.statement.hypotheses)
        for bits in self.precisions:
            evaluation = Exact(solver.box, self.functions, bits)
            meets = _meets(given, evaluation, solver.bracketed)
            holds = evaluation.truth(claim) if meets else None
            self.work += _TERM_WORK * len(evaluation.known) * (1 + bits // 500)
            if meets and all(side in evaluation.known for side in claim.parts):
                box = {x: solver.box[x] for x in evaluation.read if x not in self.floats}
                found = Inside(box, holds) if all(self._is_allowed(x, evaluation) for x in box) else None
                if found is None or holds is not None:
                    break
            # More digits cost more than they are likely to show, once there are many terms.
            if meets is False or len(evaluation.known) * bits > 300_000 or evaluation.terms_left < 0:
                break
        return found

    def _is_allowed(self, x: Term, evaluation: Exact) -> bool:
        """Whether its value has every property that sympy assumes of the symbol."""
        if name_of(x) not in self.statement.symbols or (written := self.statement.written(x)).is_Matrix:
            return True
        kinds = {kind: getattr(written, f"is_{kind}") for kind in _KINDS}
        kinds["integer"] = x.head == "whole" or kinds["integer"]
        wanted = {kind: answer for kind, answer in kinds.items() if answer is not None}
        if not evaluation.truth(assumed(x, written)):
            return False
        if not isinstance(value := evaluation(x), Fraction):
            return not wanted
        return all(getattr(sp.Rational(value), f"is_{kind}") == answer for kind, answer in wanted.items())

    def _with_tolerance(self, claim: Term) -> Term:
        left, right = claim.parts
        comparison = self.statement.comparison
        atol, rtol = (Fraction(repr(float(tolerance))) for tolerance in (comparison.atol, comparison.rtol))
        slack = atol + rtol * call("max", call("abs", left), call("abs", right))
        excess = call("abs", left - right) if claim.head == "==" else left - right
        return le(excess, slack) if atol or rtol or claim.head != "<" else lt(left, right)


def _meets(formula: Term, evaluation: Exact, bracketed: set[Term]) -> bool | None:
    """The range of a sequence is left out, and tested on the terms that are read."""
    if formula.head == "every":
        return True
    if formula.head not in ("and", "all"):
        holds = evaluation.truth(formula)
        return formula in bracketed or holds
    answer: bool | None = True
    try:
        for part in formula.parts if formula.head == "and" else _distinct_instances(formula, evaluation):
            if (holds := _meets(part, evaluation, bracketed)) is False:
                return False
            answer = answer and holds
    except Undefined:
        return None
    return answer


def _distinct_instances(binder: Term, evaluation: Exact) -> Iterable[Term]:
    if binder.parts[-1].loose:
        return evaluation.instances(binder)
    first, last = evaluation.limits(binder)
    return [binder.parts[-1]] * (first <= last)


def source_in(region: Region, column: Floats, convert: Callable[[float], Fraction]) -> Source:
    """A point of a region, as fractions."""

    def value(entry: Term) -> Fraction:
        if entry in region.layout.fixed:
            return Fraction(region.layout.fixed[entry])
        indices = (np.full((1, 1), float(min(max(index.value or 0, -1e300), 1e300))) for index in entry.parts)
        number = float(column[region.layout.blocks[name_of(entry)].rows(*indices)[0, 0]])
        if not np.isfinite(number):
            raise KeyError(entry)
        return decimal(number) if entry.head == "whole" else convert(number)

    return value


def decimal(value: float) -> Fraction:
    return Fraction(repr(value))


@lru_cache(maxsize=50_000)
def snapped(value: float) -> Fraction:
    """The short decimal or fraction that it is but for rounding, if there is one."""
    near = Fraction(f"{value:.8g}"), Fraction(value).limit_denominator(1000)
    return next((short for short in near if abs(short - value) <= 3e-13 * abs(value)), decimal(value))
