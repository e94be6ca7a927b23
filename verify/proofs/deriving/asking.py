"""Read a question as a claim is read, and turn whatever stops its answer into a UsageError."""

from collections.abc import Callable, Iterable
from contextvars import Context
from dataclasses import replace
from typing import TypeAlias, TypeVar

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.claims.assumptions import Undecided, assume
from verify.claims.comparison import Comparison, Symbolic
from verify.claims.places import Malformed
from verify.errors import UsageError
from verify.execution.watchdog import Hung, within
from verify.proofs import prover
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.reading import floats, statement
from verify.proofs.reading.watching import indices_kept_bound
from verify.proofs.reading.written import stated

PATIENCE = 120  # Seconds. Budgets count steps, and this only ends a hang.

Answer = TypeVar("Answer")
Asked = TypeVar("Asked", bound=Symbolic)
Given: TypeAlias = Boolean | Iterable[Boolean]


def answered(caller: str, question: Asked, given: Given, work: Callable[[Asked], Answer]) -> Answer:
    """`work` gets the question without floats, and with the hypotheses in it."""
    hypotheses = _relations(caller, given)

    def attempt() -> Answer:
        read = _read(question, hypotheses)
        with indices_kept_bound():
            return work(read)

    try:
        # In a new context, a claim that asks does not take our own algebra for its author's.
        return Context().run(within, PATIENCE, attempt)
    except (Undecided, Unsettled, Malformed, Hung) as obstacle:
        raise UsageError(f"{caller}: {obstacle}") from None


def is_proved(comparison: Symbolic, work: int) -> bool:
    """Wherever its hypotheses hold and its sides are defined."""
    try:
        return isinstance(prover.prove(statement.read(comparison), work), prover.Proved)
    except Undecided:
        return False


def scalar(caller: str, value: object) -> Expr:
    try:
        e = sp.sympify(value, strict=True)
    except sp.SympifyError:
        e = None
    if isinstance(e, sp.MatrixExpr) and e.shape == (1, 1):
        return MatrixElement(e, 0, 0)
    if not isinstance(e, Expr) or e.is_Matrix or isinstance(e, sp.IndexedBase) or e.has(sp.nan, sp.zoo, sp.I):
        raise UsageError(f"{caller} takes a real number or a sympy expression for one, not {value!r}")
    return e


def _relations(caller: str, given: Given) -> list[Boolean]:
    relations = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for relation in relations:
        if isinstance(relation, bool):
            raise UsageError(
                f"{caller}: given= holds {relation}. For a == b write sp.Eq(a, b), and for != sp.Ne."
            )
        if not isinstance(relation, Boolean) or relation.is_Symbol:
            raise UsageError(f"{caller}: given= takes relations, such as [T >= K], not {relation!r}")
        if relation is sp.false:
            raise UsageError(f"{caller}: a relation in given= contradicts the assumptions of its symbols")
    return relations


def _read(question: Asked, hypotheses: list[Boolean]) -> Asked:
    def claim() -> list[Comparison]:
        for hypothesis in hypotheses:
            assume(hypothesis)
        return [question]

    meant = stated(claim, claim, prover.follows).hypotheses
    left, right, *exact = map(floats.exact, (question.left, question.right, *meant))
    return replace(question, left=left, right=right, hypotheses=tuple(exact))
