"""The calls to z3. It is limited by its own count of steps."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import z3

from verify.proofs.tactics.budget import Budget

COST_OF_A_CALL, COST_OF_A_FORMULA, STEPS_IN_A_UNIT = 3_000, 50, 2
HANG_SECONDS = 6  # z3 does not count its work on large algebraic numbers, which on rare occasions has no end.
FEW_VARIABLES = 7


class Session:
    def __init__(self) -> None:
        self._context = z3.Context()  # One that earlier claims had used would order its terms differently.
        self._counted = 0
        self.timed_out = False

    def solve(
        self, variables: Sequence[str], formulas: Sequence[str], steps: int, budget: Budget
    ) -> tuple[list[int] | None, list[Fraction] | None]:
        """The places of some formulas that contradict one another, or else values that meet them all."""
        lines = [f"(declare-const {name} Real)" for name in variables]
        lines += [f"(declare-const f{k} Bool)(assert (=> f{k} {text}))" for k, text in enumerate(formulas)]
        for solver in self._portfolio(steps, len(variables)):
            solver.from_string("".join(lines))
            answer = self._run(solver, len(formulas), steps, budget)
            if answer == z3.unsat:
                return sorted(int(str(name)[1:]) for name in solver.unsat_core()), None
            if answer == z3.sat:
                model = solver.model()
                return None, [self._value(model, name) for name in variables]
        return None, None

    def _portfolio(self, steps: int, variables: int) -> Iterator[z3.Solver]:
        """nlsat decides few variables well. With many, most work is linear, and a simplex does better."""
        if variables > FEW_VARIABLES:
            solver = z3.SimpleSolver(self._context)
            solver.set(rlimit=steps)
            yield solver
        for reorder in (False, True):
            solver = z3.Tactic("qfnra-nlsat", self._context).solver()
            solver.set(rlimit=steps, max_conflicts=steps // 800, reorder=reorder, unsat_core=True)
            yield solver

    def _run(self, solver: z3.Solver, count: int, steps: int, budget: Budget) -> z3.CheckSatResult:
        budget.spend(COST_OF_A_CALL + COST_OF_A_FORMULA * count)
        solver.set(timeout=1000 * HANG_SECONDS)
        answer = solver.check(*(z3.Bool(f"f{place}", self._context) for place in range(count)))
        before, self._counted = self._counted, solver.statistics().get_key_value("rlimit count")
        budget.left -= (self._counted - before) // STEPS_IN_A_UNIT
        if answer == z3.unknown and solver.reason_unknown() == "timeout" and self._counted - before < steps:
            self.timed_out = True
            budget.left -= HANG_SECONDS * 500_000
        return answer

    def _value(self, model: z3.ModelRef, name: str) -> Fraction:
        value = model.eval(z3.Real(name, self._context), model_completion=True)
        return Fraction((value.approx(30) if z3.is_algebraic_value(value) else value).as_fraction())
