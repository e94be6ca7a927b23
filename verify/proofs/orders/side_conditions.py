"""The small questions that the rules put to the prover. The kernel checks each answer."""

from collections.abc import Sequence
from functools import lru_cache, partial

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from verify.claims.assumptions import Undecided
from verify.proofs import prover
from verify.proofs.kernel.functions import defined
from verify.proofs.kernel.terms import Refused, Term, conjuncts
from verify.proofs.reading.statement import implication

# Left to itself, sympy would turn a relation that it believes into True.
le, lt, eq, ne = (partial(kind, evaluate=False) for kind in (sp.Le, sp.Lt, sp.Eq, sp.Ne))


def follows(relation: Boolean, hypotheses: Sequence[Boolean]) -> bool:
    """Whether the relation is easily seen to be defined and true wherever the hypotheses hold."""
    return _is_shown(relation, tuple(hypotheses), must_hold=True)


def is_defined(e: Expr, hypotheses: Sequence[Boolean]) -> bool:
    """Whether it is easily seen to be a real number wherever the hypotheses hold."""
    return _is_shown(le(0, e), tuple(hypotheses), must_hold=False)


@lru_cache(maxsize=4096)
def _is_shown(relation: Boolean, hypotheses: tuple[Boolean, ...], must_hold: bool) -> bool:
    try:
        goal = implication(hypotheses, (), relation)
        needed = [*conjuncts(defined(goal.claim)), *([goal.claim] if must_hold else [])]
    except (Undecided, Refused):
        return False
    for claim in needed:
        stronger = [Term("<", claim.parts), Term("<", claim.parts[::-1])] if claim.head == "!=" else []
        if not any(prover.follows(goal.instead(option)) for option in (claim, *stronger)):
            return False
        goal = goal.assuming(claim)
    return True
