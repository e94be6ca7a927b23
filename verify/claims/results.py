"""Verdicts and witnesses, as the Python API returns them. docs/results.md describes the saved form."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from pydantic_core import from_json

from verify.claims.encoding import untag
from verify.terminal import printable

Verdict = Literal["proved", "supported", "refuted", "inconclusive", "error"]
MAX_NESTING = 200  # Of a saved file. It is the limit of pydantic's parser.
MAX_PROOF = 20_000_000  # Characters of JSON. A textbook lemma takes some thousands.
_FRACTION = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999})?")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Statistics(Record):
    """The confirmation of a statistical witness, on random numbers that the search never saw."""

    test: str
    alpha: float = Field(gt=0, lt=1)  # This confirmation's share of the audit's alpha.
    seed: int = Field(ge=0)
    samples: int = Field(ge=1)
    failures: int  # Draws whose left side passed the right.
    mean: float  # The failure rate, or the mean left side.
    bound: float  # What the claim allows it to be.


class Origin(Record):
    """Where `hcb replay` finds the claim's code."""

    code: str  # A module, or a .py file.
    builder: str | None = None  # A function there that returns the claims, when called with `arguments`.
    arguments: dict[str, Any] = {}
    learner: str | None = None  # What stood in for the claim's algorithm.
    folder: str = "."  # What the paths above are relative to. In a file, as seen from that file's folder.


class Witness(Record):
    """A counterexample. For a statistical claim, the sides and details are those of one failing draw."""

    claim: str
    origin: Origin
    statement: str
    control: bool  # Whether it refutes the claim's control.
    profile: Literal["quick", "deep"]
    instance: dict[str, Any]
    relation: str
    left: Any
    right: Any
    index: list[int] | None
    details: dict[str, Any]
    statistics: Statistics | None
    choices: dict[str, list[Any]]  # What drew the instance from its strategies.
    drawn_with: str  # The versions under which those choices mean that instance.
    point: list[list[str]] = []  # Of a symbolic claim: rows of a name, any indices, and the value there.

    @model_validator(mode="before")
    @classmethod
    def _with_its_point(cls, fields: object) -> object:
        """A witness that was stored without `point` has its rational values in the text of details["At"]."""
        if not isinstance(fields, dict) or "point" in fields or not isinstance(fields.get("details"), dict):
            return fields
        pairs = (part.split(" = ") for part in str(fields["details"].get("At", "")).split(", "))
        return fields | {"point": [pair for pair in pairs if len(pair) == 2 and _FRACTION.fullmatch(pair[1])]}

    @field_validator("point")
    @classmethod
    def _of_fractions(cls, rows: list[list[str]]) -> list[list[str]]:
        if not all(len(row) >= 2 and all(map(_FRACTION.fullmatch, row[1:])) for row in rows):
            raise ValueError("each row must be a name, any indices and a value, with numbers such as -17/2")
        return rows

    def __str__(self) -> str:
        lines = [f"{name} = {_brief(value)}" for name, value in self.instance.items()]
        where = f" at index {self.index}" if self.index else ""
        lines.append(f"left = {untag(self.left)}, right = {untag(self.right)}{where}")
        if s := self.statistics:
            lines.append(f"{s.mean:.4g} over {s.samples:,} fresh draws, against a bound of {s.bound:.4g}")
        lines += [f"{name}: {_brief(value)}" for name, value in self.details.items()]
        return printable("\n".join(lines))


class Certificate(Record):
    """A statement and its proof, as the JSON that the kernel reads."""

    statement: Any
    proof: Any

    @field_validator("statement", "proof")
    @classmethod
    def _as_it_reads_back(cls, part: Any) -> Any:
        """What could not be loaded is refused here, where it costs one claim and not the whole audit."""
        text = json.dumps(part, allow_nan=False)
        if len(text) > MAX_PROOF:
            raise ValueError(f"its size passes the limit of {MAX_PROOF:,} characters")
        (part,) = from_json(f"[{text}]")  # As deep as it will lie in its file.
        return part


