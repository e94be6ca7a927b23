"""Hypothesis strategies for problems, and for the objects that theory is about.

Each mixes corners with generic cases, shrinks well, and lets the optimiser move its numbers.
"""

from verify.strategies.bandit import bandits
from verify.strategies.combinatorial import cascades, coverage_problems, influence_problems
from verify.strategies.discounted import discounted_mdps
from verify.strategies.episodic import episodic_mdps
from verify.strategies.geometry import (
    positive_definite_matrices,
    simplex,
    stochastic_matrices,
    vectors_in_ball,
)
from verify.strategies.linear import hierarchical_problems, linear_problems
from verify.strategies.numbers import scales
from verify.strategies.sequence import sequences

__all__ = [
    "bandits",
    "cascades",
    "coverage_problems",
    "discounted_mdps",
    "episodic_mdps",
    "hierarchical_problems",
    "influence_problems",
    "linear_problems",
    "positive_definite_matrices",
    "scales",
    "sequences",
    "simplex",
    "stochastic_matrices",
    "vectors_in_ball",
]
