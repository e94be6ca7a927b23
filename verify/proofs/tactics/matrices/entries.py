"""From products of matrices to sums of their entries, and from columns to sequences."""

from collections.abc import Callable

from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.matrices import entry
from verify.proofs.kernel.terms import (
    ONE,
    ZERO,
    Term,
    both,
    function_of,
    implies,
    over,
    real,
    rewritten,
    subterms,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.matrices.knowledge import has_matrices
from verify.proofs.tactics.proof import Proof, Script
from verify.proofs.tactics.search import Search

MAX_FACTORS = 4  # Of a product that is written as sums.


def about_sequences(goal: Goal, search: Search) -> "Proof | None":
    """If the claim has only entries of columns, as a lemma about sequences, which may have any length."""
    matrices = [u for u in subterms(goal.claim, *goal.given) if u.head == "matrix"]
    names = {m: f"{m.label}#entries" for m in matrices if m.shape[1] is ONE and not m.loose}

    def as_a_term(u: Term, _: int) -> Term | None:
        is_an_entry = u.head == "entry" and u.parts[0] in names and u.parts[2] is ZERO
        return real(names[u.parts[0]], u.parts[1]) if is_an_entry else None

    claim, *given = (rewritten(formula, as_a_term) for formula in (goal.claim, *goal.given))
    if has_matrices(claim):
        return search.prove(goal)
    lemma = implies(both(*(formula for formula in given if not has_matrices(formula))), claim)
    if (proof := search.prove(Goal(lemma))) is None:
        return None
    script, k = Script(goal), real("k#entries")
    values = [(real(name, 0), function_of(k, entry(m, k, 0))) for m, name in names.items()]
    script.conclude(script.lemma(lemma, proof, values), linear)
    return script.finish(linear)


def as_sums(number: Term, first: int) -> Term:
    """Their indices start at `first`, though entries count from 0."""
    m, *place = number.parts
    word = m.parts if m.head == "@" else (m,)
    if len(word) > MAX_FACTORS or m.head == "identity":
        return number

    def one(letter: Term, row: Term, column: Term) -> Term:
        return (
            entry(letter.parts[0], column, row) if letter.head == "transpose" else entry(letter, row, column)
        )

    def summed(size: Term, body: Callable[[Term], Term]) -> Term:
        return over("sum", first, size - 1 + first, lambda k: body(k - first))

    def along(letters: tuple[Term, ...], row: Term, column: Term) -> Term:
        if len(letters) == 1:
            return one(letters[0], row, column)
        return summed(letters[0].shape[1], lambda k: one(letters[0], row, k) * along(letters[1:], k, column))

    if place or m.shape[0] is ONE:
        return along(word, *(place or (ZERO, ZERO)))
    return summed(m.shape[0], lambda k: along(word, k, k))
