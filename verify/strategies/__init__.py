"""Hypothesis strategies that draw problems. Each mixes corners with generic cases, and shrinks well."""

from verify.strategies.bandit import bandits
from verify.strategies.combinatorial import cascades, coverage_problems, influence_problems
from verify.strategies.episodic import episodic_mdps
from verify.strategies.linear import hierarchical_problems, linear_problems
from verify.strategies.numbers import scales

__all__ = [
    "bandits",
    "cascades",
    "coverage_problems",
    "episodic_mdps",
    "hierarchical_problems",
    "influence_problems",
    "linear_problems",
    "scales",
]
