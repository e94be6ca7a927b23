"""The cascade problem."""

from hcb.problem import Problem


class Cascade(Problem):
    kind = "cascade"
