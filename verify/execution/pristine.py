"""Keep what one claim does to the process from changing the next claim's result."""

import contextlib
import decimal
import gc
import os
import random
import sys
import warnings
from collections.abc import Iterator

import mpmath
import numpy as np

_UNCOLLECTED = 5_000  # New objects between collections. Fewer cost time, and more keep dead arrays alive.


@contextlib.contextmanager
def pristine(seed: int) -> Iterator[None]:
    """Start from NumPy's usual handling of errors and seeded global generators, and put all back after."""
    environment, path, limit = dict(os.environ), sys.path[:], sys.getrecursionlimit()
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(divmod(seed, 2**32))  # noqa: NPY002
    try:
        with (
            _collecting_only_its_own(),
            contextlib.chdir("."),
            np.errstate(all="warn", under="ignore"),
            np.printoptions(),
            warnings.catch_warnings(),
            decimal.localcontext(),
            mpmath.workprec(mpmath.mp.prec),
        ):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
        sys.path[:] = path
        sys.setrecursionlimit(limit)
        if os.environ != environment:
            os.environ.clear()
            os.environ.update(environment)


@contextlib.contextmanager
def _collecting_only_its_own() -> Iterator[None]:
    """The libraries hold a million objects, and each full collection of garbage would visit them all."""
    if gc.get_freeze_count():  # The caller manages the collector.
        yield
        return
    thresholds = gc.get_threshold()
    gc.set_threshold(max(thresholds[0], _UNCOLLECTED))
    gc.freeze()
    try:
        yield
    finally:
        gc.collect()
        gc.unfreeze()
        gc.set_threshold(*thresholds)
