"""`big_o` and `big_o_tilde`, as a claim states them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from verify.claims.comparison import Comparison, Details, Symbolic

Measurement = tuple[Mapping[sp.Symbol, float], float]  # The symbols' values, and the quantity there.


@dataclass(eq=False)
class BigO(Symbolic):
    growing: tuple[sp.Symbol, ...] = ()
    runs: Sequence[Measurement] | None = None
    because: tuple[Comparison, ...] | None = None
    hides_logs: bool = False  # Whether it is `big_o_tilde`.

    @property
    def is_measured(self) -> bool:
        """Whether f is only a lower bound on the quantity that the claim is about."""
        return self.runs is not None or self.because is not None


def big_o(
    f: Expr | float,
    g: Expr | float,
    *growing: sp.Symbol,
    runs: Sequence[Measurement] | None = None,
    because: Comparison | Sequence[Comparison] | None = None,
    details: Details = None,
) -> Comparison:
    """|f| <= C g for some constant C, once all the `growing` symbols are large, in any proportion.

    f, g: sympy expressions or numbers. C may depend on their other symbols, and the result says so.
    growing: The symbols that grow. `verify.assume(T >= K)` in the same claim confines them to a regime.
    runs: For a quantity with no closed form, such as a regret, let f be a lower bound on it in one family
        of instances. `runs` are pairs of the symbols' values and the quantity as measured there, such as
        `[({T: 1000}, 41.5)]`, and each must reach f. Such a claim is never proved.
    because: The symbolic comparisons that make f a lower bound at every size. A claim with `runs` is
        refuted only if the engine proves all of them, and f outgrows g.
    details: What to show on a witness's page, as for `at_most`.

    >>> import sympy as sp, verify
    >>> T, K = sp.symbols("T K", positive=True)
    >>> @verify.symbolic("mine.absorb")
    ... def absorb():
    ...     verify.assume(T >= K)
    ...     return verify.big_o(sp.sqrt(K * T) + K, sp.sqrt(K * T), T, K)
    >>> verify.audit(absorb)[0].verdict
    'proved'
    """
    if not growing or not all(isinstance(symbol, sp.Symbol) for symbol in growing):
        raise TypeError("big_o needs the sympy symbols that grow: big_o(f, g, T, d)")
    f, g = sp.sympify(f, strict=True), sp.sympify(g, strict=True)
    if not all(isinstance(side, sp.Expr) and not side.is_Matrix for side in (f, g)):
        raise TypeError("big_o compares two scalar expressions")
    reasons = None if because is None else (because,) if isinstance(because, Comparison) else tuple(because)
    if not all(isinstance(reason, Comparison) for reason in reasons or ()):
        raise TypeError("because= takes comparisons, such as [verify.at_most(a, b)]")
    runs = None if runs is None else list(runs)
    return BigO("O", f, g, details, growing=tuple(dict.fromkeys(growing)), runs=runs, because=reasons)


def big_o_tilde(
    f: Expr | float,
    g: Expr | float,
    *growing: sp.Symbol,
    runs: Sequence[Measurement] | None = None,
    because: Comparison | Sequence[Comparison] | None = None,
    details: Details = None,
) -> Comparison:
    """f = O(g L^k) for some k, where L is the logarithm of the product of the `growing` symbols.

    `f`, `g`, `runs`, `because` and `details` are as for `big_o`. A proof names a k that serves, and a
    refutation holds for every k.

    >>> import sympy as sp, verify
    >>> T, K = sp.symbols("T K", positive=True)
    >>> bound = verify.big_o_tilde(sp.sqrt(K * T * sp.log(T)) * sp.log(K), sp.sqrt(K * T), T, K)
    >>> verify.audit(verify.symbolic("mine.rate")(lambda: bound))[0].verdict
    'proved'
    """
    claim = big_o(f, g, *growing, runs=runs, because=because, details=details)
    assert isinstance(claim, BigO)
    return replace(claim, hides_logs=True)
