"""Contradictions that adding up some hypotheses shows."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import lru_cache

from verify.proofs.kernel import rules
from verify.proofs.kernel.arithmetic import Summand, contradiction
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import Monomial, margin, normal
from verify.proofs.kernel.terms import FALSE, RELATIONS, Term, negation, term
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.weights import weights
from verify.proofs.tactics.proof import Proof, apply, by

STRICT: Hashable = "strict"  # The entry that counts the strict summands.
_ADDABLE = ("<=", "<", "==")


def linear(goal: Goal, among: Sequence[Term] | None = None, algebra: Algebra | None = None) -> Proof | None:
    """The claim is a hypothesis, or a weighted sum of some. `among` narrows them."""
    claim, given = goal.claim, goal.given if among is None else among
    if claim.head == "and":
        return apply(rules.split, goal, each=lambda part: linear(part, among, algebra))
    if claim in given:
        return by(rules.assumption, claim)
    if FALSE in given:
        return by(rules.cases, FALSE)
    if claim is FALSE:
        return adding_up([h for h in given if h.head in _ADDABLE], algebra or Algebra())
    if claim.head == "or":
        proofs = ((u, linear(goal.instead(u), given, algebra)) for u in claim.parts if is_plain_option(u))
        return next((or_from(option, proof) for option, proof in proofs if proof), None)
    if claim.head not in _ADDABLE:
        same = next((h for h in given if h.head == claim.head and normal(h) is normal(claim)), None)
        if same or claim.head not in RELATIONS:
            return same and by(rules.assumption, same)
    return _denying(negation(claim), [h for h in given if h.head in _ADDABLE], algebra)


def _denying(denied: Term, relations: list[Term], algebra: Algebra | None) -> Proof | None:
    proofs = []
    for case in rules.options(denied) if denied.head == "!=" else [denied]:
        proof = adding_up([case, *relations], algebra) if algebra else _plainly(_around(case, relations))
        if proof is None:
            return None
        proofs.append(proof)
    return by(rules.deny, then=[by(rules.cases, denied, then=proofs)] if denied.head == "!=" else proofs)


def _around(relation: Term, others: list[Term]) -> tuple[Term, ...]:
    """It, and those that shared monomials tie to it. A claim about indices gets only such hypotheses."""
    reached = {monomial for monomial, _ in _signed(relation)}
    if _is_about_integers(relation):
        others = list(filter(_is_about_integers, others))
    kept = {relation: None}
    while tied := [h for h in others if h not in kept and any(m in reached for m, _ in _signed(h))]:
        kept |= dict.fromkeys(tied)
        reached.update(monomial for h in tied for monomial, _ in _signed(h))
    while True:
        signs = {entry for h in kept for entry in _signed(h)}
        useless = [
            h for h in kept if not all((m, not up) in signs for m, up in _signed(h)) and h.head != "=="
        ]
        if relation in useless or not useless:
            return () if useless else tuple(kept)
        kept = {h: None for h in kept if h not in useless}


@lru_cache(maxsize=50_000)
def _signed(relation: Term) -> tuple[tuple[Monomial, bool], ...]:
    """Its monomials, and whether each can come with a plus sign."""
    entries = [(monomial, c > 0) for monomial, c in margin(relation).coefficients.items() if monomial]
    return (*entries, *((monomial, not up) for monomial, up in entries if relation.head == "=="))


@lru_cache(maxsize=50_000)
def _is_about_integers(relation: Term) -> bool:
    return all(atom.head == "whole" for monomial, _ in _signed(relation) for atom in monomial)


@lru_cache(maxsize=50_000)
def _plainly(relations: tuple[Term, ...]) -> Proof | None:
    return adding_up(relations, Algebra()) if relations else None


def is_plain_option(option: Term) -> bool:
    return option.head not in ("implies", "or")


def or_from(option: Term, proof: Proof) -> Proof:
    """A proof of an "or" from a proof of one of its options."""
    return by(rules.deny, then=[by(rules.absurd, negation(option), then=[proof])])


def adding_up(relations: Sequence[Term], algebra: Algebra) -> Proof | None:
    summands: list[tuple[int, tuple[Term, ...]]] = [(1, ())]
    vectors: list[dict[Hashable, Fraction | int]] = [{(): 1, STRICT: 1}]
    for row in map(algebra.row, relations):
        for sign in (1, -1) if row.head == "==" else (1,):
            summands.append((sign, row.factors))
            vectors.append({monomial: c if sign > 0 else -c for monomial, c in row.p.coefficients.items()})
            vectors[-1] |= {STRICT: 1} if row.head == "<" else {}
    if (found := weights(vectors, {STRICT: 1})) is None:
        return None
    return leaf([(term(weight * summands[k][0]), *summands[k][1]) for k, weight in found.items()], algebra)


def leaf(summands: Sequence[Summand], algebra: Algebra) -> Proof:
    used = (factor for _, *factors in summands for factor in factors)
    return by(contradiction, tuple(summands), algebra.order(used))
