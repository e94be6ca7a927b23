"""Work is counted, so that a result does not depend on the machine's speed."""

from collections.abc import Iterator
from contextlib import contextmanager


class Exhausted(Exception):
    """The work allowed is spent."""


class Budget:
    """A unit is about a microsecond on an ordinary core."""

    def __init__(self, units: int) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        self.left -= units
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
