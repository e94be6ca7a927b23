"""Draw instances from Hypothesis strategies. Only this folder uses its private API.

Hypothesis's own generator also draws on constants from whichever modules are imported, so a seed does not
fix its examples. Here each choice is ours, and is kept, so that an instance can be drawn again and varied.
"""

import marshal
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Any

import platformdirs
from hypothesis import configuration
from hypothesis.control import BuildContext
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.strategies import DataObject, SearchStrategy

from verify.claims.assumptions import Discard
from verify.claims.claim import Given
from verify.search.instances.choices import Address, Choice, Dice, Script
from verify.search.instances.choosing import MOST_CHOICES, TOO_LATE, Choosing
from verify.search.instances.drawers import DRAWERS, by_hypothesis, unwrap

_DEEPEST = 100  # An instance that needs more is dropped.
_VALUE = itemgetter(0)
_TABLES = Path(os.environ.get("HCB_CACHE_DIR") or platformdirs.user_cache_dir("hcb-verify"), "hypothesis")


@dataclass(frozen=True)
class Instance:
    values: dict[str, Any]
    choices: dict[str, list[Choice]]  # Empty for a stored instance that its choices no longer draw.

    @property
    def script(self) -> dict[str, list[Any]]:
        return {name: [*map(_VALUE, choices)] for name, choices in self.choices.items()}

    @property
    def placed(self) -> dict[str, dict[Address, Any]]:
        """Its script by place, which is the form to edit."""
        return {name: {c[3]: c[0] for c in choices} for name, choices in self.choices.items()}

    @cached_property
    def key(self) -> int:
        """A hash of its choices. Python's own would take -1 for -2."""
        return hash(marshal.dumps(self.script, 2))

    @property
    def is_far(self) -> bool:
        return any(choice.is_far for choices in self.choices.values() for choice in choices)


def draw(
    given: Given, script: Script | None = None, random: Random | None = None, far: bool = False
) -> Instance | None:
    """Follow `script` where it fits. Other choices are `random` or, without it, the simplest."""
    return Drawing(Dice(random, far) if random else None).instance(given, script or {})


@contextmanager
def tables_in_cache() -> Iterator[None]:
    """Hypothesis would save its Unicode tables in a .hypothesis folder in the user's own."""
    home = vars(configuration).get("__hypothesis_home_directory")
    vars(configuration)["__hypothesis_home_directory"] = _TABLES
    try:
        yield
    finally:
        vars(configuration)["__hypothesis_home_directory"] = home


class Drawing(Choosing):
    """What strategies draw from. `plain` leaves all to Hypothesis, as the choices of older witnesses do."""

    def __init__(self, dice: Dice | None = None, plain: bool = False) -> None:
        super().__init__(dice)
        self.drawers = {} if plain else DRAWERS

    def instance(self, given: Given, script: Script) -> Instance | None:
        values, choices = {}, {}
        try:
            with BuildContext(self, wrapped_test=draw), tables_in_cache():
                for name in sorted(given):
                    own, self.made, self.count = script.get(name, ()), [], 0
                    self.script, self.queue = (own, []) if isinstance(own, dict) else ({}, [*own][::-1])
                    values[name], choices[name] = self.draw(given[name]), self.made
        except (StopTest, UnsatisfiedAssumption, Discard):
            return None
        except Exception:
            if any(choice.is_far for choice in self.made):  # It is the strategy's code that overflowed.
                return None
            raise
        if any(isinstance(value, DataObject) for value in values.values()):
            raise TypeError(TOO_LATE)
        self.finished = True
        return Instance({name: values[name] for name in given}, choices)

    def draw(self, strategy: SearchStrategy[Any], *_: Any, **__: Any) -> Any:
        outer, count = self.place, self.count
        if len(outer) > _DEEPEST or len(self.made) > MOST_CHOICES:
            self.mark_invalid()
        strategy = unwrap(strategy)
        self.place, self.count = (*outer, count), 0
        try:
            drawer: Callable[[Choosing, Any], Any] = self.drawers.get(type(strategy), by_hypothesis)
            return drawer(self, strategy)
        finally:
            self.place, self.count = outer, count + 1
