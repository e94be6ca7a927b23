"""Copy a user's reference, and tell whether two copies are in the same state."""

import io
import pickle
import random
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

import hcb

_SHARED = np.random.Generator, np.random.RandomState, random.Random, type, FunctionType, ModuleType, hcb.Spec


class Snapshot:
    """An object's state, apart from its generators and code."""

    def __init__(self, learner: Any) -> None:
        self.shared: list[Any] = []
        pickler = _Pickler(buffer := io.BytesIO())
        pickler.shared = self.shared
        pickler.dump(learner)
        self.state = buffer.getvalue()

    def copy(self) -> Any:
        unpickler = _Unpickler(io.BytesIO(self.state))
        unpickler.shared = self.shared
        return unpickler.load()


class _Pickler(pickle.Pickler):
    shared: list[Any]

    def persistent_id(self, item: Any) -> int | None:
        if not isinstance(item, _SHARED):
            return None
        self.shared.append(item)
        return len(self.shared) - 1


class _Unpickler(pickle.Unpickler):
    shared: list[Any]

    def persistent_load(self, key: int) -> Any:
        return self.shared[key]
