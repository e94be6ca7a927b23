"""Property-based checks of bandit and RL theory, and of the learners that rest on it.

The names in `__all__` are public. Each is imported at its first use, so that `hcb --help` answers at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify import strategies as strategies
    from verify.audits.audit import Audit as Audit
    from verify.audits.replay import replay as replay
    from verify.audits.runner import audit as audit
    from verify.audits.selection import find_claims as find_claims
    from verify.claims.assumptions import assume as assume
    from verify.claims.assumptions import inconclusive as inconclusive
    from verify.claims.chains import chain as chain
    from verify.claims.claim import Budget as Budget
    from verify.claims.claim import Claim as Claim
    from verify.claims.claim import Paper as Paper
    from verify.claims.comparison import Comparison as Comparison
    from verify.claims.comparison import at_least as at_least
    from verify.claims.comparison import at_most as at_most
    from verify.claims.comparison import equal as equal
    from verify.claims.comparison import greater_than as greater_than
    from verify.claims.comparison import less_than as less_than
    from verify.claims.indexed import for_all as for_all
    from verify.claims.indexed import max_over as max_over
    from verify.claims.indexed import min_over as min_over
    from verify.claims.plot import Plot as Plot
    from verify.claims.results import Result as Result
    from verify.conformance.check import check as check
    from verify.errors import UsageError as UsageError
    from verify.kinds.always import always as always
    from verify.kinds.expectation import in_expectation as in_expectation
    from verify.kinds.growth import growth as growth
    from verify.kinds.probability import with_probability as with_probability
    from verify.kinds.symbolic import symbolic as symbolic
    from verify.kinds.worst_case import worst_case_growth as worst_case_growth
    from verify.proofs.deriving.minima import minimise as minimise
    from verify.proofs.deriving.multiples import best_constant as best_constant
    from verify.proofs.deriving.rates import order_of as order_of
    from verify.proofs.orders.statement import big_o as big_o
    from verify.proofs.orders.statement import big_o_tilde as big_o_tilde
    from verify.runs.comparison import compare as compare
    from verify.runs.experiment import run as run
    from verify.runs.result import Runs as Runs
    from verify.statistics.minimax import least_regret as least_regret

_EXPORTS = {
    "proofs.deriving.minima": ["minimise"],
    "proofs.deriving.multiples": ["best_constant"],
    "proofs.deriving.rates": ["order_of"],
    "proofs.orders.statement": ["big_o", "big_o_tilde"],
    "audits.audit": ["Audit"],
    "audits.replay": ["replay"],
    "audits.runner": ["audit"],
    "audits.selection": ["find_claims"],
    "claims.assumptions": ["assume", "inconclusive"],
    "claims.chains": ["chain"],
    "claims.claim": ["Budget", "Claim", "Paper"],
    "claims.comparison": ["Comparison", "at_least", "at_most", "equal", "greater_than", "less_than"],
    "claims.indexed": ["for_all", "max_over", "min_over"],
    "claims.plot": ["Plot"],
    "claims.results": ["Result"],
    "conformance.check": ["check"],
    "errors": ["UsageError"],
    "kinds.always": ["always"],
    "kinds.expectation": ["in_expectation"],
    "kinds.growth": ["growth"],
    "kinds.probability": ["with_probability"],
    "kinds.symbolic": ["symbolic"],
    "kinds.worst_case": ["worst_case_growth"],
    "runs.comparison": ["compare"],
    "runs.experiment": ["run"],
    "runs.result": ["Runs"],
    "statistics.minimax": ["least_regret"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted([*_HOMES, "strategies"])

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'verify' has no attribute {name!r}")
        module = importlib.import_module(f"verify.{_HOMES.get(name, name)}")
        globals()[name] = getattr(module, name) if name in _HOMES else module
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
