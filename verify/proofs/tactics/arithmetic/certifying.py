"""Turn the solver's word that some formulas contradict one another into steps that the kernel can check."""

import contextlib
from collections.abc import Sequence

from verify.proofs.kernel import rules
from verify.proofs.kernel.arithmetic import in_smt_lib, solver
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import (
    FALSE,
    Refused,
    Term,
    conjuncts,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.equations import restated
from verify.proofs.tactics.arithmetic.leaves import Leaves, Uncertified
from verify.proofs.tactics.arithmetic.linear import adding_up
from verify.proofs.tactics.arithmetic.solver import Solver
from verify.proofs.tactics.budget import Budget, Exhausted
from verify.proofs.tactics.proof import Proof, Script, by

SOLVER_STEPS = 400_000
WORK_ON_A_LEAF, WORK_ON_CASES = 1_500_000, 8_000_000
MAX_SPLITS = 12
_PLAIN = ("<=", "<", "==")


def certified(core: Sequence[Term], formulas: Sequence[Term], algebra: Algebra, oracle: Solver) -> Proof:
    """`core` is among the `formulas`, of which others may help. Raises Uncertified."""
    spare = [formula for formula in formulas if formula.head in ("<=", "<")]
    try:
        return _Cases(algebra, spare, oracle, Budget(WORK_ON_CASES)).refute(core)
    except Exhausted:
        raise Uncertified from None


class _Cases:
    """Split each "or" until only relations are left."""

    def __init__(self, algebra: Algebra, spare: list[Term], oracle: Solver, budget: Budget) -> None:
        self.algebra, self.spare, self.oracle, self.budget = algebra, spare, oracle, budget
        self._done: dict[frozenset[Term], Proof] = {}

    def refute(self, formulas: Sequence[Term]) -> Proof:
        if FALSE in formulas:
            return by(rules.cases, FALSE)
        relations = [formula for formula in formulas if formula.head in _PLAIN]
        if proof := adding_up(relations, self.algebra):
            return proof
        core = self.oracle.check(formulas, self.algebra, SOLVER_STEPS, self.budget).core or formulas
        if (key := frozenset(core)) not in self._done:
            choices = [formula for formula in core if formula.head in ("or", "implies", "!=")]
            self._done[key] = self._split(choices, core) if choices else self._leaf(core)
        return self._done[key]

    def _split(self, choices: list[Term], core: Sequence[Term]) -> Proof:
        choice = min(choices, key=lambda formula: (formula.head != "implies", formula.size))
        rest = [formula for formula in core if formula is not choice]
        branches = [self.refute([*rest, *conjuncts(option)]) for option in rules.options(choice)]
        return by(rules.cases, choice, then=branches)

    def _leaf(self, core: Sequence[Term]) -> Proof:
        relations = [formula for formula in core if formula.head in _PLAIN]
        with contextlib.suppress(Uncertified, Exhausted, Refused):
            search = Leaves(self.oracle, Budget(WORK_ON_A_LEAF), self.spare)
            return search.refute(relations, self.algebra, MAX_SPLITS)
        return _by_the_solver(relations, self.algebra)


def _by_the_solver(relations: Sequence[Term], algebra: Algebra) -> Proof:
    """The solver gets the polynomials that it saw before, without the atoms that are solved for."""
    script = Script(Goal(FALSE, tuple(relations)))
    plain = tuple(restated(relation, script, algebra) for relation in relations)
    return script.then(by(solver, plain, in_smt_lib(plain)))
