"""The main theorem of the slides (the second "Result"), with explicit constants, which are ours.

An application substitutes its own values into `REGRET`.
"""

import sympy as sp

m, d, T = sp.symbols("m d T", positive=True)  # Arms, coordinates of an outcome, rounds.
delta = sp.Symbol("delta", positive=True)  # The chance that either concentration condition ever fails.
F_bar, G_bar = sp.symbols("F_bar G_bar", nonnegative=True)  # They bound the sums of q F^2 and q G^2.
I_bar, J_bar = sp.symbols("I_bar J_bar", nonnegative=True)  # The two radii's coefficients of 1 / N.
w_bar, r_max = sp.symbols("w_bar r_max", positive=True)  # The largest weight, and the largest reward.

LEADING = 2 * sp.sqrt(m * (8 * F_bar + 2 * G_bar) * T)
LOGARITHMIC = m * (2 * I_bar + J_bar) * (1 + sp.log(T))
OMITTED = m * w_bar * d + delta * T * r_max  # Unseen arms, and failed concentration: not on the slide.
REGRET = LEADING + LOGARITHMIC + OMITTED  # A bound on the mean alpha-regret.
