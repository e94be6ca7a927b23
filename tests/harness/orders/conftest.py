import pytest
import sympy as sp

import verify


@pytest.fixture
def judged():
    """The result for f = O(g) under some hypotheses, as those of T, d, K, n and m that it holds grow."""

    def judge(f, g, *hypotheses, stated=verify.big_o, **options):
        held = {str(symbol): symbol for symbol in sp.Tuple(f, g, *hypotheses).free_symbols}
        growing = [held[name] for name in "TdKnm" if name in held] or [sp.Symbol("T", positive=True)]

        def claim():
            for hypothesis in hypotheses:
                verify.assume(hypothesis)
            return stated(f, g, *growing, **options)

        return verify.audit(verify.symbolic("order")(claim))[0]

    return judge