@dataclass(frozen=True)
class Outcome:
    """What a kind's search gives. The judge adds the claim's description and its control's outcome."""

    verdict: Verdict
    reason: str
    tightness: float | None = None
    evidence: dict[str, Any] = field(default_factory=dict)
    points: list[tuple[float, float]] = field(default_factory=list)
    witness: Witness | None = None
    certificate: Certificate | None = None
    applies: bool = True


class Finding(Record):
    """All of a result but its witnesses and certificate, which a saved audit holds as paths."""

    id: str
    verdict: Verdict
    statement: str = ""
    reason: str = ""
    kind: str = ""
    paper: str = ""
    paper_reading: str = ""  # What all verdicts on that paper rest on.
    source: str = ""
    reading: str = ""
    note: str = ""
    formula: str = ""
    notation: dict[str, str] = {}
    role: str = "result"  # Or "step", "variant" or "repair".
    rests_on: list[str] = []
    repairs: str | None = None
    learner: str | None = None
    guarantee_of: str | None = None  # The algorithm that `learner` may stand in for.
    applies: bool = True  # False if it is about a method that `learner` lacks.
    origin: Origin | None = None  # Its paths are relative to where the audit ran.
    tightness: float | None = None
    control: Verdict | None = None  # None if there is none, or if the verdict did not call for it.
    control_change: str | None = None
    control_overrides: dict[str, str | None] = {}  # Each value's name, or None for a strategy.
    control_statement: str = ""
    evidence: dict[str, Any] = {}
    points: list[list[float | None]] = []  # [left, right] on some of the instances searched.
    plot: dict[str, Any] | None = None


class Result(Finding):
    """One claim's verdict, with its evidence. Printing it gives the reason and any witness.

    id, statement, kind: The claim, its docstring, and its decorator's name.
    verdict: "proved", "supported", "refuted", "inconclusive" or "error".
    reason: Why, in a sentence or two.
    witness: The counterexample, with its `instance` and both sides, `left` and `right`; or None.
    applies: False if the claim is inconclusive only because your learner lacks what it is about.
    tightness: How close the search came to breaking the claim, from 0 to 1; or None.
    control, control_witness: The verdict on the claim's false twin, and the counterexample to it.
    certificate: The `statement` and `proof` of a proved claim, which `verify.replay` checks again; or None.
    evidence: What was searched, or the steps of the proof. docs/results.md lists its keys.

    >>> import verify
    >>> (result,) = verify.audit("hcb.thm2.step")
    >>> result.verdict, result.witness.left > result.witness.right
    ('refuted', True)
    """

    witness: Witness | None = None
    control_witness: Witness | None = None
    certificate: Certificate | None = None

    @property
    def holds(self) -> bool:
        """Whether the claim is proved or supported."""
        return self.verdict in ("proved", "supported")

    def require(self) -> None:
        """Raise AssertionError, with the witness, unless the claim is proved or supported."""
        __tracebackhide__ = True
        if not self.holds:
            raise AssertionError(str(self))

    def __str__(self) -> str:
        summary = printable(f"{self.id}: {self.verdict}. {self.reason}")
        return f"{summary}\n{self.witness}" if self.witness else summary


@dataclass(frozen=True)
class Results:
    """An audit's results, and what it ran with. `verify.Audit` adds saving and loading."""

    results: tuple[Result, ...]
    seed: int
    profile: str
    alpha: float
    versions: dict[str, str]
    differences: tuple[str, ...] = ()

    @property
    def failures(self) -> list[Result]:
        """The results that fail a gate. A claim that does not apply fails only a learner that none judged."""
        judged = {result.guarantee_of for result in self if result.applies and result.learner}
        counted = [result for result in self if result.applies or result.guarantee_of not in judged]
        return [result for result in counted if not result.holds]

    def require(self) -> None:
        """Raise AssertionError, with the witnesses, unless each claim that applies is proved or supported."""
        __tracebackhide__ = True
        if self.failures:
            raise AssertionError("\n\n".join(map(str, self.failures)))

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, key: str | int) -> Result:
        return self.results[key] if isinstance(key, int) else {result.id: result for result in self}[key]


def _brief(data: Any) -> str:
    value = untag(data)
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 1000 else f"{text[:1000]}..."
