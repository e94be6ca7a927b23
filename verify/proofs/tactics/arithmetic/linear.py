"""Contradictions that adding up some hypotheses shows."""

from collections.abc import Hashable, Sequence
from fractions import Fraction

from verify.proofs.kernel import rules
from verify.proofs.kernel.arithmetic import Summand, contradiction
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.terms import FALSE, RELATIONS, Term, negation, term
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.weights import weights
from verify.proofs.tactics.proof import Proof, apply, by

STRICT = "strict"  # The entry that counts the strict summands.


def linear(goal: Goal, among: Sequence[Term] | None = None, algebra: Algebra | None = None) -> "Proof | None":
    """The claim is a hypothesis, or a weighted sum of some. `among` narrows them."""
    given = goal.given if among is None else among
    if goal.claim.head == "and":
        return apply(rules.split, goal, each=lambda part: linear(part, among, algebra))
    if goal.claim in given:
        return by(rules.assumption, goal.claim)
    if FALSE in given:
        return by(rules.cases, FALSE)
    if goal.claim.head == "or" and goal.claim.parts:
        return _one_option(goal, given, algebra)
    relations = [hypothesis for hypothesis in given if hypothesis.head in ("<=", "<", "==")]
    if goal.claim is FALSE:
        return adding_up(relations, algebra or Algebra())
    if goal.claim.head not in RELATIONS or goal.claim.head == "!=":
        if same := [h for h in given if h.head == goal.claim.head and normal(h) is normal(goal.claim)]:
            return by(rules.assumption, same[0])
    if goal.claim.head not in RELATIONS:
        return None
    denied = negation(goal.claim)
    if denied.head != "!=":
        proof = adding_up([denied, *relations], algebra or Algebra())
        return proof and by(rules.deny, then=[proof])
    below, above = (adding_up([side, *relations], algebra or Algebra()) for side in rules.options(denied))
    return below and above and by(rules.deny, then=[by(rules.cases, denied, then=[below, above])])


def _one_option(goal: Goal, given: Sequence[Term], algebra: Algebra | None) -> "Proof | None":
    for option in goal.claim.parts:
        if is_plain_option(option) and (proof := linear(goal.instead(option), given, algebra)):
            return or_from(option, proof)
    return None


def is_plain_option(option: Term) -> bool:
    return option.head not in ("implies", "or")


def or_from(option: Term, proof: Proof) -> Proof:
    """A proof of an "or" from a proof of one of its options."""
    return by(rules.deny, then=[by(rules.absurd, negation(option), then=[proof])])


def adding_up(relations: Sequence[Term], algebra: Algebra) -> "Proof | None":
    summands: list[tuple[int, tuple[Term, ...]]] = [(1, ())]
    vectors: list[dict[Hashable, Fraction | int]] = [{(): 1, STRICT: 1}]
    for row in map(algebra.row, relations):
        for sign in (1, -1) if row.head == "==" else (1,):
            summands.append((sign, row.factors))
            vectors.append({monomial: sign * c for monomial, c in row.p.coefficients.items()})
            vectors[-1] |= {STRICT: 1} if row.head == "<" else {}
    if (found := weights(vectors, {STRICT: 1})) is None:
        return None
    return leaf([(term(weight * summands[k][0]), *summands[k][1]) for k, weight in found.items()], algebra)


def leaf(summands: Sequence[Summand], algebra: Algebra) -> Proof:
    used = (factor for _, *factors in summands for factor in factors)
    return by(contradiction, tuple(summands), algebra.order(used))
