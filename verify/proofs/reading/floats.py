"""What a float in a symbolic claim stands for.

0.75, 2.4 and 1/3 have one evident reading. A float such as 2.718281828459045 stands for some number close
by, so a verdict has to hold for all such numbers.
"""

from collections.abc import Mapping
from typing import NamedTuple

import mpmath
import sympy as sp

from verify.claims.assumptions import Undecided


class Inexact(NamedTuple):
    """A float, and the ends of the interval in which the number that it stands for lies."""

    value: sp.Float
    low: sp.Rational
    high: sp.Rational


def read(*expressions: sp.Basic) -> tuple[list[sp.Basic], dict[sp.Symbol, Inexact]]:
    """The expressions without floats, and the symbols that replace those with no evident reading."""
    readings, inexact = {}, {}
    symbols: dict[sp.Rational, sp.Symbol] = {}
    for number in sorted({number for part in expressions for number in part.atoms(sp.Float)}):
        if (reading := evident(number)) is None:
            size = sp.Rational(abs(number))
            if size not in symbols:
                # The last quarter of the bits may have been lost on the way to this float.
                error = (1 if _is_residue(number) else size) / sp.Integer(2) ** (3 * number._prec // 4)
                sign = {"positive": True} if size > error else {"real": True}
                symbols[size] = sp.Symbol(f"float_{len(symbols) + 1}", **sign)
                inexact[symbols[size]] = Inexact(abs(number), size - error, size + error)
            reading = symbols[size] if number > 0 else -symbols[size]
        readings[number] = reading
    return [part.xreplace(readings) for part in expressions], inexact


def exact(expression: sp.Basic) -> sp.Basic:
    """The expression without floats. Raises Undecided if one has no evident reading."""
    (reading,), inexact = read(expression)
    if inexact:
        raise Undecided(advice(inexact))
    return reading


def advice(inexact: Mapping[sp.Symbol, Inexact]) -> str:
    values = [repr(float(number.value)) for number in inexact.values()]
    named = f"the float {values[0]}" if len(values) == 1 else f"the floats {', '.join(values[:5])}"
    return (
        f"The verdict may depend on what is meant by {named}. "
        "Write the number exactly, as in sp.Rational(1, 3), sp.sqrt(2) or sp.E."
    )


def evident(number: sp.Float) -> sp.Rational | None:
    """A decimal or a fraction so short that no rounding would hit it by chance, or None."""
    bits, stored = number._prec, sp.Rational(number)
    with mpmath.workprec(bits):
        value = mpmath.mpf(number._mpf_)
        decimal = mpmath.nstr(value, max(1, bits // 5))  # 10 digits of a double's 16.
        if mpmath.mpf(decimal) == value:
            return sp.Rational(decimal)
        fraction = stored.limit_denominator(1000)
        if abs(fraction.p) * fraction.q < 2 ** (bits // 2) and mpmath.mpf(fraction.p) / fraction.q == value:
            return fraction
    return stored if value.bc <= bits // 2 and not _is_residue(number) else None


def _is_residue(number: sp.Float) -> bool:
    """Whether it may be all that rounding left of 0, as 0.1 + 0.2 - 0.3 is: tiny, and with few bits."""
    size, bits = abs(sp.Rational(number)), number._prec
    return bool(0 < size < sp.Rational(1, 2 ** (3 * bits // 4)) and size.p.bit_length() <= bits // 2)
