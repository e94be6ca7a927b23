"""Reference implementations of bandit and RL algorithms, their problems, and the loop that plays them.

The names in `__all__` are public. Everything else may change.
"""

from hcb.algorithms.own_oracle import cucb_mt_with
from hcb.errors import InputError, LearnerError
from hcb.io.files import load_problem
from hcb.problems.bandit import Bandit
from hcb.problems.cascade import Cascade
from hcb.problems.coverage import Coverage
from hcb.problems.custom import Custom
from hcb.problems.discounted import Discounted
from hcb.problems.episodic import Episodic
from hcb.problems.hierarchical import Hierarchical
from hcb.problems.influence import Influence
from hcb.problems.kinds import make_problem
from hcb.problems.linear import Linear
from hcb.problems.multivariant import Multivariant
from hcb.problems.scalable import Scalable
from hcb.problems.table import Table
from hcb.problems.tree import Tree
from hcb.protocol.host import compiled
from hcb.protocol.problem import Problem
from hcb.protocol.spec import Spec
from hcb.registry import algorithm
from hcb.simulation import Run, simulate

__all__ = [
    "Bandit",
    "Cascade",
    "Coverage",
    "Custom",
    "Discounted",
    "Episodic",
    "Hierarchical",
    "Influence",
    "InputError",
    "LearnerError",
    "Linear",
    "Multivariant",
    "Problem",
    "Run",
    "Scalable",
    "Spec",
    "Table",
    "Tree",
    "algorithm",
    "compiled",
    "cucb_mt_with",
    "load_problem",
    "make_problem",
    "simulate",
]
