"""The one question that the rules put to the prover."""

from collections.abc import Sequence
from functools import lru_cache, partial

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.proving import algebra

# Left to itself, sympy would turn a relation that it believes into True.
le, lt, eq, ne = (partial(kind, evaluate=False) for kind in (sp.Le, sp.Lt, sp.Eq, sp.Ne))


def follows(relation: Boolean, hypotheses: Sequence[Boolean]) -> bool:
    """Whether the relation is easily seen to be defined and true wherever the hypotheses hold."""
    return _follows(relation, tuple(hypotheses))


@lru_cache(maxsize=4096)
def _follows(relation: Boolean, hypotheses: tuple[Boolean, ...]) -> bool:
    return relation in hypotheses or algebra.follows(relation, hypotheses)
