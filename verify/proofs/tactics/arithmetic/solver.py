"""Ask z3 whether some formulas can all hold. It is limited by its own count of steps."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import z3

from verify.proofs.kernel.arithmetic import smt_polynomial
from verify.proofs.kernel.terms import RELATIONS, Term, negation
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.budget import Budget

COST_OF_A_CALL, STEPS_IN_A_UNIT = 3_000, 2
HANG_SECONDS = 6  # z3 does not count its work on large algebraic numbers, which on rare occasions has no end.
_SPELLINGS = {"==": "=", "!=": "distinct"}


class Answer(NamedTuple):
    """Neither, if the steps ran out."""

    core: list[Term] | None = None  # Some of the formulas, which contradict one another.
    model: dict[Term, Fraction] | None = None  # Values of the atoms that meet them all, to 30 digits.


class Solver:
    def __init__(self) -> None:
        self._context = z3.Context()  # One that earlier claims had used would order its terms differently.
        self._counted = 0
        self.timed_out = False

    def check(self, formulas: Sequence[Term], algebra: Algebra, steps: int, budget: Budget) -> Answer:
        relations = [relation for formula in formulas for relation in relations_in(formula)]
        atoms = {atom for relation in relations for atom in algebra.row(relation).p.atoms()}
        # Taking the constants first, and the symbols before the functions of them, is usually best.
        ordered = sorted(
            atoms, key=lambda atom: (atom.head in ("real", "whole") or atom.size > 3, atom.size, atom.digest)
        )
        names = {atom: f"x{place}" for place, atom in enumerate(ordered)}
        lines = [f"(declare-const {name} Real)" for name in names.values()]
        for place, formula in enumerate(formulas):
            lines.append(
                f"(declare-const f{place} Bool)(assert (=> f{place} {_text(formula, algebra, names)}))"
            )
        for solver in _portfolio(self._context, steps, many_variables=len(names) > 7):
            solver.from_string("".join(lines))
            answer = self._run(solver, len(formulas), steps, budget)
            if answer == z3.unsat:
                return Answer(
                    core=[formulas[k] for k in sorted(int(str(f)[1:]) for f in solver.unsat_core())]
                )
            if answer == z3.sat:
                return Answer(model=self._values(solver.model(), names))
        return Answer()

    def _run(self, solver: z3.Solver, count: int, steps: int, budget: Budget) -> z3.CheckSatResult:
        budget.spend(COST_OF_A_CALL + 50 * count)
        solver.set(timeout=1000 * HANG_SECONDS)
        answer = solver.check(*(z3.Bool(f"f{place}", self._context) for place in range(count)))
        before, self._counted = self._counted, solver.statistics().get_key_value("rlimit count")
        budget.left -= (self._counted - before) // STEPS_IN_A_UNIT
        if answer == z3.unknown and solver.reason_unknown() == "timeout" and self._counted - before < steps:
            self.timed_out = True
            budget.left -= HANG_SECONDS * 500_000
        return answer

    def _values(self, model: z3.ModelRef, names: dict[Term, str]) -> dict[Term, Fraction]:
        values = {}
        for atom, name in names.items():
            value = model.eval(z3.Real(name, self._context), model_completion=True)
            values[atom] = (value.approx(30) if z3.is_algebraic_value(value) else value).as_fraction()
        return values


def _portfolio(context: z3.Context, steps: int, many_variables: bool) -> Iterator[z3.Solver]:
    """nlsat decides few variables well. With many the work is mostly linear, and a simplex does better."""
    if many_variables:
        solver = z3.SimpleSolver(context)
        solver.set(rlimit=steps)
        yield solver
    for reorder in (False, True):
        solver = z3.Tactic("qfnra-nlsat", context).solver()
        solver.set(rlimit=steps, max_conflicts=steps // 800, reorder=reorder, unsat_core=True)
        yield solver


def relations_in(formula: Term) -> list[Term]:
    """Those that are not under a quantifier."""
    if formula.head in RELATIONS:
        return [formula]
    parts = formula.parts if formula.head in ("and", "or", "implies") else ()
    return [relation for part in parts for relation in relations_in(part)]


def _text(formula: Term, algebra: Algebra, names: dict[Term, str]) -> str:
    if formula.head in RELATIONS:
        relation = _SPELLINGS.get(formula.head, formula.head)
        return f"({relation} 0 {smt_polynomial(algebra.row(formula).p, names)})"
    if formula.head == "implies":
        premise, conclusion = formula.parts
        return f"(or {_text(negation(premise), algebra, names)} {_text(conclusion, algebra, names)})"
    if formula.head in ("and", "or"):
        unit = "true" if formula.head == "and" else "false"
        return f"({formula.head} {unit} {' '.join(_text(part, algebra, names) for part in formula.parts)})"
    return "true"  # A quantifier is left out.
