"""The two ways in which a claim may decline to compare: `assume` and `inconclusive`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NoReturn

import sympy as sp
from sympy.logic.boolalg import Boolean, BooleanAtom

from verify.claims.places import calling_line

_hypotheses: ContextVar[dict[Boolean, str] | None] = ContextVar("hypotheses", default=None)


class Discard(BaseException):
    """This instance does not meet the claim's assumptions. `except Exception` in a claim lets it pass."""


class Undecided(BaseException):
    """The claim cannot be decided, for the reason given."""


class Inapplicable(Undecided):
    """The claim is about something that the learner does not have."""


def assume(condition: object) -> None:
    """Restrict a claim to the cases in which `condition` holds.

    In a sampled claim, a false condition discards the instance, or in a statistical one just the draw. A
    replay honours it too. In a symbolic claim, a sympy relation is a hypothesis, and for `big_o` a regime.
    Relations may be joined by `&`, `|` and `~`. Inside the claim's function, `a == b` and `a != b` on symbols
    mean `sp.Eq(a, b)` and `sp.Ne(a, b)`.

    >>> import verify
    >>> from hypothesis import strategies as st
    >>> @verify.always("mine.square", {"n": st.integers(-9, 9)})
    ... def square(n):
    ...     verify.assume(n != 0)
    ...     return verify.at_most(1, n * n)
    >>> verify.audit(square)[0].verdict
    'supported'
    """
    hypotheses = _hypotheses.get()
    if (
        hypotheses is None
        or not isinstance(condition, sp.Basic | list | tuple)
        or isinstance(condition, BooleanAtom)
    ):
        if not condition:
            raise Discard
    elif isinstance(condition, Boolean) and not condition.is_Symbol:
        hypotheses.setdefault(condition, calling_line())
    else:
        raise TypeError(f"assume takes one relation, such as x > 0 or (x > 0) & (y < 1), not {condition}")


def inconclusive(reason: str, *, applies: bool = True) -> NoReturn:
    """End the claim as inconclusive, with `reason` as the sentence that its result shows.

    Use it for a statement that belongs in an audit, but that no finite experiment can test.
    `applies=False` says that a guarantee is about something that the user's learner lacks, such as
    `upper_bounds`. That is no failure of the learner under `--strict` or `require()`.

    >>> import verify
    >>> @verify.symbolic("mine.minimax")
    ... def minimax():
    ...     verify.inconclusive("No experiment covers all learners.")
    >>> print(verify.audit(minimax)[0])
    mine.minimax: inconclusive. No experiment covers all learners.
    """
    raise Undecided(reason) if applies else Inapplicable(reason)


@contextmanager
def collecting_hypotheses() -> Iterator[dict[Boolean, str]]:
    """Yields the relations between symbols that `assume` is given, each with its file:line."""
    hypotheses: dict[Boolean, str] = {}
    token = _hypotheses.set(hypotheses)
    try:
        yield hypotheses
    finally:
        _hypotheses.reset(token)
