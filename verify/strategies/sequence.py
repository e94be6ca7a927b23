"""The sequences that adversaries play: of losses, gradients or drifting means."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from hcb.maths.arrays import Floats
from verify.errors import UsageError
from verify.strategies.domain import SLACK, KnownDomain, require_sizes
from verify.strategies.geometry import Size, is_array, with_size
from verify.strategies.numbers import COINS

KINDS = ("constant", "periodic", "decaying", "switching")


def sequences(
    length: Size,
    low: float = 0.0,
    high: float = 1.0,
    *,
    kinds: str | Sequence[str] = KINDS,
    max_period: int = 10,
    max_switches: int = 5,
) -> st.SearchStrategy[Floats]:
    """Arrays of `length` terms from `low` to `high`. `length` is a number, or a strategy that draws one.

    `kinds` names one or more of these, and the optimiser keeps a sequence to its kind:

    constant: One value throughout.
    periodic: A cycle of up to `max_period` values.
    decaying: It falls as a power of t, or geometrically, toward the value in the range that is nearest 0.
    switching: Constant but for up to `max_switches` changes.

    >>> import verify
    >>> given = {"g": sequences(100, -1, 1, kinds="switching", max_switches=3)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(g):
    ...     return verify.at_most(abs(g[1:] - g[:-1]).sum(), 6)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    kinds = [kinds] if isinstance(kinds, str) else list(kinds)
    if not kinds or not set(kinds) <= set(KINDS):
        raise UsageError(f"kinds must be among {', '.join(KINDS)}, not {kinds}")
    if not -math.inf < low <= high < math.inf:
        raise UsageError(f"sequences needs finite ends with low <= high, not {low} and {high}")
    require_sizes(1, max_period=max_period, max_switches=max_switches)
    terms, limit = st.floats(low, high), min(max(low, 0), high)
    cycles = st.lists(terms, min_size=1, max_size=max_period)
    switches = st.lists(st.tuples(st.floats(0, 1), terms), min_size=1, max_size=max_switches)

    def sample(draw: st.DrawFn, n: int) -> Floats:
        kind, t = draw(st.sampled_from(kinds)), np.arange(n)
        if kind == "periodic":
            return np.resize(draw(cycles), n)
        values = np.full(n, draw(terms))
        if kind == "decaying":
            decay = draw(st.floats(0, 1)) ** t if draw(COINS) else (t + 1.0) ** -draw(st.floats(0, 3))
            return np.asarray(np.clip(limit + (values - limit) * decay, low, high))
        for share, value in sorted(draw(switches)) if kind == "switching" else ():
            values[int(share * n) :] = value
        return values

    def contains(x: Any, n: int) -> bool:
        if not (is_array(x, n) and low <= x.min() and x.max() <= high):
            return False
        is_of = {
            "constant": (x == x[0]).all(),
            "periodic": any((x == np.resize(x[:period], n)).all() for period in range(1, max_period + 1)),
            "decaying": (np.diff(abs(x - limit)) <= SLACK).all() and not x.min() < limit < x.max(),
            "switching": np.count_nonzero(np.diff(x)) <= max_switches,
        }
        return any(is_of[kind] for kind in kinds)

    def domain(n: int) -> KnownDomain[Floats]:
        text = f"{' or '.join(kinds)} sequences of {n:,} terms from {low:g} to {high:g}"
        return KnownDomain(text, lambda draw: sample(draw, n), lambda x: contains(x, n))

    return with_size(length, domain)
