"""Work is counted, so that a result does not depend on the machine's speed."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ALL = 10**12  # More than any budget, with what it holds in reserve.


class Exhausted(Exception):
    """The work allowed is spent."""


class Budget:
    """A unit is about a microsecond on an ordinary core."""

    def __init__(self, units: int) -> None:
        self.left = units
        self._until_review = math.inf
        self._is_in_vain: Callable[[], bool] = lambda: False

    def review_after(self, units: int, is_in_vain: Callable[[], bool]) -> None:
        """Ask once, when so much is spent, whether to give up the rest."""
        self._until_review, self._is_in_vain = units, is_in_vain

    def spend(self, units: int) -> None:
        self.left -= units
        self._until_review -= units
        if self._until_review < 0:
            self._until_review = math.inf
            if self._is_in_vain():
                self.left -= _ALL
        if self.left < 0:
            raise Exhausted

    @contextmanager
    def at_most(self, units: int) -> Iterator[None]:
        """Work that needs more is given up, and the rest of the budget stays for other work."""
        reserve = max(0, self.left - units)
        self.left -= reserve
        try:
            yield
        except Exhausted:
            if self.left + reserve < 0:
                raise
        finally:
            self.left += reserve
