"""Ridge regression, as the linear algorithms use it."""

from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Maker
from verify.conformance.decisions import Array
from verify.conformance.formula import Formula

GRAM = Formula("the new V", "V + outer(x, x)", others={"r": "", "ridge": ""})
MOMENT = Formula("the new sum b of rewards times features", "b + r * x", others={"ridge": ""})


class Regression:
    """V = ridge I + sum of x x', and the estimate V^-1 (sum of r x), solved afresh in every round."""

    def __init__(self, spec: Any) -> None:
        self.spec, self.gram, self.moment = spec, spec.ridge * np.eye(spec.dim), np.zeros(spec.dim)
        self.inverse = np.eye(spec.dim) / spec.ridge

    def add(self, x: Array, r: float) -> None:
        self.gram = GRAM(self.spec, V=self.gram, x=x, r=r)
        self.moment = MOMENT(self.spec, b=self.moment, x=x, r=r)
        self.inverse = np.linalg.inv(self.gram)

    def predict(self, rows: Array) -> tuple[Array, Array]:
        """Each row's estimate, and its width sqrt(x' V^-1 x)."""
        solved = rows @ self.inverse
        return solved @ self.moment, np.sqrt((solved * rows).sum(axis=-1))


def ridge_variants(make: Maker) -> dict[str, list[Maker]]:
    def starting_at(power: int, spec: Any) -> Any:
        reference = make(spec)
        for regression in getattr(reference, "regressions", None) or [reference.regression]:
            regression.gram = spec.ridge**power * np.eye(spec.dim)
            regression.inverse = np.linalg.inv(regression.gram)
        return reference

    return {
        "the inverse starts at ridge I, not I / ridge": [partial(starting_at, -1)],
        "ridge is ignored, and V starts at I": [partial(starting_at, 0)],
    }
