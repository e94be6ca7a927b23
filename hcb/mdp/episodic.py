"""Episodic MDPs."""

from hcb.problem import Problem


class Episodic(Problem):
    kind = "episodic"
