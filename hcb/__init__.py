"""Reference implementations of bandit and RL algorithms, their problems, and the loop that plays them.

The names in `__all__` are public. Everything else may change.
"""

from hcb.bandit.problem import Bandit
from hcb.catalogue import algorithm, make_problem
from hcb.combinatorial.cascade import Cascade
from hcb.combinatorial.coverage import Coverage
from hcb.combinatorial.influence import Influence
from hcb.errors import InputError, LearnerError
from hcb.files import load_problem
from hcb.linear.hierarchical import Hierarchical
from hcb.linear.problem import Linear
from hcb.linear.scalable_problem import Scalable
from hcb.linear.tree import Tree
from hcb.mdp.discounted import Discounted
from hcb.mdp.episodic import Episodic
from hcb.problem import Problem
from hcb.simulation import Run, simulate
from hcb.spec import Spec

__all__ = [
    "Bandit",
    "Cascade",
    "Coverage",
    "Discounted",
    "Episodic",
    "Hierarchical",
    "Influence",
    "InputError",
    "LearnerError",
    "Linear",
    "Problem",
    "Run",
    "Scalable",
    "Spec",
    "Tree",
    "algorithm",
    "load_problem",
    "make_problem",
    "simulate",
]
