"""The coverage problem."""

from hcb.problem import Problem


class Coverage(Problem):
    kind = "coverage"
