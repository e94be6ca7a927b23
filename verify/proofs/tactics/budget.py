"""Work is counted, so that a result does not depend on the machine's speed."""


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
