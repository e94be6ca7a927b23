"""The search for a certificate. Nothing here is trusted: a mistake can lose a proof, and cannot make one.

A tactic takes a goal and the search, and gives a proof or None. It may forget hypotheses, since a proof
from fewer of them is a proof from more.
"""
