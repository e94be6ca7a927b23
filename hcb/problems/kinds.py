"""The families of problems, and the kinds, by the name that a file gives them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from hcb.errors import InputError
from hcb.problems import (
    bandit,
    cascade,
    coverage,
    discounted,
    episodic,
    hierarchical,
    influence,
    linear,
    scalable,
)
from hcb.problems.custom import Custom, rebuild
from hcb.problems.table import Table
from hcb.protocol.problem import Family, Problem

_MODULES = bandit, linear, hierarchical, scalable, cascade, influence, coverage, episodic, discounted
FAMILIES: dict[str, Family] = {module.FAMILY.name: module.FAMILY for module in _MODULES}
KINDS: dict[str, Any] = {name: family.problem for name, family in FAMILIES.items()} | {Table.kind: Table}


def family_of(problem: Problem) -> Family:
    """A user's multivariant problem is in no family that has built-in learners."""
    return FAMILIES.get(problem.family) or Family(type(problem))


def make_problem(keys: Mapping[str, Any]) -> Problem:
    """The problem that a file with these `keys` describes: the inverse of `Problem.to_dict`.

    >>> make_problem({"kind": "bandit", "means": [0.2, 0.5]}).optimal_value
    0.5
    """
    kind = keys.get("kind")
    if kind == Custom.kind:
        return rebuild(keys)
    if not isinstance(kind, str) or kind not in KINDS:
        found = "is missing" if kind is None else f"= {kind!r} is unknown"
        raise InputError(f"kind {found}; the kinds are {', '.join(KINDS)}")
    fields = {field.name: field for field in dataclasses.fields(KINDS[kind]) if field.init}
    for key in keys:
        if key != "kind" and key not in fields:
            raise InputError(f"unknown key {key!r}; kind {kind} takes {', '.join(fields)}")
    for key, field in fields.items():
        if field.default is dataclasses.MISSING and key not in keys:
            raise InputError(f"{key} is missing; kind {kind} needs it")
    problem: Problem = KINDS[kind](**{key: value for key, value in keys.items() if key != "kind"})
    return problem
