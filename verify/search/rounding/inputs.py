"""Which of the floats that reach a claim were rounded before they got there, as `math.log(2)` was."""

import math

_MEANT_DIGITS = 12  # A float with no more digits than these is taken to be what its author wrote.


def is_rounded(x: float) -> bool:
    return (
        math.isfinite(x) and float(f"{x:.{_MEANT_DIGITS}g}") != x and not (x.is_integer() and abs(x) < 2**53)
    )
