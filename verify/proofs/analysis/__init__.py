"""Derivatives, integrals, limits and infinite sums. `closing.closed` is the way in.

The kernel checks none of this, so each rule has to be right as it reads. sympy may propose an antiderivative,
which is then differentiated, but none of its limits or definite integrals is used.
"""
