"""The method: deny the claim, and add facts until the solver finds a contradiction."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.evaluation import Evaluation, truth
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import BINDERS, FALSE, SYMBOLS, Term, subterms
from verify.proofs.tactics.arithmetic.certifying import certified
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.atoms.exponentials import add_derived_points, look_again
from verify.proofs.tactics.atoms.problem import Meaning, Problem, is_constant
from verify.proofs.tactics.atoms.refinement import refine
from verify.proofs.tactics.proof import Later, Proof, Script, by
from verify.proofs.tactics.search import Search

COST_OF_A_ROUND = 2_000


def constants(goal: Goal, search: Search) -> Proof | None:
    """A claim about numbers alone."""
    if not (is_constant(goal.claim) and truth(goal.claim, {})):
        return None
    script = Script(goal)
    script.cite(facts.evaluation, goal.claim)
    return script.finish(linear)


def settle(
    goal: Goal, search: Search, meanings: Mapping[str, Meaning], prepare: Callable[[Problem], None]
) -> Proof | None:
    (denied,) = [goal] if goal.claim is FALSE else rules.deny(goal)
    problem = Problem(denied, goal.given, search, meanings)
    solved = len(problem.algebra.solved)
    prepare(problem)
    if len(problem.algebra.solved) > solved:
        look_again(problem)
    add_derived_points(problem)
    for _ in range(search.effort.rounds):
        formulas = list(problem.formulas)
        core, model = search.solver.check(formulas, problem.algebra, search.effort.steps, search.budget)
        if core is not None:
            proof = problem.script.then(
                Later(partial(certified, core, formulas, problem.algebra, search.solver))
            )
            return proof if goal.claim is FALSE else by(rules.deny, then=[proof])
        if model is None or not _learns_from(model, problem, goal):
            break
    return None


def _learns_from(model: dict[Term, Fraction], problem: Problem, goal: Goal) -> bool:
    """Whether a fact rules out the solver's guess."""
    search = problem.search
    search.budget.spend(COST_OF_A_ROUND)
    value = problem.algebra.values(lambda atom: model.get(atom, Fraction(0)))
    point = {atom: value(atom) for atom in problem.atoms if atom.head in SYMBOLS and not atom.parts}
    if _is_counterexample(point, goal):
        search.suspects.append(point)
        return False
    return refine(problem, value, search.effort.numerical)


def _is_counterexample(point: dict[Term, Fraction], goal: Goal) -> bool:
    """Whether the goal really fails there, so that no fact can help."""
    if any(x.head == "whole" and value.denominator > 1 for x, value in point.items()):
        return False
    if any(u.head in BINDERS for u in subterms(goal.claim, *goal.given)):
        return False
    evaluation = Evaluation(point)
    return evaluation.truth(goal.claim) is False and all(map(evaluation.truth, goal.given))
