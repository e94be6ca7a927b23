"""Check steps with the kernel. z3 is imported only if the kernel leaves a script to it."""

from collections.abc import Sequence
from typing import Literal

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.rules import Step, check
from verify.proofs.kernel.terms import Refused

CheckedBy = Literal["kernel", "kernel and z3"]
SOLVER_STEPS, HANG_SECONDS = 20_000_000, 20  # For one leaf.


def checked(goals: Sequence[Goal], steps: Sequence[Step]) -> CheckedBy:
    """Raises Refused unless the steps prove the goals."""
    scripts = check(goals, steps)
    if not all(map(_is_unsatisfiable, dict.fromkeys(scripts))):
        raise Refused("z3 does not confirm a leaf that is left to it")
    return "kernel and z3" if scripts else "kernel"


def _is_unsatisfiable(script: str) -> bool:
    import z3

    for steps, reorder in ((SOLVER_STEPS // 50, False), (SOLVER_STEPS, True), (SOLVER_STEPS, False)):
        solver = z3.Tactic("qfnra-nlsat", z3.Context()).solver()
        solver.set(rlimit=steps, reorder=reorder, timeout=1000 * HANG_SECONDS)
        solver.from_string(script)
        if (answer := solver.check()) != z3.unknown:
            return bool(answer == z3.unsat)
    return False
