"""What a check needs of an algorithm, and the cases that it draws."""

import importlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import hcb
from verify.conformance.catalogue import MODULES, NAMES
from verify.conformance.decisions import TIE, Case, Game
from verify.conformance.formula import Formula
from verify.errors import UsageError

Maker = Callable[[Any], Any]  # From a spec to a reference.
Menus = Mapping[str, tuple[Any, ...]]  # The values that each field of a case may take, simplest first.
DEFAULTS = {"tolerance": TIE, "delay": 0, "restore": False, "feature_scale": 1.0}


@dataclass(frozen=True)
class Stage:
    """So many runs of so many rounds, in the quick profile."""

    about: str  # It completes "In ...".
    runs: int
    rounds: int
    menus: Menus
    note: str = ""  # What a pass leaves open.


@dataclass(frozen=True)
class Fit:
    """The number that is most often wrong. A failure is first put down to a multiple of it."""

    parameter: str | None  # What sets it, if anything does.
    finding: str = "the bonus is {factor:g} times the reference's"  # Or with {found} and {wanted}.
    scaled: Callable[[Maker, float], Maker] | None = None  # By default, the parameter is multiplied.


@dataclass(frozen=True)
class Algorithm:
    game: type[Game]
    stages: Mapping[str, Stage]  # "decisions" and "long-runs", then any others.
    conventions: Mapping[str, Maker]  # The readings of it that are right.
    variants: dict[str, list[Maker]]  # Known departures, by what a failure should call them.
    late_conventions: Mapping[str, Maker] = field(default_factory=dict)  # More readings, under a delay.
    parameters: Mapping[str, Any] = field(default_factory=dict)  # They appear in the spec.
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # Of those, if not (0, inf).
    passed: tuple[str, ...] = ()  # What a learner is given if it declares it, beside what a user sets.
    fit: Fit | None = None
    vague: tuple[str, ...] = ()  # Variants that allow much, and so are named only if nothing else fits.
    formulas: tuple[
        Formula, ...
    ] = ()  # The reference's. If no variant explains a failure, these are changed.
    symptoms: Mapping[str, Callable[..., bool]] = field(
        default_factory=dict
    )  # Causes with a test of their own.
    rewards: str = "real"  # The widest kind that it is defined for.
    randomised: bool = False  # If so, its references give `chances` or `draw` actions, and have no scores.
    has_chances: bool = True  # False if they can only draw.
    takes_delay: bool = True
    slow_start: int = 0  # The rounds of a long run before the data matter, if short runs never get there.
    control: tuple[str, Callable[[Maker, Any], Any]] | None = (
        None  # What a false twin does, if not the usual.
    )
    stages_for: Callable[[Mapping[str, Any]], Mapping[str, Stage]] | None = None  # If parameters decide them.
    settings: Mapping[str, Any] = field(default_factory=dict)  # What every case holds, beyond DEFAULTS.

    def setup(self, case: Case) -> Game:
        game = self.game({**DEFAULTS, **self.settings, **case}, np.random.default_rng([case["seed"], 0]))
        game.spec = hcb.Spec(**{**self.parameters, **vars(game.spec)})
        return game

    def range_of(self, parameter: str) -> tuple[float, float]:
        return self.limits.get(parameter, (0, math.inf))

    @property
    def rounds(self) -> int:
        return sum(stage.runs * stage.rounds for stage in self.stages.values())

    @property
    def protocol(self) -> Stage:
        if self.slow_start:
            return Stage("", 1, self.slow_start, self.stages["long-runs"].menus)
        return Stage("", 3, self.stages["decisions"].rounds, self.stages["decisions"].menus)


def find(name: str) -> Algorithm:
    if name not in NAMES:
        raise UsageError(f"cannot check as {name!r}: give one of {', '.join(NAMES)}, or file.py:name")
    found: Algorithm = importlib.import_module(MODULES[name]).ALGORITHM
    return found


def complete(picks: Mapping[str, Any], menus: Menus) -> Case:
    """The case for one pick from each menu. Fields that depend on each other are brought into line."""
    case = dict(picks)
    if "k" in case and len(menus["k"]) > 1:
        case["k"] = max(1, min(case["k"], case["arms"] - 1))
    if case.get("blocks") and len(menus["dim"]) > 1:
        case["dim"] = case["arms"] * min(case["dim"], 3 if case["arms"] <= 5 else 1)
    elif case.get("blocks"):
        case["blocks"] = case["dim"] % case["arms"] == 0
    return case


def sample(menus: Menus, seed: int) -> Case:
    rng = np.random.default_rng([seed, 2])
    return complete(
        {name: menu[rng.integers(len(menu))] for name, menu in menus.items()} | {"seed": seed}, menus
    )
