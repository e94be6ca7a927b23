"""The methods of proof, in the order in which they are tried."""

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import margin
from verify.proofs.kernel.terms import subterms
from verify.proofs.tactics import calculus, induction, reshaping
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.atoms import meanings as of_functions
from verify.proofs.tactics.atoms.problem import Problem
from verify.proofs.tactics.atoms.settling import constants, settle
from verify.proofs.tactics.congruence import outside_in
from verify.proofs.tactics.matrices.reducing import matrices, matrix_condition
from verify.proofs.tactics.proof import Proof
from verify.proofs.tactics.relevance import has_sequences, has_totals, plain, relevant
from verify.proofs.tactics.search import Method, Methods, Search
from verify.proofs.tactics.sums import bounding, closed_forms, swapping, term_by_term, writing_out
from verify.proofs.tactics.sums import meanings as of_totals
from verify.proofs.tactics.sums.instances import Instances
from verify.proofs.tactics.sums.summing_up import sum_up

MEANINGS = of_functions.MEANINGS | of_totals.MEANINGS
ROUNDS_OF_INSTANCES, ROUNDS_OF_SUMS = 4, 5
WORK_ON_SUMS, WORK_ON_A_FIRST_LOOK = 1_500_000, 800_000


def adding_up(goal: Goal, search: Search) -> Proof | None:
    return linear(goal)


def arithmetic(goal: Goal, search: Search) -> Proof | None:
    """First without the hypotheses that have other functions than the claim, which cost the solver most."""
    whole, narrowed = relevant(goal), plain(goal)
    is_worth_trying = narrowed != whole and not has_sequences(goal.claim) and not search.looks_false(narrowed)
    first = settle(narrowed, search, MEANINGS, _with_instances) if is_worth_trying else None
    return first or settle(whole, search, MEANINGS, _with_instances)


def arithmetic_with_sums(goal: Goal, search: Search) -> Proof | None:
    if not any(u.head in ("sum", "all") for u in subterms(goal.claim, *goal.given)):
        return None
    effort = search.effort._replace(rounds=search.effort.rounds + ROUNDS_OF_SUMS)
    with search.budget.at_most(WORK_ON_SUMS), search.allowing(search.depth, effort):
        return settle(relevant(goal), search, MEANINGS, _with_sums)
    return None


def without_totals(method: Method) -> Method:
    """On a claim about sums it waits for its turn among the methods that nest."""
    return lambda goal, search: None if has_totals(goal.claim) else method(goal, search)


def exponentiating_at_once(goal: Goal, search: Search) -> Proof | None:
    """If each sum stands under a function, no other method can reach it."""
    has_bare_sums = (
        any(atom.head == "sum" for atom in margin(goal.claim).atoms()) if goal.claim.parts else True
    )
    return None if has_bare_sums else reshaping.exponentiating(goal, search)


def briefly(method: Method) -> Method:
    """In the first pass it gives way soon. Later it may take longer."""

    def limited(goal: Goal, search: Search) -> Proof | None:
        with search.budget.at_most(WORK_ON_A_FIRST_LOOK * max(1, search.depth) ** 2):
            return method(goal, search)
        return None

    return limited


def _with_instances(problem: Problem) -> None:
    of_totals.add_sums_of_squares(problem)
    Instances(problem).grow(ROUNDS_OF_INSTANCES)


def _with_sums(problem: Problem) -> None:
    instances = Instances(problem)
    instances.grow(ROUNDS_OF_INSTANCES)
    sum_up(problem)
    instances.grow(1)


METHODS = Methods(
    conditions=[constants, matrix_condition, arithmetic],
    cheap=[adding_up, briefly(outside_in)],
    direct=[
        constants,
        matrices,
        arithmetic,
        writing_out.writing_out,
        arithmetic_with_sums,
        writing_out.empty_or_not,
        closed_forms.past_a_kink,
        closed_forms.closed_form,
        term_by_term.factor_by_factor,
        without_totals(reshaping.squaring),
        without_totals(reshaping.splitting_logarithms),
        reshaping.sign_of_a_base,
        exponentiating_at_once,
        reshaping.alternatives,
        reshaping.kinks,
    ],
    nesting=[
        term_by_term.term_by_term,
        induction.on_a_range,
        bounding.bounding,
        induction.from_any_stage,
        closed_forms.comparison_with_an_integral,
        swapping.swapping,
        term_by_term.tightening,
        reshaping.squaring,
        reshaping.exponentiating,
        reshaping.linearising_a_logarithm,
        reshaping.splitting_logarithms,
        reshaping.taking_logarithms,
        calculus.monotone,
        calculus.between_ends,
        induction.on_an_exponent,
        reshaping.first_value_apart,
        reshaping.both_ways,
    ],
)
