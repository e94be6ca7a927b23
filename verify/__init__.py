"""Property-based checks of bandit and RL theory, and of the learners that rest on it.

The names in `__all__` are public. Each is imported at its first use, so that `hcb --help` answers at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify import strategies as strategies
    from verify.conformance.check import check as check
    from verify.engine.claim import Budget as Budget
    from verify.engine.claim import Claim as Claim
    from verify.engine.claim import always as always
    from verify.engine.claim import growth as growth
    from verify.engine.claim import in_expectation as in_expectation
    from verify.engine.claim import symbolic as symbolic
    from verify.engine.claim import with_probability as with_probability
    from verify.engine.comparison import Comparison as Comparison
    from verify.engine.comparison import assume as assume
    from verify.engine.comparison import at_most as at_most
    from verify.engine.comparison import big_o as big_o
    from verify.engine.comparison import equal as equal
    from verify.engine.comparison import inconclusive as inconclusive
    from verify.engine.plot import Plot as Plot
    from verify.engine.results import Audit as Audit
    from verify.engine.results import Result as Result
    from verify.errors import UsageError as UsageError
    from verify.runner import audit as audit
    from verify.runs.comparison import compare as compare
    from verify.runs.experiment import run as run
    from verify.runs.result import Runs as Runs

_EXPORTS = {
    "conformance.check": ["check"],
    "engine.claim": ["Budget", "Claim", "always", "growth", "in_expectation", "symbolic", "with_probability"],
    "engine.comparison": ["Comparison", "assume", "at_most", "big_o", "equal", "inconclusive"],
    "engine.plot": ["Plot"],
    "engine.results": ["Audit", "Result"],
    "errors": ["UsageError"],
    "runner": ["audit"],
    "runs.comparison": ["compare"],
    "runs.experiment": ["run"],
    "runs.result": ["Runs"],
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
