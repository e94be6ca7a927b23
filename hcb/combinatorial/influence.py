"""The influence problem."""

from hcb.problem import Problem


class Influence(Problem):
    kind = "influence"
