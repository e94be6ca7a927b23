"""The result of many runs, and its file."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic
from numpy.typing import NDArray

from hcb.protocol.problem import shortened
from verify.claims.plot import Plot
from verify.errors import UsageError
from verify.report import plots
from verify.store.files import as_path, read_json, write_json


@dataclass(frozen=True, eq=False)
class Runs:
    """What `run` returns. Printing it gives a summary.

    `regret` and `positive_regret` are cumulative, with a row per run and a column for each of the
    `checkpoints`. `violation` has a third axis, for the levels of constraint. `problem`, `spec`,
    `parameters`, `seed` and `versions` say what was played. `optimal_value` is the best mean reward of a
    round, or None where it varies. If `estimated`, it is an estimate, and so is the regret.

    >>> import hcb, verify
    >>> result = verify.run("ucb1", hcb.Bandit([0.0, 1.0]), rounds=4, runs=3)
    >>> result.checkpoints.tolist(), result.regret.shape
    ([1, 2, 3, 4], (3, 4))
    """

    learner: str
    problem: dict[str, Any]
    spec: dict[str, Any]
    seed: int
    versions: dict[str, str]
    optimal_value: float | None
    estimated: bool
    checkpoints: NDArray[np.int64]
    regret: NDArray[np.float64]
    positive_regret: NDArray[np.float64]
    violation: NDArray[np.float64]
    parameters: dict[str, Any] = field(default_factory=dict)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `hcb run` writes."""
        fields = {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in vars(self).items()}
        if not self.parameters:
            del fields["parameters"]
        write_json(Path(path), "run", fields | ({} if self.violation.size else {"violation": None}))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Runs":
        """Read a file that `save` or `hcb run` wrote."""
        return read_runs(path)

    def plot(self, path: str | os.PathLike[str], *, before: "Runs | None" = None) -> None:
        """Draw the losses in a .png, .svg or .pdf file, beside those of `before` if it is given."""
        sides = {self.learner: self}
        if before is not None:
            sides = {f"before: {before.learner}": before, f"after: {self.learner}": self}
        plots.save(curves(sides), Path(path))

    def __str__(self) -> str:
        rounds, unit = int(self.checkpoints[-1]), "episode" if "steps" in self.problem else "round"
        where = self.problem.get(
            "source", self.problem.get("class", f"a problem of kind {self.problem.get('kind')}")
        )
        where += f" with {self.problem['steps']} steps" if "steps" in self.problem else ""
        best = f"varies by {unit}" if self.optimal_value is None else f"{self.optimal_value:.6g} per {unit}"
        if self.problem.get("kind") == "discounted":
            best = f"{self.optimal_value:.6g} from the start, at a discount of {self.problem['discount']:g}"
        tuned = ", ".join(
            f"{key} = {f'{v:g}' if isinstance(v, float) else v}" for key, v in self.parameters.items()
        )
        lines = [
            f"{self.learner} on {where}: {len(self.regret):,} x {rounds:,} {unit}s, seed {self.seed}"
            + (tuned and f", {tuned}"),
            f"Optimal value: {best}" + " (estimated, as is the regret)" * self.estimated,
            f"{'':21}{'total, over the runs':>36}{f'mean per {unit}':>26}",
            f"{'':21}{'mean':>12}{'least':>12}{'most':>12}{'first tenth':>14}{'last tenth':>12}",
        ]
        marks = np.append(0, self.checkpoints)
        early, late = marks.searchsorted(rounds / 10), marks.searchsorted(0.9 * rounds, "right") - 1
        for name, losses in {"regret": self.regret, **measures(self)}.items():
            totals, mean = losses[:, -1], np.append(0, losses.mean(axis=0))
            first, last = mean[early] / marks[early], (mean[-1] - mean[late]) / (rounds - marks[late])
            spread = f"{totals.mean():12.6g}{totals.min():12.6g}{totals.max():12.6g}"
            lines.append(f"{name:21}{spread}{first:14.3g}{last:12.3g}")
        return "\n".join(lines)


def measures(result: Runs) -> dict[str, NDArray[np.float64]]:
    """The losses by which a learner is judged.

    Signed regret is mostly not one, since breaking a constraint lowers it. But in a table or a user's
    problem, a round's negative regret is a true gain.
    """
    if result.problem.get("kind") in ("table", "custom"):
        return {"regret": result.regret}
    levels = {f"violation at level {h + 1}": v for h, v in enumerate(np.moveaxis(result.violation, 2, 0))}
    return {"positive regret": result.positive_regret, **levels}


def curves(results: Mapping[str, Runs]) -> list[Plot]:
    """A plot for each measure, with a curve for each of the labelled results of one problem."""
    first = next(iter(results.values()))
    shared = sorted(set.intersection(*(set(result.checkpoints.tolist()) for result in results.values())))
    return [
        Plot(
            name.capitalize(),
            shared,
            {label: measures(r)[name][:, r.checkpoints.searchsorted(shared)] for label, r in results.items()},
            x_label="episodes" if "steps" in first.problem else "rounds",
            y_label="cumulative",
        )
        for name in measures(first)
    ]


def plain(value: Any, depth: int = 6) -> Any:
    """`value` as strict JSON. What has no such form becomes text that is the same in every process."""
    if isinstance(value, np.ndarray | np.generic):
        whole = value.dtype.kind in "biu" or (value.dtype.kind == "f" and np.isfinite(value).all())
        return value.tolist() if whole else plain(value.tolist(), depth)
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, str | float) or hasattr(value, "__qualname__"):
        return str(getattr(value, "__qualname__", value))
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if depth and isinstance(value, list | tuple):
        return [plain(item, depth - 1) for item in value]
    if depth and isinstance(value, Mapping):
        return {str(key): plain(item, depth - 1) for key, item in value.items()}
    if depth and getattr(value, "__dict__", None):
        return {type(value).__name__: plain(shortened(vars(value)), depth - 1)}
    return re.sub(r" at 0x\w+", "", repr(value))


_Loss = Annotated[float, pydantic.Field(ge=0)]


class _Saved(pydantic.BaseModel, strict=True, allow_inf_nan=False):
    problem: dict[str, Any]
    spec: dict[str, Any]
    seed: int
    optimal_value: float | None
    checkpoints: list[Annotated[int, pydantic.Field(ge=1, lt=2**63)]] = pydantic.Field(min_length=1)
    regret: list[list[float]] = pydantic.Field(min_length=1)
    positive_regret: list[list[_Loss]]
    violation: list[list[list[_Loss]]] | None = None
    learner: str = "a learner"
    versions: dict[str, str] = {}
    estimated: bool = False
    parameters: dict[str, Any] = {}


def read_runs(path: str | os.PathLike[str]) -> Runs:
    saved = dict(read_json(as_path("a saved run", path), "run", _Saved))
    saved["checkpoints"] = checkpoints = np.array(saved["checkpoints"])
    runs = len(saved["regret"])
    if (np.diff(checkpoints) <= 0).any():
        raise UsageError(f"{path} is not a valid saved run: its checkpoints do not increase")
    if saved["violation"] is None:
        saved["violation"] = [[[]] * len(saved["regret"][0])] * runs
    for key in "regret", "positive_regret", "violation":
        try:
            saved[key] = np.array(saved[key], dtype=float)
        except ValueError:
            raise UsageError(f"{path} is not a valid saved run: the rows of {key} differ in length") from None
        if saved[key].shape[:2] != (runs, len(checkpoints)):
            needed = f"{runs} runs of {len(checkpoints)} checkpoints"
            raise UsageError(f"{path} is not a valid saved run: {key} does not hold {needed}")
    return Runs(**saved)
