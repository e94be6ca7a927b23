"""`verify.check`."""

from collections.abc import Mapping
from contextlib import closing, nullcontext
from typing import Any

from verify.audits.audit import Audit
from verify.audits.judge import judge, name_of
from verify.audits.runner import collect
from verify.audits.tasks import read_conditions
from verify.claims.encoding import for_reading
from verify.claims.results import Origin
from verify.conformance.checker import Checker
from verify.conformance.claims import claims_of
from verify.conformance.isolation import Isolated
from verify.errors import UsageError
from verify.search.trial import Profile


def check(
    make: Any,
    reference: Any,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    profile: Profile = "quick",
    isolated: bool = False,
    alpha: float = 1e-8,
) -> Audit:
    """Test whether a learner is the algorithm that it claims to be, as `hcb check` does, and write no files.

    make: The learner's factory `make(spec, rng)`, or "file.py:name", or a built-in algorithm's name.
    reference: ucb, ucb1, kl-ucb, ucb-v, moss, cucb, thompson, epsilon-greedy, softmax, exp3, linucb, lints,
        hc-ucb, evi, ovi, ucbvi, ucb-q, q-learning, sarsa or expected-sarsa. Or the factory of a learner
        of yours, which either has `upper_bounds` or is randomised.
    settings: What holds in every run. That may be a parameter of the algorithm ({"epsilon": 0.2}), a field
        of the spec ({"ridge": 1}), or one of these:
        warm_start=1 gives each arm to `update` before the first `select`;
        blocks=1 gives only features that mean one model per arm;
        restore=1 saves the learner at random rounds, and goes on with a new one that loads that state;
        delay=N gives feedback in batches, up to N rounds late;
        tolerance=X lets scores tie within X, in place of 1e-4;
        feature_scale=X gives features with norms up to X, in place of 1;
        rewards="binary", "unit" or "real" says what rewards the learner accepts.
    seed: The same seed and code give the same result.
    profile: "quick", or "deep" for five times as many runs.
    isolated: Whether to run the learner in a worker process, so that a crash is a fault like any other.
    alpha: The most that the chance may be of refuting a right randomised learner.

    The result has one verdict for each claim, up to the first that is not supported. Its `require()` raises
    unless all are, with the failing history and its likely cause.

    >>> import verify
    >>> class First:
    ...     def __init__(self, spec, rng): ...
    ...     def select(self, context): return 0
    ...     def update(self, context, arm, reward): ...
    >>> verify.check(First, "ucb1")[-1].verdict
    'refuted'
    """
    conditions = read_conditions(seed, profile, alpha)
    if not isinstance(settings, Mapping | None):
        raise UsageError("settings must be a dict, such as {'ridge': 1.0}")
    settings, results = dict(settings or {}), []
    names = {"learner": _name(make), "reference": _name(reference), "settings": for_reading(settings)}
    origin = Origin(code="verify.conformance.claims", builder="rebuild", arguments=names)
    subject = make, reference, settings
    with closing(Isolated(*subject)) if isolated else nullcontext(Checker(*subject)) as checker:
        for claim in claims_of(checker, conditions):
            result = judge(claim, origin, conditions)
            if result.evidence.get("bad_usage"):
                raise UsageError(result.reason)
            results.append(result.model_copy(update={"learner": names["learner"]}))
            if result.verdict != "supported":
                break
    return collect(results, conditions)


def _name(code: Any) -> str:
    """Where `hcb replay` could find the code again, as far as that can be told."""
    if isinstance(code, str):
        return code
    module = getattr(code, "__module__", None)
    return f"{module}:{code.__qualname__}" if module and hasattr(code, "__qualname__") else name_of(code)
